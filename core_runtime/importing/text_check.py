"""Hands the rows of an import, and what it says that it left out, to the independent check."""

import re
from collections.abc import Iterator
from pathlib import Path

from core_runtime.importing.audit.account import TextAccount, account_for
from core_runtime.importing.interpret.headwords import split_acronym
from core_runtime.importing.records import Reading, located
from core_runtime.importing.write.builder import Built
from core_runtime.importing.write.senses import spellings


def check_text(path: Path, reading: Reading, built: Built) -> TextAccount:
    left_out = [(one.text, one.reason) for one in (*reading.left_out, *built.left_out)]
    left_out += ((name, "a name or domain that its entry has already") for name in _repeated_names(reading))
    # A page that a reader of documents could not open is skipped with no title.
    unread = {remark.located().part: remark.reason for remark in reading.skipped if path.is_dir() and not remark.term}
    rows = [*built.entries, *built.passages]
    headers = [name for names in reading.columns.values() for name in {names, *re.split(", | or |; ", names)}]
    return account_for(
        path,
        rows,
        left_out,
        references=_parents(reading, built),
        headers=(*headers, *reading.unused_columns),
        skipped_files=unread | dict(reading.skipped_pages),
        encoding=reading.encoding,
        restated=[(*located(one.line), one.stored, one.shown) for one in reading.restated],
    )


def _repeated_names(reading: Reading) -> Iterator[str]:
    """An entry keeps one spelling of each name and domain, and one of each example."""
    for record in reading.records:
        lemma, acronyms = split_acronym(record.term) if record.aliases else ("", ())
        for names in ((lemma, *acronyms, *record.aliases), record.domains, record.examples):
            if len(names) > 1 and not record.skip:
                yield from (name for same in spellings(names) for name in same[1:])


def _parents(reading: Reading, built: Built) -> Iterator[str]:
    """The names of parents, as written, that became facts. A concept's parent is an id, which is not text."""
    unlinked = {remark.line for remark in (*built.missing_parents, *built.skipped, *built.merged)}
    for record in reading.records:
        if not record.is_concept and record.line not in unlinked:
            yield from record.parents
