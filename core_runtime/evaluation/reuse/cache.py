"""The files of `.core/cache`, and what everything that is kept there depends on."""

import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from core_runtime.packs.canonical import digest, sha256
from core_runtime.release_format.library_digest import running_library
from core_runtime.workspace.atomic import naming, remove, scratch_beside
from core_runtime.workspace.paths import Workspace


class CacheEntry(NamedTuple):
    """A JSON value, and any bytes that go with it."""

    value: Any
    attached: bytes


class Cache:
    """One folder of `.core/cache`. A file opens with its own checksum, so a torn or damaged one is never believed."""

    def __init__(self, workspace: Workspace, *folder: str) -> None:
        self._folder = workspace.state.joinpath("cache", *folder)
        self._unsaved: dict[Path, Path] = {}

    def get(self, name: str) -> CacheEntry | str:
        """What is kept under a name, or why nothing is."""
        try:
            checksum, _, content = self._path(name).read_bytes().partition(b"\n")
        except FileNotFoundError:
            return "no earlier result is kept"
        if checksum != sha256(content).encode():
            return "its kept result is damaged"
        value, _, attached = content.partition(b"\n")
        return CacheEntry(json.loads(value), attached)

    def put(self, name: str, value: object, attached: bytes = b"") -> None:
        """Write a value to a scratch file, which `save` puts in place."""
        path, content = self._path(name), json.dumps(value).encode() + b"\n" + attached
        with naming(path):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._unsaved[path] = scratch_beside(path)
            self._unsaved[path].write_bytes(sha256(content).encode() + b"\n" + content)

    def save(self, names: Iterable[str] | None = None) -> None:
        """Keep what was put and, if there are `names`, drop whatever has none of them."""
        for path, scratch in self._unsaved.items():
            scratch.replace(path)
        self._unsaved = {}
        for path in set(self._folder.glob("*")) - set(map(self._path, names)) if names is not None else ():
            remove(path)

    def _path(self, name: str) -> Path:
        return self._folder / sha256(name.encode())[:24]


def code_inputs(*definition: object) -> dict[str, str]:
    """What every result depends on: the library, what it runs on, and which of its checks gave the result."""
    return {
        "the library": running_library(),
        "Python or an installed package": _environment(),
        "the check's definition": digest([getattr(one, "__qualname__", one) for one in definition]),
    }


@cache
def _environment() -> str:
    """The names of the `.dist-info` folders hold the versions, and cost far less to list than their metadata."""
    installed: set[str] = set()
    for folder in filter(None, sys.path):
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            installed.update(path.name for path in Path(folder).iterdir() if path.name.endswith(".dist-info"))
    return digest([sys.version, sorted(installed)])
