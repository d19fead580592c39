"""Reads WordNet databases."""
