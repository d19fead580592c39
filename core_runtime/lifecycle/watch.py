"""Notices saves to a workspace, and changes to the library that a long-lived process is running."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from core_runtime.errors import CoreError
from core_runtime.importing.reimport import followed_files
from core_runtime.packs.loader import is_visible
from core_runtime.plugins.sources import working_sources
from core_runtime.release_format.library_digest import LIBRARY, covered_files, library_digest, running_library
from core_runtime.workspace.paths import MARKER, Workspace

_POLL_SECONDS, _SETTLE_SECONDS, _LIBRARY_POLL_SECONDS = 0.03, 0.015, 0.5
_IDLE_PER_POLL = 10
FileStates = dict[str, object]


class LibraryChanged(BaseException):
    """Like an interrupt, it cancels the run in hand, which then has no verdict."""


class Watcher:
    """Compares the times, sizes and inodes of files, so a save counts even if it puts earlier content back."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._library = FileStates()
        self.check_library()

    def check_library(self) -> None:
        """Raise if the covered code has other content now: a late import would mix new code with the old."""
        if not self._library or any(_state(path) != state for path, state in self._library.items()):
            files = [LIBRARY / name for name in covered_files()]
            states = {str(path): _state(str(path)) for file in files for path in (file, file.parent)}
            if library_digest() != running_library():
                raise LibraryChanged
            self._library = states

    def saves(self) -> Iterator[None]:
        """Yield at once, and then after each save. Saves made while the caller is busy count as one more."""
        seen = self._inputs()
        while True:
            self.check_library()
            yield
            now = self._changed_from(seen)
            # An editor may save in several steps.
            while now != seen:
                time.sleep(_SETTLE_SECONDS)
                seen, now = now, self._inputs()

    def _changed_from(self, seen: FileStates) -> FileStates:
        checked_at = time.monotonic()
        while True:
            started = time.thread_time()
            if (now := self._inputs()) != seen:
                return now
            time.sleep(max(_POLL_SECONDS, _IDLE_PER_POLL * (time.thread_time() - started)))
            if time.monotonic() - checked_at > _LIBRARY_POLL_SECONDS:
                self.check_library()
                checked_at = time.monotonic()

    def _inputs(self) -> FileStates:
        workspace, found = self._workspace, FileStates()
        paths = [workspace.packs, workspace.root / MARKER]
        try:
            paths += working_sources(workspace, workspace.settings().plugins).paths.values()
        except (CoreError, OSError) as error:
            # The run that this starts reports the cause.
            found[MARKER] = str(error)
        for folder in workspace.followed_packs().values():
            try:
                paths += followed_files(workspace, folder)
            except (CoreError, OSError) as error:
                found[f"source of {folder.name}"] = str(error)
        return found | {name: _state(name) for path in paths for name in _files_at(str(path))}


def _state(path: str) -> object:
    """None for a file that is not there."""
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 - this runs many times a second, and pathlib is far slower
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
    return None


def _files_at(path: str) -> Iterator[str]:
    """Each visible file at or under a path. A folder stands for itself only if it has none, or cannot be listed."""
    names = []
    with suppress(OSError):
        names = list(filter(is_visible, os.listdir(path)))  # noqa: PTH208
    yield from (file for name in names for file in _files_at(f"{path}{os.sep}{name}")) if names else [path]
