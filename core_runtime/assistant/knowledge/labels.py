"""A pack's labelled questions."""

from collections.abc import Iterator
from typing import NamedTuple

from core_runtime.assistant.knowledge.rows import Passage, Row
from core_runtime.packs.loader import Pack

LABELS = "labels.jsonl"


class Label(NamedTuple):
    """`answered_by` is a row's id within the pack, or None if nothing answers. `sampled` is false for a picked one."""

    prompt: str
    answered_by: str | None
    sampled: bool
    position: int


def labels_of(pack: Pack) -> Iterator[Label]:
    for position, row in enumerate(pack.each_row(LABELS)):
        answered_by = (row.get("answered_by") or "").removeprefix(f"{pack.id}:") or None
        yield Label(row["prompt"], answered_by, row.get("sampled", True), position)


def taught_wordings(pack: Pack) -> dict[str, list[str]]:
    """For each row, the labels that were picked and not sampled. They are wordings of it, and earn no licence."""
    taught: dict[str, list[str]] = {}
    for label in labels_of(pack):
        if label.answered_by and not label.sampled:
            taught.setdefault(label.answered_by, []).append(label.prompt)
    return taught


def answers(row: Row, pack_id: str, label: Label) -> bool:
    """Whether a row is the one that a label of the pack names, or a section of that entry."""
    entry = row.entry if isinstance(row, Passage) else None
    return label.answered_by is not None and f"{pack_id}:{label.answered_by}" in (row.id, entry and entry.id)
