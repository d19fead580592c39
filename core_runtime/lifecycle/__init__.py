"""One run of the lifecycle, and where a workspace stands in it."""

from core_runtime.lifecycle.run import Run
from core_runtime.lifecycle.status import Status, status

__all__ = ["Run", "Status", "status"]
