"""Checks that XML is safe to parse: it refers to no other file, and its entities expand within limits."""

import re
from collections import Counter
from pathlib import Path
from xml.parsers import expat

from core_runtime import limits
from core_runtime.errors import InputError

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_REFERENCE = re.compile(r"&([^\s&;#<>]+);")
_PREDEFINED = ("amp", "apos", "gt", "lt", "quot")
# Namespace entities add less than the file's own length; the allowance keeps a small file from filling memory.
_GROWTH, _ALLOWANCE = 10, 1 << 20


def declared_encoding(content: bytes) -> str | None:
    """The encoding in an XML declaration. None for a UTF, because tools often save one UTF and declare another."""
    found = _DECLARED_ENCODING.match(content)
    return name if found and not (name := found[1].decode().lower()).startswith("utf") else None


def check_xml(text: str, path: Path) -> None:
    """Raise `InputError` unless the text is well formed, and within the limits on nesting and entity expansion."""
    try:
        _LimitChecker(text, path).parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{path}:{error.lineno}: not well-formed XML ({cause}). Correct it there.") from error


class _LimitChecker:
    """Measures each entity as it is declared, which is before anything can expand it."""

    def __init__(self, text: str, path: Path) -> None:
        self._path, self._depth, self._length = path, 0, len(text)
        self._limit = min(limits.FILE_BYTES, _ALLOWANCE + _GROWTH * len(text))
        self._uses = Counter(found[1] for found in _REFERENCE.finditer(text))
        self._sizes = dict.fromkeys(_PREDEFINED, 1)
        self._levels = dict.fromkeys(_PREDEFINED, 0)
        self.parser = expat.ParserCreate()
        self.parser.EntityDeclHandler = self._entity
        self.parser.AttlistDeclHandler = self._attribute
        self.parser.NotStandaloneHandler = self._external_dtd
        self.parser.StartElementHandler = self._open
        self.parser.EndElementHandler = self._close

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        if value is None or is_parameter:
            raise self._error(f"'{name}' is an external or parameter entity, which is never read. Write its text in")
        if name in self._sizes:
            return
        inner = _REFERENCE.findall(value)
        if later := next((other for other in inner if other not in self._sizes), None):
            raise self._error(f"the entity '{name}' uses '{later}' before that is declared. Declare it first")
        self._sizes[name] = len(value) + sum(self._sizes[other] for other in inner)
        self._levels[name] = 1 + max((self._levels[other] for other in inner), default=0)
        self._length += self._sizes[name] * self._uses[name]
        if self._levels[name] > limits.NESTING:
            raise self._error(f"entities nest past the limit of {limits.NESTING} levels. Write their text in")
        if self._length > self._limit:
            raise self._error(
                f"the entity '{name}' expands the file past the limit of {_GROWTH} times its size, "
                f"or {limits.FILE_BYTES >> 20} MB. Save it without entities"
            )

    def _attribute(self, element: str, name: str, kind: str, default: str | None, required: bool) -> None:
        if default is not None:
            raise self._error(f"the DOCTYPE gives '{name}' a default, which has no size limit. Write it on <{element}>")

    def _external_dtd(self) -> int:
        raise self._error("the DOCTYPE relies on an external DTD, which is never read. Remove the reference")

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise self._error(f"elements nest past the limit of {limits.NESTING} levels. Save it in a flat form")

    def _close(self, name: str) -> None:
        self._depth -= 1

    def _error(self, message: str) -> InputError:
        return InputError(f"{self._path}:{self.parser.CurrentLineNumber}: {message}.")
