"""The edges of the platform: Dagster definitions and the command line."""
