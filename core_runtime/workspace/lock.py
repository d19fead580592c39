"""The lock that lets one process at a time change a workspace. It is released if that process dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from core_runtime.errors import CoreError
from core_runtime.workspace.paths import Workspace


class BusyError(CoreError):
    """Another process holds the workspace lock."""


@contextmanager
def locked(workspace: Workspace, *, wait: bool = True) -> Iterator[None]:
    """Hold the workspace lock for the block. Without `wait`, raise `BusyError` if it is taken."""
    workspace.state.mkdir(exist_ok=True)
    try:
        held = FileLock(workspace.state / "workspace.lock").acquire(blocking=wait)
    except Timeout:
        raise BusyError(f"A run or an import holds {workspace.root}. Try again when it has ended.") from None
    with held:
        yield


def is_busy(workspace: Workspace) -> bool:
    """Whether a run or an import holds the workspace now."""
    try:
        with locked(workspace, wait=False):
            return False
    except BusyError:
        return True
