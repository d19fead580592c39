"""Assistants that are not CORE's own: their settings, the calls to them, and a module for each kind in `kinds/`."""
