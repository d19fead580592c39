"""Packs: a model for each family, the loader, the canonical encoding and seals."""
