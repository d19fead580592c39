"""Reads CSV and TSV.

The `csv` module either guesses at a broken quotation or, when strict, also rejects a space after a closing quote. So
cells are split here.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.importing.parse.grid import HEADER_ROWS, SourceRow
from core_runtime.importing.records import Remark
from core_runtime.workspace.text_files import read_export

_SEPARATORS = ",\t;|"
_HeaderScore = Callable[[Sequence[SourceRow]], int]
_DECLARED = re.compile(r'\s*"?sep=([^\w\n"])"?[,;\t ]*(?=\n)', re.IGNORECASE)


class _UnclosedQuoteError(InputError):
    """Nothing after the quote can be split into rows."""


def parse(path: Path, score: _HeaderScore) -> tuple[list[SourceRow], str, list[Remark]]:
    """The rows, the encoding and warnings. `score` says how well some rows are headed, which tells the separator."""
    text, encoding = read_export(path)
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" * declared[0].count("\n") + text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _separator_score(text, candidate, path, score))
    rows = list(_rows(text, separator, path))
    return rows, encoding, list(_swallowed_rows(rows, separator))


def rows_under(path: Path, required: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """The line and cells of each row below the header that has the `required` names, in any case or spacing."""
    text = read_export(path)[0]
    for separator in _SEPARATORS:
        for number, line in enumerate(text.split("\n", HEADER_ROWS)[:HEADER_ROWS], start=1):
            names = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in line.split(separator)]
            if set(required) <= set(names):
                for row in _rows("\n" * number + "".join(text.split("\n", number)[number:]), separator, path):
                    if any(map(str.strip, row.cells[len(names) :])):
                        raise InputError(f"{path}:{row.line}: has more cells than the header. Put the text in quotes.")
                    yield row.line, dict(zip(names, row.cells, strict=False))
                return
    raise InputError(f"{path}:1: has no header with the columns {' and '.join(required)}. Add one.")


def _separator_score(text: str, separator: str, path: Path, score: _HeaderScore) -> tuple[int, int]:
    """Score a separator on the first rows: by the headers recognised, then by the rows that it splits."""
    rows: list[SourceRow] = []
    try:
        for row in _rows(text, separator, path):
            rows.append(row)
            if len(rows) == HEADER_ROWS:
                break
    except _UnclosedQuoteError:
        # A wrong separator breaks quotations too. If this one is chosen, reading the whole file raises again.
        return score(rows), 0
    return score(rows), sum(len(row.cells) > 1 for row in rows)


def _rows(text: str, separator: str, path: Path) -> Iterator[SourceRow]:
    """Each row that is not blank."""
    mark = re.escape(separator)
    space = rf"[^\S\n{mark}]*+"
    cell = re.compile(rf'(?:{space}"((?:[^"]++|"")*+)"{space}|([^\n{mark}]*+))({mark}|\n|\Z)')
    cells: list[str] = []
    line = first_line = 1
    for found in cell.finditer(text):
        quoted, bare, end = found.groups()
        if quoted is None and bare.lstrip().startswith('"') and bare.count('"') % 2:
            raise _UnclosedQuoteError(
                f"{path}:{line}: the quotation that opens at {bare.strip()[:30]!r} is not closed where its cell ends. "
                'Add the closing ", and write a quotation mark inside a cell as "".'
            )
        cells.append(bare if quoted is None else quoted.replace('""', '"'))
        line += found[0].count("\n")
        if end != separator:
            if any(map(str.strip, cells)):
                yield SourceRow(first_line, tuple(cells))
            cells, first_line = [], line


def _swallowed_rows(rows: list[SourceRow], separator: str) -> Iterator[Remark]:
    """Warn of a cell that seems to hold whole rows, as when a stray quote closes an unclosed one."""
    between_cells = re.compile(rf"{re.escape(separator)}(?![ \d]|$)")
    for row in rows:
        for cell in row.cells:
            later = [line for line in cell.split("\n")[1:] if line.strip()]
            if later and all(map(between_cells.search, later)):
                reason = "a cell runs over lines that look like rows. Check that its quotation is closed"
                yield Remark(row.line, "", reason)
