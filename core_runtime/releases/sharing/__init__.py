"""Releases and ledgers in a shared store, of which a workspace's `assets/releases/` is then a cache."""
