"""Reads the rows of any table as a glossary, an FAQ or a table of attributes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median_low, mode

from core_runtime.assistant.english.terms import term_key
from core_runtime.errors import InputError
from core_runtime.importing.formats import parse_file
from core_runtime.importing.interpret.columns import choose_columns, header_score, heads_an_faq, unkept_reasons
from core_runtime.importing.interpret.faq.rows import read_faq
from core_runtime.importing.interpret.grid_kinds import kind_of, table_hint
from core_runtime.importing.interpret.held_back import held_back
from core_runtime.importing.interpret.table import links_in, read_attributes
from core_runtime.importing.parse.cell_text import link_addresses, plain_line, plain_text
from core_runtime.importing.parse.grid import (
    UNCALCULATED,
    Grid,
    RowCells,
    SourceRow,
    cells_left_out,
    language_reasons,
    whole_row,
    without_point_zero,
    without_struck_text,
)
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import Damage, LeftOut, Options, Reading, Record
from core_runtime.workspace.csv_files import HEADER_ROWS

_MARKED_RETIRED = re.compile(r"[(\[](?i:deprecated|obsolete)[)\]]|(?i:deprecated|obsolete)[.:]|DEPRECATED|OBSOLETE")
_MAY_HAVE_MOVED = "The last are empty; check that none has moved"
_UNHEADED = "a cell has no header above it, and was not read"
_NO_RESULT = "a formula has no saved result, and was read as empty. Open the workbook and save it again"
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "adj": "adjective", "adv": "adverb", "noun phrase": "noun"}


def read(path: Path, options: Options) -> Reading:
    rows, encoding, warnings = parse_file(path, lambda rows: find_header(rows, options)[1])
    reading = read_table(rows, path, options)
    reading.warnings += warnings
    return replace(reading, encoding=encoding)


def find_header(rows: Sequence[SourceRow], options: Options) -> tuple[int, int]:
    """The index of the header row, below any titles, and its `header_score`."""
    tops = [[tidy(cell) for cell in row.cells] for row in rows[:HEADER_ROWS]]
    widths = {at: width for at, cells in enumerate(tops) if (width := sum(map(bool, cells))) > 1}
    scores = {at: header_score(tops[at], options) + 4 * heads_an_faq(tops[at], options) for at in widths}
    usual = median_low(widths.values() or [0])
    # A title such as "Exported, 1 March" is narrower than the table. So is a header whose corner is empty.
    wide = (at for at, width in widths.items() if width >= usual - bool(scores[at] or not tops[at][0]))
    best = max(scores, key=scores.__getitem__, default=0)
    # A later row needs more than one header word to win, since a glossary may define a term such as "name".
    at = best if scores.get(best, 0) > 2 else next(wide, 0)
    return at, scores.get(at, 0)


def read_table(rows: Sequence[SourceRow], path: Path, options: Options, *, ragged: bool = False) -> Reading:
    """Find the header row, tell what kind of table it heads, and read each row below it.

    Pass `ragged` for a source such as a workbook, where an unquoted separator cannot shift cells. A row with extra
    cells then gets a warning instead of being skipped.
    """
    if not rows:
        raise InputError(f"{path}:1: the file is empty. Add a header row, such as 'term,definition', and the terms.")
    grid = grid_of(rows, path, options, ragged=ragged)
    reading = read_grid(grid, options)
    reading.left_out[:0] = (whole_row(row, "a title above the header") for row in rows[: -len(grid.rows) - 1])
    most = len(_named(grid.names)) if ragged else _width(grid.names, grid.rows)
    terms = {record.line: record.term for record in reading.records}
    skipped = {record.line for record in reading.records if record.skip} | {row.line for row in reading.skipped}
    for row in grid.rows:
        if len(row.cells) > most and row.line not in skipped:
            moved = f"{len(row.cells)} cells under {len(grid.names)} columns. {_MAY_HAVE_MOVED}"
            reading.warn(row.line, terms.get(row.line, ""), _UNHEADED if ragged else moved)
    for row in rows if ragged else ():
        if UNCALCULATED in row.cells and row.line not in skipped:
            reading.warn(row.line, "", _NO_RESULT)
    return reading


def grid_of(rows: Sequence[SourceRow], path: Path, options: Options, *, ragged: bool) -> Grid:
    """The header and the rows below it. A row that does not fit under the header is marked to be skipped."""
    at, _ = find_header(rows, options)
    names, body = [tidy(cell) for cell in rows[at].cells], rows[at + 1 :]
    named, width = _named(names), _width(names, body)

    def misfit(row: SourceRow) -> str:
        spills = any(map(str.strip, row.cells[len(named) :]))
        # A comma typed in prose leaves a cell that starts with a space, and pushes an empty cell past the last column.
        shifted = len(row.cells) > width and any(cell[:1] == " " and cell.strip() for cell in row.cells[1:])
        if (spills or shifted) and not ragged:
            fix = "Put double quotes around text that holds the separator, or give the extra column a header"
            return Damage(f"{len(row.cells)} cells under {len(named)} headers. {fix}")
        repeats = [tidy(cell).lower() for cell in row.cells[: len(named)]] == [name.lower() for name in named]
        return "repeats the header" if repeats else ""

    marked = [replace(row, skip=reason) if (reason := misfit(row)) else row for row in body]
    return Grid(path, rows[at].line, names, marked)


def read_grid(grid: Grid, options: Options) -> Reading:
    kind = options.kind or kind_of(grid, options)
    reader = {"glossary": _read_glossary, "table": read_attributes, "faq": read_faq, "documents": read_faq}[kind]
    rows, left_out = [], []
    for row in grid.rows:
        held = held_back(zip(grid.names, row.cells, strict=False), options, of_a_thing=kind == "table")
        shown, struck = (row, []) if kind == "table" else without_struck_text(row)
        rows.append(replace(shown, skip=held) if held else shown)
        left_out += struck
    reading = reader(replace(grid, rows=rows), options)
    reading.left_out += left_out
    return reading


def _read_glossary(grid: Grid, options: Options) -> Reading:
    columns = choose_columns(grid.names, options, grid.place)
    reasons, unused = unkept_reasons(grid.names, columns, options), grid.unused(columns)
    rows = [RowCells(row, columns) for row in grid.rows]
    reading = Reading(records_of(rows, options), grid.headers(columns), unused, advice=table_hint(unused, options))
    reading.left_out += (text for cells in rows for text in glossary_left_out(cells, reasons))
    return reading


def glossary_left_out(cells: RowCells, reasons: Sequence[str]) -> Iterator[LeftOut]:
    """The text of a row that its record does not hold."""
    row = cells.row
    yield from cells_left_out(row, reasons, cells.columns.get("term", ()))
    if (shown := cells.one("display name")) and term_key(shown) == term_key(plain_line(cells.written("term"))):
        yield LeftOut(row.line, shown, "a display name that is the term itself")
    for cell, reason in zip(row.cells, reasons, strict=False):
        if not reason and (addresses := link_addresses(cell)):
            yield LeftOut(row.line, "\n".join(addresses), "the address of a link or image")


def records_of(rows: Sequence[RowCells], options: Options) -> list[Record]:
    return list(map(_record, rows, language_reasons(rows, options)))


def stated_record(line: int, term: str, definition: str) -> Record:
    """The record for a term and a definition that are plain text already."""
    return Record(line, term, definition, skip=_retired_reason(term, definition))


def _record(cells: RowCells, foreign: str) -> Record:
    retired = _retired_reason(tidy(cells.written("term")), tidy(cells.written("definition")))
    pos = cells.one("pos").lower().rstrip(".")
    examples = plain_text(cells.written("examples")) if cells.one("examples") else ""
    name, shown = plain_line(cells.written("term")), plain_line(cells.one("display name"))
    term, *other_names = (shown, name) if shown and term_key(shown) != term_key(name) else (name,)
    return Record(
        cells.row.line,
        term=term,
        definition=plain_text(cells.written("definition")) if cells.one("definition") else "",
        id=without_point_zero(cells.one("id")),
        url=cells.one("url"),
        source=cells.one("source"),
        pos=_PARTS_OF_SPEECH.get(pos, pos),
        plural=cells.one("plural"),
        aliases=(*filter(None, other_names), *cells.items("aliases", commas=True)),
        domains=cells.items("domains", commas=True),
        examples=tuple(example.removeprefix("- ") for example in examples.split("\n") if example),
        links=links_in(cells),
        skip=cells.row.skip or cells.error_reason("term", "definition") or retired or foreign,
    )


def _named(names: Sequence[str]) -> list[str]:
    """The headers up to the last that is not empty."""
    return list(names[: max((at + 1 for at, name in enumerate(names) if name), default=0)])


def _width(names: Sequence[str], body: Sequence[SourceRow]) -> int:
    return max(len(names), mode([len(row.cells) for row in body] or [0]))


def _retired_reason(term: str, definition: str) -> str:
    marked = _MARKED_RETIRED.match(definition) or term.lower().endswith(("(deprecated)", "(obsolete)"))
    return "deprecated" if marked else ""
