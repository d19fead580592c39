"""Splits an OBO file into stanzas of tags and values.

fastobo rejects a whole file for one clause outside OBO 1.4, such as an unknown tag, a free-form date or a definition
with no list of references. Lines are split here so that a bad one is reported and the rest read.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from core_runtime.importing.parse.markup import tidy
from core_runtime.workspace.text_files import read_export

_HEADING = re.compile(r"\[(\w+)\]\s*(?:!.*)?")
_CLAUSE = re.compile(r"([\w-]+)\s*:\s*(.*)")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"(.*)')
# A comment starts at any "!" that is not quoted or escaped, unless that only ends a word, as in "Yahoo!".
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*+"|\\.|(?<=\S)!(?=\s*$|\s+!))|!.*')
_QUALIFIERS = re.compile(r"(?<!\\)\{\s*[\w:/.#-]+\s*=.*")
_ESCAPES = {"n": " ", "t": " ", "W": " "}


@dataclass(slots=True)
class Stanza:
    """`kind` is in lower case, and empty for the header. `unread` holds the lines that are not `tag: value`."""

    kind: str
    line: int
    clauses: dict[str, list[str]] = field(default_factory=dict)
    unread: list[tuple[int, str]] = field(default_factory=list)

    def written(self, tag: str) -> list[str]:
        return self.clauses.get(tag, [])

    def all(self, tag: str) -> list[str]:
        return [value for written in self.written(tag) if (value := bare(written))]

    def one(self, tag: str) -> str:
        return next(iter(self.all(tag)), "")


def parse(path: Path) -> tuple[list[Stanza], str]:
    """The header and then each stanza, and the file's encoding."""
    text, encoding = read_export(path)
    stanzas, carried = [Stanza("", 1)], list[str]()
    for number, written in enumerate([*text.split("\n"), ""], start=1):
        if (len(written) - len(written.rstrip("\\"))) % 2:
            carried.append(written[:-1])
            continue
        line, carried = "".join((*carried, written)).strip(), []
        if clause := _CLAUSE.fullmatch(line):
            stanzas[-1].clauses.setdefault(clause[1], []).append(clause[2])
        elif heading := _HEADING.fullmatch(line):
            stanzas.append(Stanza(heading[1].lower(), number))
        elif line and not line.startswith("!"):
            stanzas[-1].unread.append((number, line))
    return stanzas, encoding


def bare(value: str) -> str:
    """An unquoted value without its comment, qualifiers and escapes."""
    return _unescaped(_QUALIFIERS.sub("", _COMMENT.sub(lambda found: found[1] or "", value)))


def quotation(value: str) -> tuple[str, list[str]] | None:
    """The quoted text that opens a value, and the words between it and the references. None if there is none."""
    found = _QUOTED.match(value)
    return (_unescaped(found[1]), bare(found[2].partition("[")[0]).split()) if found else None


def _unescaped(text: str) -> str:
    return tidy(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text))
