"""A workspace on disk: its paths, `core.toml`, its lock, and reading and writing its files safely."""
