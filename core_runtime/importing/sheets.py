"""Reads golden sheets, logs and recorded answers, a row at a time, from CSV, xlsx or JSON Lines."""

import json
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.formats import parse_file
from core_runtime.importing.parse.grid import SPREADSHEET_ERRORS
from core_runtime.targets.outside.sheet_row import SheetRow, fields_of, sheet_row
from core_runtime.workspace.csv_files import FENCE, HEADER_ROWS, BadRow, NamedRow, SplitRow, named_rows, split_rows
from core_runtime.workspace.json_files import parse_json, read_json, without_comments
from core_runtime.workspace.text_files import read_export

_WHOLE_BYTES = 32 * 1024 * 1024
_BAD_BYTE = re.compile("[\0\udc80-\udcff]")
_NOT_TEXT = "this is not UTF-8 text. Save the file as UTF-8."
_Record = tuple[int, object] | BadRow


def read_sheet(path: Path) -> list[SheetRow]:
    """Every row. A bad one stops the reading."""
    rows = list(stream_sheet(path))
    if bad := [f"{path}:{row.line}: {row.why}" for row in rows if isinstance(row, BadRow)]:
        raise InputError("\n".join(bad[:10]))
    return [row for row in rows if isinstance(row, SheetRow)]


def stream_sheet(path: Path) -> Iterator[SheetRow | BadRow]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such file. Check the path.")
    readers = {".csv": _delimited, ".tsv": _delimited, ".xlsx": _workbook, ".txt": _text}
    for record in readers.get(path.suffix.lower(), _json)(path):
        try:
            yield record if isinstance(record, BadRow) else sheet_row(*record)
        except InputError as error:
            yield BadRow(record[0], str(error))


def _lines(path: Path) -> Iterator[str]:
    """A byte that is not UTF-8 spoils only its own row."""
    with path.open("rb") as file:
        encoding = json.detect_encoding(file.read(4))
    with path.open(encoding=encoding, errors="surrogateescape" if "8" in encoding else "replace") as text:
        yield from (unicodedata.normalize("NFC", line.lstrip("\ufeff")) for line in text)


def _json_lines(path: Path) -> Iterator[_Record]:
    for number, line in enumerate(_lines(path), start=1):
        if _BAD_BYTE.search(line):
            yield BadRow(number, _NOT_TEXT)
        elif (line := line.strip().strip("\x1a")) and not FENCE.fullmatch(line) and not line.startswith("//"):
            try:
                yield number, parse_json(line if line.endswith("}") else without_comments(line), path).value
            except InputError as error:
                yield BadRow(number, str(error).removeprefix(f"{path}:1: "))


def _opening(path: Path) -> str:
    return "".join(line[:200] for line in islice(filter(str.strip, _lines(path)), 3))


def _json(path: Path) -> Iterator[_Record]:
    """A list's rows are numbered by their place in it. It may be all that an object holds, as in {"goldens": […]}."""
    if re.match(r"\s*\[\s*(?:\{|$)", opening := _opening(path)):
        return enumerate(read_json(path).value, start=1)
    wrapped = re.match(r'\s*\{\s*"(\w+)"\s*:\s*\[\s*\{', opening) if path.suffix.lower() == ".json" else None
    if not wrapped or fields_of((wrapped[1],)):
        return _json_lines(path)
    if others := (whole := read_json(path).value).keys() - {wrapped[1]}:
        raise InputError(f"{path}:1: has '{min(others)}' beside '{wrapped[1]}'. Keep only the list of rows.")
    return enumerate(whole[wrapped[1]], start=1)


def _text(path: Path) -> Iterator[_Record]:
    """Excel saves "Unicode Text" under this suffix, with tabs."""
    return _json(path) if _opening(path).lstrip().startswith(("{", "[", "//", "```")) else _delimited(path)


def _workbook(path: Path) -> Iterator[_Record]:
    sheets = {one.name: [(row.line, row.cells) for row in one.rows] for one in parse_file(path) if not one.hidden}
    if len(headed := [name for name, rows in sheets.items() if _header(rows)[0]]) > 1:
        raise InputError(f"{path}: the sheets {', '.join(headed)} all hold questions. Put them on one sheet.")
    return _under_header(iter(sheets[headed[0]] if headed else ()), path)


def _delimited(path: Path) -> Iterator[_Record]:
    """A file that is too large to hold must be in a Unicode encoding."""
    is_small = path.stat().st_size <= _WHOLE_BYTES
    lines = (f"{line}\n" for line in read_export(path)[0].split("\n")) if is_small else _lines(path)
    top = list(islice(lines, 10 * HEADER_ROWS))
    separator = max(",\t;|", key=lambda mark: _header(_split(top, mark, path))[0])
    return _under_header(_split(chain(top, lines), separator, path), path)


def _split(lines: Iterable[str], separator: str, path: Path) -> Iterator[SplitRow]:
    """A row goes on while a quotation is open. After a broken one, reading starts again on its next line."""
    mark = re.escape(separator)
    quoted = rf'[^\S{mark}]*+"(?:[^"]++|"")*+'
    is_open = re.compile(rf'(?:(?>{quoted}(?:"|\Z))?+[^{mark}]*+{mark})*+{quoted}\Z').match
    rest, again = enumerate(lines, start=1), deque[tuple[int, str]]()

    def following() -> tuple[int, str] | None:
        return again.popleft() if again else next(rest, None)

    while first := following():
        row, size, goes_on = [first], 0, is_open(first[1])
        while goes_on and size < 2 * limits.SOURCE_CHARACTERS and (more := following()):
            row.append(more)
            size, goes_on = size + len(more[1]), is_open(f'"{more[1]}')
        text = "".join(line for _, line in row)
        try:
            found = [(first[0] + line - 1, cells) for line, cells in split_rows(text, separator, path)]
        except InputError:
            again.extendleft(reversed(row[1:]))
            yield BadRow(first[0], 'a quotation is not closed where its cell ends. Write a " inside a cell as "".')
        else:
            yield from [BadRow(first[0], _NOT_TEXT)] if _BAD_BYTE.search(text) else found


def _header(rows: Iterable[SplitRow]) -> tuple[int, int]:
    """How many fields the best header near the top names, and which row it is."""
    named = [{} if isinstance(row, BadRow) else fields_of(tuple(row[1])) for row in islice(rows, HEADER_ROWS)]
    scores = [len(fields) if fields.keys() & {"prompt", "messages"} else 0 for fields in named] or [0]
    return max(scores), scores.index(max(scores))


def _under_header(rows: Iterator[SplitRow], path: Path) -> Iterator[_Record]:
    """Rows above the header are titles."""
    top = list(islice(rows, HEADER_ROWS))
    if not top:
        return
    fields, at = _header(top)
    if not fields:
        raise InputError(f"{path}:1: no header row has a 'prompt' or 'question' column. Name the columns.")
    yield from map(_checked, named_rows(top[at][1], chain(top[at + 1 :], rows), str.strip))


def _checked(row: NamedRow) -> NamedRow:
    cells = {} if isinstance(row, BadRow) else row[1]
    broken = [name for name, cell in cells.items() if cell in SPREADSHEET_ERRORS and fields_of((name,))]
    return BadRow(row[0], f"its '{broken[0]}' is a spreadsheet's error. Type the text in.") if broken else row
