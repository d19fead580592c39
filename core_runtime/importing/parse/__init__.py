"""Turns a file into a Document, a Grid or a Tree, and decides nothing about what it means."""
