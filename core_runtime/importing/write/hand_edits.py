"""Tells the rows that an import wrote from those that a person has added, changed or deleted since. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from core_runtime.assistant.english.terms import listed
from core_runtime.assistant.knowledge.linker import FACTS
from core_runtime.errors import CoreError
from core_runtime.packs.canonical import digest

RowDigests = Mapping[str, str]
_DIGITS, _NAMED = 12, 5


class HandEditError(CoreError):
    """Importing again would overwrite rows that were edited in the pack."""

    def __init__(self, pack_id: str, rows: Sequence[str], *, followed: bool = True) -> None:
        self.rows = tuple(rows)
        again = f"core import {'--all' if followed else 'PATH'}"
        super().__init__(
            f"Importing again would overwrite a hand edit of {named(rows)}. Make the same edit in the source and run "
            f"`{again}{f' --id {pack_id}' * (not followed)}`, or discard it with `{again} --id {pack_id} --force`."
        )


def named(rows: Sequence[str]) -> str:
    return listed([*rows[:_NAMED], *[f"{len(rows) - _NAMED:,} more"] * (len(rows) > _NAMED)])


def row_digests(files: Mapping[str, Iterable[Mapping[str, Any]]]) -> dict[str, str]:
    """A digest for each row, by its file and its id or claim. Spacing and the order of keys do not count."""
    named = defaultdict(list)
    for file, rows in files.items():
        for row in rows:
            name = f"{row['subject']} {row['relation']} {row['object']}" if file == FACTS else row["id"]
            named[f"{file}: {name}"].append(row)
    return {name: digest(rows)[:_DIGITS] for name, rows in named.items()}


def differing(before: RowDigests, after: RowDigests) -> set[str]:
    return {name for name, _ in before.items() ^ after.items()}


def overwritten(imported: RowDigests, present: RowDigests, coming: RowDigests) -> list[str]:
    """The hand edits that the coming rows would undo. One that the source now makes too is not lost."""
    return sorted(differing(imported, present) & differing(present, coming))
