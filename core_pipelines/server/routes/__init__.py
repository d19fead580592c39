"""The routes, one module for each kind of user's job. Each delegates to `core_runtime`."""
