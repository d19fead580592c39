"""One module for each command of `core`."""
