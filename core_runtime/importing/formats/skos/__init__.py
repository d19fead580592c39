"""Reads SKOS thesauri."""
