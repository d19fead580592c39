"""Keeps what was made from a file's text, so that a process which reads the same text again does not parse it again."""

import hashlib
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Generic, TypeVar

from core_runtime.workspace.text_files import read_text

T = TypeVar("T")
_KEPT = 256


class ParsedFiles(Generic[T]):
    """The file is read every time, so an edit is never missed. Callers share a value, and must not change it."""

    def __init__(self) -> None:
        self._kept = lru_cache(_KEPT)(lambda _key: dict[bytes, T]())

    def read(self, path: Path, parse: Callable[[str], T], key: Hashable) -> T:
        """`key` stands for the file, and for all that `parse` depends on apart from its text."""
        text = read_text(path)
        checksum, kept = hashlib.sha256(text.encode()).digest(), self._kept(key)
        if (value := kept.get(checksum)) is None:
            kept.clear()
            value = kept[checksum] = parse(text)
        return value
