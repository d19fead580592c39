"""Reads questions with their answers."""
