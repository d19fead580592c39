"""Re-exports `Workspace` at the import path that earlier versions published, so that users' code keeps working."""

from core_runtime.workspace.paths import Workspace

__all__ = ["Workspace"]
