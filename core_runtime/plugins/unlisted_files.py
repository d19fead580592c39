"""Notices the files of a workspace that a plug-in reads although `core.toml` does not list them.

The candidate does not cover such a file. Its content joins the reuse key, so that an edit to it is never missed.
"""

import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

from core_runtime.packs.canonical import sha256
from core_runtime.plugins.sources import PluginSources
from core_runtime.workspace.atomic import write_file

_log = logging.getLogger(__name__)
_opened: ContextVar[set[str] | None] = ContextVar("opened", default=None)
_NOT_THE_TEAMS = (Path(sys.prefix), Path(__file__).parents[1])


def _on_audit_event(event: str, arguments: tuple[object, ...]) -> None:
    if event == "open" and (opened := _opened.get()) is not None:
        path, _, flags = arguments
        if isinstance(path, str | os.PathLike) and isinstance(flags, int) and not flags & os.O_WRONLY:
            opened.add(os.fsdecode(path))


@cache
def _listen() -> None:
    """An audit hook cannot be removed, so a process gets one, and only if it loads a plug-in."""
    sys.addaudithook(_on_audit_event)


class UnlistedFiles:
    """What was seen is kept in the workspace's cache. The copy in a release has no workspace, and is not watched."""

    def __init__(self, sources: PluginSources) -> None:
        self._workspace, self._listed = sources.workspace, set(sources.paths.values())
        self._record = self._workspace and self._workspace.state / "cache" / "unlisted_files.json"
        self._known = set(json.loads(self._record.read_bytes()) if self._record and self._record.is_file() else ())
        self._looked_at: set[str] = set()

    def digests(self) -> dict[str, str]:
        paths = {name: self._workspace.root / name for name in self._known} if self._workspace else {}
        return {name: sha256(path.read_bytes()) for name, path in paths.items() if path.is_file()}

    @contextmanager
    def watching(self) -> Iterator[None]:
        _listen()
        opened: set[str] = set()
        token = _opened.set(opened)
        try:
            yield
        finally:
            _opened.reset(token)
            for name in opened - self._looked_at:
                self._looked_at.add(name)
                self._note(
                    Path(source_from_cache(name) if "__pycache__" in name and name.endswith(".pyc") else name).resolve()
                )

    def _note(self, path: Path) -> None:
        if not (self._workspace and self._record and path.is_relative_to(self._workspace.root) and path.is_file()):
            return
        if path not in self._listed and not any(map(path.is_relative_to, _NOT_THE_TEAMS)):
            name = path.relative_to(self._workspace.root).as_posix()
            _log.warning(
                "A plug-in read %s, which the candidate does not cover. Add it to `files` under [plugins].", name
            )
            self._known.add(name)
            write_file(self._record, json.dumps(sorted(self._known)).encode())
