"""Results that a later run may reuse, each kept with a digest of every input that it depends on."""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from core_runtime.assistant.english.terms import listed
from core_runtime.packs.canonical import digest, sha256
from core_runtime.plugins.fingerprint import fingerprint
from core_runtime.release_format.library_digest import running_library
from core_runtime.workspace.atomic import naming, remove, scratch_beside
from core_runtime.workspace.paths import Workspace

NEVER_RAN = "no earlier result is kept"
FAILED_BEFORE = "it failed last time"
_NAMED_CHANGES = 3


class CacheEntry(NamedTuple):
    """A JSON value, and any bytes that go with it."""

    value: Any
    attached: bytes


class Cache:
    """One folder of `.core/cache`. A file opens with its own checksum, so a torn or damaged one is never believed."""

    def __init__(self, workspace: Workspace, *folder: str) -> None:
        self._folder = workspace.state.joinpath("cache", *folder)

    def get(self, name: str) -> CacheEntry | str:
        """What is kept under a name, or why nothing is."""
        try:
            checksum, _, content = self._path(name).read_bytes().partition(b"\n")
        except FileNotFoundError:
            return NEVER_RAN
        if checksum != sha256(content).encode():
            return "its kept result is damaged"
        value, _, attached = content.partition(b"\n")
        return CacheEntry(json.loads(value), attached)

    def put(self, name: str, value: object, attached: bytes = b"") -> None:
        path, content = self._path(name), json.dumps(value).encode() + b"\n" + attached
        with naming(path):
            self._folder.mkdir(parents=True, exist_ok=True)
            (scratch := scratch_beside(path)).write_bytes(sha256(content).encode() + b"\n" + content)
            scratch.replace(path)

    def keep_only(self, names: Iterable[str]) -> None:
        for path in set(self._folder.glob("*")) - set(map(self._path, names)):
            remove(path)

    def _path(self, name: str) -> Path:
        return self._folder / sha256(name.encode())[:20]


def code_inputs(*definition: object) -> dict[str, str]:
    """What every result depends on: the library, what it runs on, and the check's own code and values."""
    return {
        "the library": running_library(),
        "Python or an installed package": _environment(),
        "the check's definition": fingerprint(definition),
    }


def changes(kept: Mapping[str, str], now: Mapping[str, str]) -> str | None:
    """Which of a kept result's inputs differ now, in words, or None if none does."""
    changed = [name for name in {**now, **kept} if kept.get(name) != now.get(name)]
    more = [f"{len(changed) - _NAMED_CHANGES} more"] if changed[_NAMED_CHANGES:] else []
    return f"{listed([*changed[:_NAMED_CHANGES], *more])} changed" if changed else None


@cache
def _environment() -> str:
    """The names of the `.dist-info` folders hold the versions, and cost far less to list than their metadata."""
    installed: set[str] = set()
    for folder in filter(None, sys.path):
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            installed.update(path.name for path in Path(folder).iterdir() if path.name.endswith(".dist-info"))
    return digest([sys.version, sorted(installed)])
