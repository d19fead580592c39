"""Reads CSV as people save it, and writes CSV that a spreadsheet will not run."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from core_runtime.errors import InputError
from core_runtime.workspace.text_files import read_export

HEADER_ROWS = 30
"""How far down a sheet its header may be."""
_HEADER = re.compile(r"(?:^|([,;\t|]))[\s\"]*prompt[ \"*?]*(?:([,;\t|])|$)", re.IGNORECASE)
UNNAMED = "column "
"""With its number, this names a column that has no header, such as the index that pandas writes."""
_AFTER_FENCE = "text follows the code fence that ends the sheet. Remove it, or the fence."
FENCE = re.compile(r"\s*(?:```|~~~)+\w*\s*")
"""A line that a chat puts around a sheet."""
_BREAKS = ";\t\r\n"
_INNER_FORMULA = re.compile(rf"(?<=[{_BREAKS}])(?==|[-+@][^{_BREAKS}]{{0,255}}?[\w'][(|])")


class BadRow(NamedTuple):
    """`why` quotes nothing of the row."""

    line: int
    why: str


SplitRow = tuple[int, Sequence[str]] | BadRow
NamedRow = tuple[int, dict[str, str]] | BadRow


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


def named_rows(header: Sequence[str], rows: Iterator[SplitRow], name_of: Callable[[str], str]) -> Iterator[NamedRow]:
    """The rows under a header, up to a code fence. The header may come again, where files were joined."""
    header, names = [cell.strip() for cell in header], list(map(name_of, header))
    for row in rows:
        if isinstance(row, BadRow):
            yield row
        elif FENCE.fullmatch("".join(row[1])):
            yield from (BadRow(later[0], _AFTER_FENCE) for later in rows)
        elif (cells := [cell.strip() for cell in row[1]]) != header:
            yield _named(row[0], names, cells)


def _named(line: int, names: Sequence[str], cells: Sequence[str]) -> NamedRow:
    if surplus := [at for at, cell in enumerate(cells, start=1) if cell and at > len(names)]:
        return BadRow(line, f"cell {surplus[0]} has no column. Put a cell that holds a comma in double quotes.")
    named = dict.fromkeys(filter(None, names), "")
    for at, (name, cell) in enumerate(zip(names, cells, strict=False), start=1):
        if cell and named.get(name):
            return BadRow(line, f"two columns are called '{name}'. Rename one.")
        named[name or f"{UNNAMED}{at}"] = cell or named.get(name, "")
    return line, named


def prompt_rows(path: Path, usual_header: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by column. Rows above the header, which has `prompt`, are titles."""
    lines = read_export(path)[0].split("\n")
    for at, line in enumerate(lines[:HEADER_ROWS]):
        if found := _HEADER.search(line):
            rows = split_rows("\n" * at + "\n".join(lines[at:]), found[1] or found[2] or ",", path)
            break
    else:
        raise InputError(f"{path}:1: no header row has a 'prompt' column. Start with: {usual_header}")
    for row in named_rows(next(rows)[1], rows, lambda name: re.sub(r"[\s-]+", "_", name.strip().strip(" *?").lower())):
        if isinstance(row, BadRow):
            raise InputError(f"{path}:{row.line}: {row.why}")
        yield row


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
