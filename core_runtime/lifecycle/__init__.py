"""One run of the lifecycle, and where a workspace stands in it."""

from core_runtime.lifecycle.run import Run
from core_runtime.lifecycle.status import Status, status
from core_runtime.workspace.lock import locked

__all__ = ["Run", "Status", "locked", "status"]
