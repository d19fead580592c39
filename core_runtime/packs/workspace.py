"""The released import path of `Workspace`, which `Run` and `import_glossary` take."""

from core_runtime.workspace.paths import Workspace

__all__ = ["Workspace"]
