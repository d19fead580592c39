"""Reuses the results of gates and shards whose inputs have not changed."""
