"""Reads JSON and JSON Lines, with comments allowed, and finds the line of any value for error messages."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.workspace.text_files import read_text

FieldPath = tuple[str | int, ...]

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)\*/")
_TOKEN = re.compile(rf'{_STRING}|[][{{}},:]|[^][{{}},:\s"]+')
_FIXES = {
    "Expecting ',' delimiter": 'Add the missing comma or closing bracket, or escape a quotation mark as \\".',
    "Expecting ':' delimiter": "Put a colon after the key.",
    "Expecting property name": "Put the key in straight double quotes, and remove any comma before a closing brace.",
    "Expecting value": "Put text in straight double quotes, and remove any comma before a closing bracket.",
    "Extra data": "Keep to one JSON value here.",
    "Illegal trailing comma": "Remove the comma.",
    "Invalid control character": "Close the quotation on this line, and write a line break as \\n.",
    "Invalid \\": "Write a backslash as \\\\.",
    "Unterminated string": "Close the quotation.",
}


@dataclass(frozen=True, slots=True)
class JsonDocument:
    """One JSON value and where it was read."""

    value: Any
    path: Path
    text: str = ""
    first_line: int = 1

    def place(self, field: FieldPath = ()) -> str:
        """`file:line` of a field, or of its nearest enclosing value if the field is absent."""
        offsets = {path: offset for path, offset in _walk(self.text) if path == field[: len(path)]}
        return self.place_at(offsets[max(offsets, key=len)] if offsets else 0)

    def place_at(self, offset: int) -> str:
        line = self.first_line + self.text.count("\n", 0, offset)
        return f"{self.path}:{line}"


class _RepeatedKeyError(ValueError):
    pass


def _pairs(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise _RepeatedKeyError
    return mapping


_decode = json.JSONDecoder(object_pairs_hook=_pairs).decode


def read_json(path: Path) -> JsonDocument:
    return parse_json(without_comments(read_text(path)), path)


def read_json_lines(path: Path) -> Iterator[JsonDocument]:
    """Each line that is not blank or a comment."""
    yield from parse_json_lines(read_text(path), path)


def parse_json_lines(text: str, path: Path) -> Iterator[JsonDocument]:
    for number, line in enumerate(without_comments(text).split("\n"), start=1):
        if line.lstrip().startswith("[") or line.strip() == "{":
            raise InputError(
                f"{path}:{number}: not a whole row. Write each object on one line of its own, with no list around them."
            )
        if line.strip():
            yield parse_json(line, path, number)


def parse_json(text: str, path: Path, first_line: int = 1, decode: Callable[[str], Any] = _decode) -> JsonDocument:
    unread = JsonDocument(None, path, text, first_line)
    if text.count("[") + text.count("{") > limits.NESTING:
        _check_nesting(unread)
    try:
        value = decode(text)
        return JsonDocument(_normalised(value) if "\\u" in text else value, path, text, first_line)
    except _RepeatedKeyError:
        raise _repeated_key(unread) from None
    except json.JSONDecodeError as error:
        fix = next((fix for start, fix in _FIXES.items() if error.msg.startswith(start)), "Correct the JSON.")
        cause = f"not valid JSON at column {error.colno} ({error.msg})"
        if not text.strip():
            cause, fix = "the file is empty", "Restore its content, or remove it."
        raise InputError(f"{unread.place_at(min(error.pos, len(text.rstrip())))}: {cause}. {fix}") from None
    except UnicodeEncodeError:
        raise InputError(f"{unread.place()}: a \\u escape is half of a character. Write the character whole.") from None
    except ValueError:
        raise InputError(f"{unread.place()}: a number is too long to read. Shorten it or quote it.") from None


def json_tokens(text: str, path: Path, first_line: int = 1) -> Iterator[tuple[int, str]]:
    """The line and text of each token of a valid JSON value, in which a key may be repeated."""
    parse_json(text, path, first_line, json.JSONDecoder(object_pairs_hook=lambda pairs: [*map(list, pairs)]).decode)
    line, offset = first_line, 0
    for token in _TOKEN.finditer(text):
        line, offset = line + text.count("\n", offset, token.start()), token.start()
        yield line, token[0]


def without_comments(text: str) -> str:
    if "//" not in text and "/*" not in text:
        return text
    return _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(r".", " ", found[0]), text)


def _normalised(value: Any) -> Any:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value.encode().decode())
    if isinstance(value, dict):
        return {_normalised(key): _normalised(item) for key, item in value.items()}
    return [_normalised(item) for item in value] if isinstance(value, list) else value


def _walk(text: str) -> Iterator[tuple[FieldPath, int]]:
    """The path and offset of every key and list item."""
    path: list[str | int] = []
    previous = ""
    for token in _TOKEN.finditer(text):
        word = token[0]
        if path and previous in ("[", "{", ",") and word not in ("]", "}"):
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else word.strip('"')
            yield tuple(path), token.start()
        if word in ("[", "{"):
            path.append(-1 if word == "[" else "")
        elif word in ("]", "}") and path:
            path.pop()
        previous = word


def _check_nesting(document: JsonDocument) -> None:
    for path, offset in _walk(document.text):
        if len(path) > limits.NESTING:
            raise InputError(
                f"{document.place_at(offset)}: nested past the limit of {limits.NESTING} levels. Flatten it."
            )


def _repeated_key(document: JsonDocument) -> InputError:
    seen = set()
    for path, offset in _walk(document.text):
        if path in seen:
            return InputError(f"{document.place_at(offset)}: the key '{path[-1]}' is repeated. Keep one of them.")
        seen.add(path)
    return InputError(f"{document.place()}: a key is repeated in another spelling. Keep one of them.")
