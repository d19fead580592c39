"""Keeps what was made from a file's text, so that a process which reads the same text again does not parse it again."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Generic, TypeVar

from core_runtime.workspace.text_files import read_text

T = TypeVar("T")
_KEPT = 256


class ParsedFiles(Generic[T]):
    """The file is read every time, so an edit is never missed. Callers share a value, and must not change it."""

    def __init__(self) -> None:
        self._kept: dict[Hashable, tuple[bytes, T]] = {}
        self._lock = threading.Lock()

    def read(self, path: Path, parse: Callable[[str], T], key: Hashable = None) -> T:
        """`key` stands for whatever else `parse` depends on, apart from the path."""
        text = read_text(path)
        checksum = hashlib.sha256(text.encode()).digest()
        with self._lock:
            kept = self._kept.pop((path, key), None)
        if not kept or kept[0] != checksum:
            kept = checksum, parse(text)
        with self._lock:
            self._kept[path, key] = kept
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
        return kept[1]
