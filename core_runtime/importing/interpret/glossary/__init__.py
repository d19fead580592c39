"""Reads terms with their definitions."""
