"""Packs: a model per family, one loader, one canonical encoder, seals, and opening a release."""
