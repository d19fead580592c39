"""Bytes to text, for every file that people write."""

import codecs
import unicodedata
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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


def decode(content: bytes, path: Path, *, legacy: bool) -> tuple[str, str]:
    """The text and the encoding that it was in. With `legacy`, what is not Unicode may be Windows-1252."""
    encoding = next((name for mark, name in _MARKS if content.startswith(mark)), None) or _unmarked(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        text, encoding = content.decode("cp1252", errors="replace"), "windows-1252"
        if not legacy or error.encoding != "utf-8" or not _is_western(content, text):
            raise InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.") from error
    if "\0" in text:
        line = text[: text.index("\0")].count("\n") + 1
        raise InputError(f"{path}:{line}: holds a NUL byte, so it is not a text file. Save it as UTF-8 text.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")), encoding


def _unmarked(content: bytes) -> str:
    start = content[:200]
    if 4 * start.count(0) > len(start):
        return "utf-16-be" if start[::2].count(0) > start[1::2].count(0) else "utf-16-le"
    return "utf-8"


def _is_western(content: bytes, text: str) -> bool:
    """Damaged UTF-8 and other alphabets also decode as Windows-1252, but into nonsense."""
    as_utf8 = content.decode("utf-8", errors="ignore")
    accented = sum(byte > 127 for byte in content)
    return "\ufffd" not in text and len(as_utf8.encode()) - len(as_utf8) < accented / 4 and 4 * accented < len(content)
