"""Reads XML, and checks that it is safe to parse: it refers to no other file, and its entities expand within limits."""

import json
import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.workspace.text_files import decode, read_bytes

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_REFERENCE = re.compile(r"&([^\s&;#<>]+);")
_PREDEFINED = ("amp", "apos", "gt", "lt", "quot")
# Namespace entities add less than the file's own length; the allowance keeps a small file from filling memory.
_GROWTH, _ALLOWANCE = 10, 1 << 20


def read_declared(path: Path) -> tuple[str, str]:
    """A file's text and encoding. A declared UTF does not count, because tools often save one and declare another."""
    found = _DECLARED_ENCODING.match(content := read_bytes(path))
    return decode(content, path, found[1].decode().lower() if found else json.detect_encoding(content))


def parse(path: Path) -> tuple[Element, dict[Element, int], str]:
    """The root without namespaces, the line of each element, and the encoding. No DTD or entity is ever read."""
    text, encoding = read_declared(path)
    builder = _Builder(text, path)
    builder.run()
    return builder.tree.close(), builder.lines, encoding


class LimitChecker:
    """Measures each entity as it is declared, which is before anything can expand it."""

    def __init__(self, text: str, path: Path) -> None:
        self._text, self._path, self._depth, self._length = text, path, 0, len(text)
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

    def run(self) -> None:
        """Raise `InputError` unless the text is well formed, and within the limits on nesting and entity expansion."""
        try:
            self.parser.Parse(self._text, True)
        except expat.ExpatError as error:
            raise self._error(f"not well-formed XML ({expat.ErrorString(error.code)}). Correct it there") from error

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


class _Builder(LimitChecker):
    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text, path)
        self.tree, self.lines = TreeBuilder(), dict[Element, int]()
        self.parser.CharacterDataHandler, self.parser.SkippedEntityHandler = self.tree.data, self._undefined
        # A DTD may be named. A default in it would be copied to every element.
        self.parser.AttlistDeclHandler = self.parser.NotStandaloneHandler = None
        self.parser.specified_attributes = True

    def _entity(self, name: str, is_parameter: bool, value: str | None, *_: str | None) -> None:
        raise self._error("declares an XML entity, which is never read. Write its text in")

    def _undefined(self, name: str, is_parameter: bool) -> None:
        raise self._error("not well-formed XML (undefined entity). Correct it there")

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        super()._open(name, attributes)
        if len(self.lines) >= limits.WORKBOOK_ELEMENTS:
            raise self._error(f"past the limit of {limits.WORKBOOK_ELEMENTS:,} XML elements. Split it")
        self.lines[self.tree.start(name.rpartition(":")[2], attributes)] = self.parser.CurrentLineNumber

    def _close(self, name: str) -> None:
        super()._close(name)
        self.tree.end(name.rpartition(":")[2])
