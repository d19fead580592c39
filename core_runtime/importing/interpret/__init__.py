"""Reads what was parsed as a glossary, documents, an FAQ or a table."""
