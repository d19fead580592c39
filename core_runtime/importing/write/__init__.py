"""Builds the rows of a pack, and writes them without losing what the pack holds."""
