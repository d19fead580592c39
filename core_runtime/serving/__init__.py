"""Serving the live release to many conversations, and the journal of what was served. It knows no web framework."""
