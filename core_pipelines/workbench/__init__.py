"""The workbench page: static files that the server hands out."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
