"""Reads CSV and TSV, whatever the separator."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.parse.grid import SourceRow
from core_runtime.importing.records import Remark
from core_runtime.workspace.csv_files import HEADER_ROWS, split_rows
from core_runtime.workspace.text_files import read_export

_SEPARATORS = ",\t;|"
_HeaderScore = Callable[[Sequence[SourceRow]], int]
_DECLARED = re.compile(r'\s*"?sep=([^\w\n"])"?[,;\t ]*(?=\n)', re.IGNORECASE)


def parse(path: Path, score: _HeaderScore) -> tuple[list[SourceRow], str, list[Remark]]:
    """The rows, the encoding and warnings. `score` says how well some rows are headed, which tells the separator."""
    text, encoding = read_export(path)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" * declared[0].count("\n") + text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _separator_score(text, candidate, path, score))
    rows = [SourceRow(line, cells) for line, cells in split_rows(text, separator, path)]
    return rows, encoding, list(_swallowed_rows(rows, separator))


def _separator_score(text: str, separator: str, path: Path, score: _HeaderScore) -> tuple[int, int]:
    """Score a separator on the first rows: by the headers recognised, then by the rows that it splits."""
    rows: list[SourceRow] = []
    try:
        for line, cells in islice(split_rows(text, separator, path), HEADER_ROWS):
            rows.append(SourceRow(line, cells))
    except InputError:
        # A wrong separator breaks quotations too. If this one is chosen, reading the whole file raises again.
        return score(rows), 0
    return score(rows), sum(len(row.cells) > 1 for row in rows)


def _swallowed_rows(rows: list[SourceRow], separator: str) -> Iterator[Remark]:
    """Warn of a cell that seems to hold whole rows, as when a stray quote closes an unclosed one."""
    between_cells = re.compile(rf"{re.escape(separator)}(?![ \d]|$)")
    for row in rows:
        for cell in row.cells:
            later = [line for line in cell.split("\n")[1:] if line.strip()]
            if later and all(map(between_cells.search, later)):
                reason = "a cell runs over lines that look like rows. Check that its quotation is closed"
                yield Remark(row.line, "", reason)
