"""Hands the rows of an import, and what it says that it left out, to the independent check."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from core_runtime.assistant.knowledge.index import bulk_allocation
from core_runtime.importing.audit.account import TextAccount, account_for
from core_runtime.importing.builder import Built
from core_runtime.importing.records import Reading


@bulk_allocation()
def check_text(path: Path, reading: Reading, built: Built, passages: Sequence[dict[str, Any]]) -> TextAccount:
    left_out = ((one.text, one.reason) for one in (*reading.left_out, *built.left_out))
    # A page that a reader of documents could not open is skipped with no title.
    unread = {remark.located().part: remark.reason for remark in reading.skipped if path.is_dir() and not remark.term}
    rows = [*built.entries, *passages]
    return account_for(path, rows, left_out, _parents(reading, built), reading.encoding, unread | dict(reading.skipped_pages))


def _parents(reading: Reading, built: Built) -> Iterator[str]:
    """The names of parents, as written, that became facts. A concept's parent is an id, which is not text."""
    unlinked = {remark.line for remark in (*built.missing_parents, *built.skipped, *built.merged)}
    for record in reading.records:
        if not record.is_concept and record.line not in unlinked:
            yield from (link.target for link in record.links)
