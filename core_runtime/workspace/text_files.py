"""Reads the files that people write as text, within the size limit and with errors that name the line."""

import json
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError

_SAVED_AS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
_REPORTED_AS = {"ascii": "utf-8", "utf-8-sig": "utf-8", "cp1252": "windows-1252"}
# Almost any bytes are valid Windows-1252. UTF-8 or another alphabet then comes out like this, and must not be served.
_GARBLED = re.compile("[ÂÃ][\xa0-¿]|â€|ï»¿|[À-ÖØ-öø-ÿ]{5,}")


def read_bytes(path: Path) -> bytes:
    """A file's content, within the size limit."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {limits.FILE_BYTES >> 20} MB per file. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from error


def read_text(path: Path) -> str:
    """One of CORE's own files, such as a pack or `core.toml`, which must be in a Unicode encoding."""
    content = read_bytes(path)
    return decode(content, path, json.detect_encoding(content))[0]


def read_export(path: Path) -> tuple[str, str]:
    """The text and encoding of a file that another program saved, in a Unicode encoding or Windows-1252."""
    # Loading chardet takes a tenth of a second, which answering a question must not pay.
    import chardet

    content = read_bytes(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            f"{path}:1: this is a workbook or an archive, not text. Name it .xlsx, or save it as CSV UTF-8."
        )
    found = chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=("ascii", *_SAVED_AS), compat_names=False
    )
    text, encoding = decode(content, path, found["encoding"] or "utf-8")
    if encoding == "windows-1252" and (garbled := _GARBLED.search(text)):
        line = text.count("\n", 0, garbled.start()) + 1
        raise InputError(f"{path}:{line}: would be read as {garbled[0]!r}. Save the whole file as UTF-8.")
    return text.removesuffix("\x1a"), encoding


def decode(content: bytes, path: Path, encoding: str) -> tuple[str, str]:
    """NFC text with plain line ends, and the encoding's usual name. An error gives the line."""
    try:
        text = content.decode(encoding)
    except (LookupError, UnicodeError) as error:
        line = content[: getattr(error, "start", 0)].count(b"\n") + 1
        wanted = "UTF-8" if encoding in _SAVED_AS else encoding
        raise InputError(f"{path}:{line}: this is not {wanted} text. Save the file as UTF-8.") from error
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise InputError(f"{path}:{line}: holds a NUL byte, so it is not a text file. Save it as UTF-8 text.")
    text = unicodedata.normalize("NFC", text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    return text, _REPORTED_AS.get(encoding, encoding)


def line_finder(text: str) -> Callable[[int], int]:
    """A function that gives the line of an offset in the text."""
    starts = [0, *(found.end() for found in re.finditer("\n", text))]
    return partial(bisect_right, starts)
