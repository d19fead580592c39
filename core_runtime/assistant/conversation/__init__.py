"""The runtime and its turn."""
