"""The lock that lets one process at a time change a workspace. It is released if that process dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from core_runtime.workspace.paths import Workspace


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Wait for the workspace lock, and hold it for the block."""
    with _lock(workspace):
        yield


def is_busy(workspace: Workspace) -> bool:
    """Whether a run or an import holds the workspace now."""
    try:
        with _lock(workspace).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _lock(workspace: Workspace) -> FileLock:
    workspace.state.mkdir(exist_ok=True)
    return FileLock(workspace.state / "workspace.lock")
