"""Spreads a sample over the documents, and says what it leaves out."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.rows import Passage, Row, Sense
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.places import document_and_section
from core_runtime.packs.canonical import sha256

T = TypeVar("T")


def shuffled(items: Iterable[T], seed: int, name: Callable[[T], str]) -> list[T]:
    """An order in which each item's place rests on its own name, so that an edit to a pack leaves most of a sample."""
    return sorted(items, key=lambda item: sha256(f"{seed}|{name(item)}".encode(errors="replace")))


def document_of(row: Row) -> tuple[str, str | None]:
    return row.pack_id, document_and_section(row)[0]


def is_changed(row: Row, other: Knowledge) -> bool:
    """Whether the other knowledge lacks the row, or words it otherwise."""
    return getattr(other.latest(row.id), "text", None) != getattr(row, "text", None)


def spread(rows: Iterable[Row], last: Knowledge | None, seed: int) -> list[Row]:
    """The rows that changed since the `last` release, and then the rest. In both, the documents take turns."""
    turns, places = Counter[object](), dict[Row, tuple[bool, int]]()
    for row in shuffled(rows, seed, lambda row: row.id):
        stands = not (last and is_changed(row, last))
        turns[stands, document_of(row)] += 1
        places[row] = stands, turns[stands, document_of(row)]
    return sorted(places, key=lambda row: (*places[row], not turns[False, document_of(row)]))


def unreached(knowledge: Knowledge, cases: Sequence[Case]) -> list[Passage | Sense]:
    """The passages and entries that hold no case's answer, in the packs' order."""
    reached = {row.id for case in cases for row in case.rows} | {one for case in cases for one in case.expect.cites}
    rows: list[Passage | Sense] = [*knowledge.passages, *knowledge.senses]
    return [row for row in rows if row.id not in reached]
