"""Reads the files that people write as text, within the size limit and with errors that name the line."""

import json
import unicodedata
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError


def read_bytes(path: Path) -> bytes:
    """A file's content, within the size limit."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise InputError(f"{path}: larger than the limit of {limits.FILE_BYTES >> 20} MB per file. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path and its permissions.") from error


def read_text(path: Path) -> str:
    """A Unicode file as NFC text with plain line ends. Any other encoding is an error."""
    return decode(read_bytes(path), path, legacy=False)[0]


def decode(content: bytes, path: Path, *, legacy: bool, declared: str | None = None) -> tuple[str, str]:
    """Return NFC text with plain line ends, and the name of the encoding that it was in.

    That is the `declared` encoding, or else UTF-8, UTF-16 or UTF-32. With `legacy`, it may also be Windows-1252.
    """
    # Nothing in this call is particular to JSON: it reads the byte-order mark, or the width of the first character.
    # Statistical detectors take some valid UTF-8 for another encoding, and accept damaged UTF-8 as Windows-1252.
    encoding = declared or json.detect_encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        if declared:
            raise _not_as_declared(path, line, declared) from error
        text = content.decode("cp1252", errors="replace")
        if not legacy or encoding != "utf-8" or _is_mojibake(content, text):
            raise InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from error
        encoding = "windows-1252"
    except (LookupError, UnicodeError) as error:
        raise _not_as_declared(path, 1, encoding) from error
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise InputError(f"{path}:{line}: holds a NUL byte, so it is not a text file. Save it as UTF-8 text.")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text), encoding.removesuffix("-sig")


def _not_as_declared(path: Path, line: int, encoding: str) -> InputError:
    return InputError(f"{path}:{line}: cannot be read as {encoding}, which it declares. Save it as UTF-8.")


def _is_mojibake(content: bytes, text: str) -> bool:
    """Whether `text`, which is `content` read as Windows-1252, is really damaged UTF-8 or another alphabet."""
    as_utf8 = content.decode("utf-8", errors="ignore")
    utf8_continuations = len(as_utf8.encode()) - len(as_utf8)
    non_ascii = sum(byte > 127 for byte in content)
    return "\ufffd" in text or 4 * utf8_continuations >= non_ascii or 4 * non_ascii >= len(content)
