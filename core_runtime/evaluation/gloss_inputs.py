"""A knowledge pack as several inputs: the gloss of each entry, and its outline, which is all the rest.

Mounting a pack reads its outline, and a turn reads only a few glosses. Rewording one entry therefore leaves most
shards' results standing. Whatever caches a value made from a gloss must read the gloss on every call, as part of its
key: a read that a cache hides is not traced.
"""

import re
from collections.abc import Iterator
from typing import Any

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.linker import ENTRIES
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.evaluation.input_tracker import note_read
from core_runtime.packs.canonical import encode, sha256
from core_runtime.packs.loader import Pack

_PREFIX = "knowledge/"
# Rows are canonical JSON, where a quotation mark within a string is escaped, so this matches only a key and its value.
_GLOSS = re.compile(rb'"(?<=[{,]"gloss":")[^"\\]*(?:\\.[^"\\]*)*"')
_SLOT: Any = vars(Sense)["gloss"]


class _TracedSense(Sense):
    __slots__ = ()

    @property
    def gloss(self) -> str:
        note_read(_PREFIX + self.id)
        gloss: str = _SLOT.__get__(self)
        return gloss

    @gloss.setter
    def gloss(self, gloss: str) -> None:
        _SLOT.__set__(self, gloss)


class _TracedKnowledge(Knowledge):
    def searched(self) -> Knowledge:
        for pack_id in self.packs:
            note_read(_PREFIX + pack_id)
        return self


def trace_glosses(knowledge: Knowledge) -> frozenset[str]:
    """Have each current entry report when its gloss is read. Returns the inputs that any use of `knowledge` reads."""
    knowledge.__class__ = _TracedKnowledge
    for sense in knowledge.senses:
        sense.__class__ = _TracedSense
    superseded = (_PREFIX + row_id for row_id in knowledge.successors)
    return frozenset((*map(outline_input, knowledge.packs), *superseded))


def outline_input(pack_id: str) -> str:
    return f"{_PREFIX}{pack_id}:"


def outline(pack: Pack) -> object:
    """A value that changes with everything in the pack but the wording of its glosses."""
    files = {name: sha256(_GLOSS.sub(b"", rows) if name == ENTRIES else rows) for name, rows in pack.content.items()}
    return sha256(encode(dict(pack.header))), sorted(files.items()), pack.grants


def glosses(pack: Pack) -> Iterator[tuple[str, str]]:
    """The input name and the gloss of each entry."""
    return ((f"{_PREFIX}{pack.id}:{row['id']}", row.get("gloss") or "") for row in pack.each_row(ENTRIES))


def whole_input(name: str) -> str:
    """For a gloss or an outline, the name of its pack. Any other input is its own whole."""
    return name.partition(":")[0] if name.startswith(_PREFIX) else name
