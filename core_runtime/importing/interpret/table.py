"""Reads a table in which a row is a thing, and each of its cells an attribute."""

from collections import Counter
from collections.abc import Sequence

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import listed, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import RELATIONS, flagged_columns, header, headers_of
from core_runtime.importing.parse.grid import (
    NO_HEADER,
    NO_VALUE,
    SPREADSHEET_ERRORS,
    UNCALCULATED,
    Grid,
    RowCells,
    SourceRow,
    without_point_zero,
)
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import Link, Options, Reading, Record

_CODES = closed("id code sku symbol ticker iso ref no number")
_LONGEST_NAME = 10
"""In words."""


def read_attributes(grid: Grid, options: Options) -> Reading:
    """A record for each row. Its cells are kept as written."""
    headers, name = headers_of(grid.names, options), name_column(grid, options)
    if name is None:
        names = listed([quoted(text, 40) for text in grid.names[:20] if text])
        raise InputError(f"{grid.place}: no column names the rows among {names}. Choose one with --term COLUMN.")
    others = {at: one.text for at, one in headers.items() if at != name}

    def best(role: str, worst: int) -> list[int]:
        fitting = (at for at in others if headers[at].role == role and headers[at].rank <= worst)
        return sorted(fitting, key=lambda at: headers[at].rank)[:1]

    aliases = [at for at in others if headers[at].role == "aliases" and headers[at].words != ("expansion",)]
    columns = {"term": [name], "definition": best("definition", 3), "id": best("id", 0), "aliases": aliases}
    columns |= flagged_columns(headers, options, grid.place)
    shown = grid.headers(columns) | {"attributes": ", ".join(others.values())}
    shown["term"] = shown["term"] or "the first column"
    reading = Reading([_record(RowCells(row, columns), others) for row in grid.rows], shown, kind="table")
    for row in grid.rows:
        for at, text in enumerate(map(str.strip, row.cells)):
            if text in SPREADSHEET_ERRORS and text != UNCALCULATED:
                reading.leave_out(row.line, text, NO_VALUE)
                reading.warn(row.line, text, "a spreadsheet error, which is not imported. Correct the cell")
            elif text not in ("", UNCALCULATED) and at != name and at not in others:
                reading.leave_out(row.line, text, NO_HEADER)
    for text, count in Counter(others.values()).items():
        if count > 1:
            reading.warn(grid.line, text, f"heads {count} columns. Rename all but one, so that a question can choose")
    return reading


def name_column(grid: Grid, options: Options) -> int | None:
    """The column that names the rows: by `--term`, by its header, or else the first that holds distinct names."""
    if flagged := flagged_columns(headers_of(grid.names, options), options, grid.place).get("term"):
        return flagged[0]
    headers = {at: header(text, options) for at, text in enumerate(grid.names) if text or at == 0}
    samples = {at: cells for at, one in headers.items() if one.role != "definition" and (cells := grid.sample(at))}
    fullest = max(map(len, samples.values()), default=0)
    distinct = {at: len(set(cells)) / fullest for at, cells in samples.items()}
    # "Term" and "Label" may be a loan's or a record's, so they count only for their values.
    wordy = [at for at in samples if headers[at].role == "term" and headers[at].names_words]
    ranks = {at: headers[at].rank for at in samples if headers[at].role == "term" and at not in wordy}
    # "Title" and "Brand name" may be attributes, and are if they repeat. An abbreviation always is.
    if headed := [at for at, rank in ranks.items() if rank <= 2 or (rank <= 4 and distinct[at] > 0.8)]:
        return min(headed, key=ranks.__getitem__)
    own = [at for at in samples if not headers[at].is_foreign]
    names = [at for at in own if _are_names(samples[at])]
    plain = [at for at in names if at in wordy or (not headers[at].role and _CODES.isdisjoint(headers[at].words[-1:]))]
    choices = (
        *(at for at in plain[:1] if distinct[at] > 0.8),
        *(at for at in (*plain, *names) if distinct[at] == 1),
        *(at for at in plain if distinct[at] >= 0.5),
        *(at for at in own if distinct[at] == 1 and (grid.names[at] or options.kind)),
    )
    return next(iter(choices), None)


def _are_names(cells: Sequence[str]) -> bool:
    """Whether most cells are short, and start with a word rather than a number or a sign."""
    names = sum(cell[0].isalpha() and len(cell.split()) <= _LONGEST_NAME and "://" not in cell for cell in cells)
    return 2 * names > len(cells)


def _shown(row: SourceRow, at: int) -> str:
    """A cell without the space around it. The items of a list are divided by commas, or by lines if they hold any."""
    text = row.cell(at).strip()
    if text in SPREADSHEET_ERRORS or not tidy(text):
        return ""
    return text.replace("\n", ", ") if at in row.lists and "," not in text else text


def _record(cells: RowCells, headers: dict[int, str]) -> Record:
    row = cells.row
    name = tidy(_shown(row, cells.columns["term"][0]))
    attributes = tuple((text, value) for at, text in headers.items() if (value := _shown(row, at)))
    lacking = "no name" if not name else "" if attributes else "no cell beside its name"
    return Record(
        row.line,
        name,
        _shown(row, cells.columns["definition"][0]) if cells.one("definition") else "",
        id=without_point_zero(cells.one("id")),
        aliases=cells.items("aliases", commas=True),
        domains=row.headings,
        links=links_in(cells),
        skip=row.skip or cells.error_reason("term") or lacking,
        attributes=attributes,
    )


def links_in(cells: RowCells) -> tuple[Link, ...]:
    return tuple(Link(role, without_point_zero(target)) for role in RELATIONS for target in cells.items(role))
