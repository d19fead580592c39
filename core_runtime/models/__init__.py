"""Fetching, pinning and running a model."""
