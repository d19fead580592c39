"""Notices saves to a workspace, and changes to the library that a long-lived process is running."""

import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from core_runtime.errors import CoreError
from core_runtime.importing.reimport import followed_files
from core_runtime.packs.loader import is_visible
from core_runtime.plugins.sources import working_sources
from core_runtime.release_format.library_digest import LIBRARY, library_digest, running_library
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
        self._library = _library_states()
        self._sources = _contents(self._library)
        if library_digest() != running_library():
            raise LibraryChanged

    def check_library(self) -> None:
        """Raise if a file of the library has other content now: a late import would mix new code with the old."""
        if (now := _library_states()) != self._library:
            if _contents(now) != self._sources:
                raise LibraryChanged
            self._library = now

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
        return found | {name: state for path in paths for name, state in _states(str(path), is_visible)}


def _library_states() -> FileStates:
    return dict(_states(str(LIBRARY), lambda name: name != "__pycache__" and not name.startswith(".")))


def _states(path: str, wanted: Callable[[str], bool]) -> Iterator[tuple[str, object]]:
    """The state of each file and folder at or under a path. One that vanishes as it is read is left out."""
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 - this runs many times a second, and pathlib is far slower
        if not stat.S_ISDIR(status.st_mode):
            yield path, (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
            return
        yield path, status.st_mode
        for name in filter(wanted, os.listdir(path)):  # noqa: PTH208
            yield from _states(f"{path}{os.sep}{name}", wanted)


def _contents(states: FileStates) -> dict[str, bytes]:
    found = {}
    for name in states:
        with suppress(OSError):
            found[name] = Path(name).read_bytes()
    return found
