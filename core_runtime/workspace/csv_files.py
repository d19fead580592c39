"""Reads CSV as people save it, and writes CSV that a spreadsheet will not run."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.workspace.text_files import read_export

HEADER_ROWS = 30
"""How far down a sheet its header may be."""
_HEADER = re.compile(r"(?:^|([,;\t|]))[\s\"]*prompt[ \"*?]*(?:([,;\t|])|$)", re.IGNORECASE)
AFTER_FENCE = "text follows the code fence that ends the sheet. Remove it, or the fence."
FENCE = re.compile(r"\s*(?:```|~~~)+\w*\s*")
"""A line that a chat puts around a sheet."""
_BREAKS = ";\t\r\n"
_INNER_FORMULA = re.compile(rf"(?<=[{_BREAKS}])(?==|[-+@][^{_BREAKS}]{{0,255}}?[\w'][(|])")


def split_rows(text: str, separator: str, path: Path) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The line and the cells of each row that is not blank.

    The `csv` module either guesses at a broken quotation or, when strict, also rejects a space after a closing quote.
    """
    mark = re.escape(separator)
    space = rf"[^\S\n{mark}]*+"
    cell = re.compile(rf'(?:{space}"((?:[^"]++|"")*+)"{space}|([^\n{mark}]*+))({mark}|\n|\Z)')
    cells: list[str] = []
    line = first_line = 1
    for found in cell.finditer(text):
        quoted, bare, end = found.groups()
        if quoted is None and bare.lstrip().startswith('"') and bare.count('"') % 2:
            raise InputError(
                f"{path}:{line}: the quotation that opens at {bare.strip()[:30]!r} is not closed where its cell ends. "
                'Add the closing ", and write a quotation mark inside a cell as "".'
            )
        cells.append(bare if quoted is None else quoted.replace('""', '"'))
        line += found[0].count("\n")
        if end != separator:
            if any(map(str.strip, cells)):
                yield first_line, tuple(cells)
            cells, first_line = [], line


def prompt_sheet(path: Path, usual_header: str) -> tuple[list[str], Iterator[tuple[int, tuple[str, ...]]]]:
    """The names of the columns, and the rows under them. Rows above the header, which has `prompt`, are titles."""
    lines = read_export(path)[0].split("\n")
    for at, line in enumerate(lines[:HEADER_ROWS]):
        if found := _HEADER.search(line):
            rows = split_rows("\n" * at + "\n".join(lines[at:]), found[1] or found[2] or ",", path)
            names = [re.sub(r"[\s-]+", "_", name.strip().strip(" *?").lower()) for name in next(rows)[1]]
            return names, _unfenced(rows, path)
    raise InputError(f"{path}:1: no header row has a 'prompt' column. Start with: {usual_header}")


def _unfenced(rows: Iterator[tuple[int, tuple[str, ...]]], path: Path) -> Iterator[tuple[int, tuple[str, ...]]]:
    yield from takewhile(lambda row: not FENCE.fullmatch("".join(row[1])), rows)
    for line, _ in rows:
        raise InputError(f"{path}:{line}: {AFTER_FENCE}")


def prompt_rows(path: Path, usual_header: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its filled cells by column."""
    names, rows = prompt_sheet(path, usual_header)
    columns = {at: name for at, name in enumerate(names) if name and names.count(name) == 1}
    for line, cells in rows:
        filled = {at: cell for at, cell in enumerate(map(str.strip, cells)) if cell}
        if stray := filled.keys() - columns:
            cause = f"cell {min(stray) + 1} has no column of its own"
            raise InputError(f"{path}:{line}: {cause}. Quote commas, and name each column once.")
        yield line, {columns[at]: cell for at, cell in filled.items()}


def csv_line(row: Iterable[object], separator: str = ",") -> str:
    """Where a spreadsheet splits at semicolons or tabs, it heeds only the quotes that open a line."""
    line = separator.join(map(_cell, row)) or '""'
    # What follows the last break has an odd number of quotes, and so is no formula.
    last = max(0, *map(line.rfind, _BREAKS))
    return _INNER_FORMULA.sub("'", line[:last]) + line[last:] + "\n"


def _cell(value: object) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    text = "" if value is None else str(value)
    if isinstance(value, str) and text.lstrip(" \n").startswith(("=", "+", "-", "@", "\t", "\r")):
        text = f"'{text}"
    return '"{}"'.format(text.replace('"', '""')) if re.search(f'[,"{_BREAKS}]', text) else text
