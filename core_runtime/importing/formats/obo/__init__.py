"""Reads OBO ontologies."""
