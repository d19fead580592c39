"""The HTTP API over `core_runtime.serving`."""
