"""The HTTP API over `core_runtime.serving`, and the workbench page."""
