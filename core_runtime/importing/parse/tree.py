"""The form that JSON, YAML and front matter are read into: text, lists and mappings that know their line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.markup import header_key
from core_runtime.importing.records import LeftOut


@dataclass(frozen=True, slots=True)
class Scalar:
    """Any scalar, as it was written."""

    line: int
    text: str

    @property
    def folded(self) -> str:
        return header_key(self.text)


@dataclass(frozen=True, slots=True)
class List:
    line: int
    members: list["Tree"]


@dataclass(frozen=True, slots=True)
class Map:
    """Pairs in the order of the file. A key may be repeated."""

    line: int
    pairs: list[tuple[Scalar, "Tree"]]

    @property
    def names(self) -> list[str]:
        return [key.text for key, _ in self.pairs]

    @property
    def values(self) -> list["Tree"]:
        return [value for _, value in self.pairs]


Tree = Scalar | List | Map


def as_map(line: int, members: list[Tree], path: Path) -> Map:
    """The mapping whose keys and values alternate in `members`."""
    pairs = []
    for key, value in zip(members[::2], members[1::2], strict=True):
        if not isinstance(key, Scalar):
            raise InputError(f"{path}:{key.line}: a list or mapping is used as a key. Put the text in double quotes.")
        pairs.append((key, value))
    return Map(line, pairs)


def unfenced(text: str) -> str:
    """Data without the Markdown fence that it was pasted with. Every line keeps its number."""
    found = re.fullmatch(r"(\s*)```\w*[ \t]*(\n.*\n)```\s*", text, re.DOTALL)
    return found[1] + found[2] if found else text


def too_deep(path: Path, line: int) -> InputError:
    return InputError(f"{path}:{line}: nested past the limit of {limits.NESTING} levels. Flatten it.")


class TreeFile(NamedTuple):
    tree: Tree
    encoding: str
    broken: Sequence[LeftOut] = ()
    """In a file with a value on each line, the lines that cannot be read."""


def members_of(node: Tree) -> list[Tree]:
    """A list's members. Any other node stands for itself."""
    return node.members if isinstance(node, List) else [node]
