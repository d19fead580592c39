"""Reads an xlsx workbook: every sheet that holds its glossary, FAQ or table, in order."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import counted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.columns import header, role_of
from core_runtime.importing.interpret.faq.wordings import with_wordings_merged
from core_runtime.importing.interpret.grid_kinds import has_glossary_columns, kind_of, table_hint
from core_runtime.importing.interpret.grids import find_header, grid_of, read_table
from core_runtime.importing.interpret.held_back import held_back, held_whole
from core_runtime.importing.interpret.table import name_column
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.parse.excel_file import Sheet, parse
from core_runtime.importing.parse.grid import Grid, whole_row
from core_runtime.importing.parse.markup import header_key, tidy
from core_runtime.importing.records import Damage, HeldBack, LeftOut, Options, Reading, SourceKind, line_in, safe_name

_METADATA_SHEETS = closed(
    "readme about cover instructions help legend notes changelog changes history versionhistory revisionhistory "
    "metadata contents lookups lists"
)
_KINDS: tuple[SourceKind, ...] = ("glossary", "faq", "table")


def read(path: Path, options: Options) -> Reading:
    sheets = _sheets(path, options)
    kind = options.kind or _kind_of(sheets, path, options)
    if kind != "glossary":
        sheets = _sheets(path, replace(options, kind=kind), iso_dates=False)
    reasons = [""] * len(sheets)
    for reason, fails in _exclusion_rules(sheets, path, kind, options):
        excluded = [earlier or (reason if failed else "") for failed, earlier in zip(fails, reasons, strict=True)]
        # A rule that would exclude every remaining sheet is ignored.
        reasons = reasons if all(excluded) else excluded
    whole, are_several = Reading(kind=kind), reasons.count("") > 1
    columns: dict[str, dict[str, None]] = {}
    for at, (sheet, reason) in enumerate(zip(sheets, reasons, strict=True)):
        part = f"sheet '{sheet.name}'" if len(sheets) > 1 else ""
        headings = (sheet.name.strip(),) if kind != "glossary" and sheet.name.strip() and are_several else ()
        rows = [replace(row, line=line_in(at, part, row.line), headings=headings) for row in sheet.rows]
        _note_held_cells(whole, [replace(one, line=line_in(at, part, one.line)) for one in sheet.left_out])
        if reason:
            whole.warn(rows[0].line, sheet.name, type(reason)(f"the sheet was not read: {reason}"))
            whole.left_out += (whole_row(row, "a sheet that was not read") for row in rows)
            continue
        reading = read_table(rows, path, replace(options, kind=kind), ragged=True)
        _add_sheet(whole, reading, part and f"{safe_name(path.name)}, {part}")
        for role, names in reading.columns.items():
            columns.setdefault(role, {})[names] = None
    whole.columns = {role: ", ".join(names) for role, names in columns.items()}
    whole.advice = table_hint(whole.unused_columns, options) if kind == "glossary" else ""
    return with_wordings_merged(whole) if kind == "faq" and are_several else whole


def _sheets(path: Path, options: Options, *, iso_dates: bool = True) -> list[Sheet]:
    filled = [sheet for sheet in parse(path, iso_dates) if sheet.rows]
    if not filled:
        raise InputError(
            f"{path}:1: the workbook is empty. Add a header row, such as 'term, definition', and the terms."
        )
    sheets = [_as_shown(sheet, options) for sheet in filled]
    if all(sheet.hidden for sheet in sheets):
        raise held_whole(path, "every cell is hidden or struck out")
    return sheets


def _note_held_cells(whole: Reading, cells: list[LeftOut]) -> None:
    """The cells that were taken out of a sheet get a line of the report for each reason."""
    whole.left_out += cells
    for reason, count in Counter(one.reason for one in cells).items():
        first = next(one for one in cells if one.reason == reason)
        whole.warn(first.line, first.text, HeldBack(f"{reason}. Left out: {counted(count, 'cell')}"))


def _add_sheet(whole: Reading, sheet: Reading, name: str) -> None:
    """If the workbook has several sheets, this one's `name` is the source of each row that gives none."""
    for ordinal, record in enumerate(sheet.records, start=1):
        is_sourced = record.source or record.url or not name
        whole.records.append(record if is_sourced else replace(record, source=f"{name}, entry {record.id or ordinal}"))
    whole.sections += (replace(section, source=section.source or name) for section in sheet.sections)
    whole.unused_columns = tuple(dict.fromkeys((*whole.unused_columns, *sheet.unused_columns)))
    whole.warnings += sheet.warnings
    whole.merged += sheet.merged
    whole.skipped += sheet.skipped
    whole.left_out += sheet.left_out


def _kind_of(sheets: list[Sheet], path: Path, options: Options) -> SourceKind:
    """A glossary if one of the main sheets is one, and otherwise an FAQ or else a table."""
    shown = [sheet for sheet in sheets if not sheet.hidden]
    main = [sheet for sheet in shown if header_key(sheet.name) not in _METADATA_SHEETS] or shown
    grids = [grid_of(sheet.rows, path, options, ragged=True) for sheet in main]
    guesses = [(grid, kind_of(grid, options)) for grid in grids if _has_flagged_columns(grid, options)]
    kinds = {kind for grid, kind in guesses if kind != "glossary" or has_glossary_columns(grid, options)}
    return next((kind for kind in _KINDS if kind in kinds), "glossary")


def _has_flagged_columns(grid: Grid, options: Options) -> bool:
    return {header_key(flag) for flag in (options.term, options.definition) if flag} <= set(map(header_key, grid.names))


def _fits(grid: Grid, kind: SourceKind, options: Options) -> bool:
    """Whether a sheet can be read as an FAQ, as documents or as a table."""
    if not _has_flagged_columns(grid, options) or sum(map(bool, grid.names)) < 2 or not grid.rows:
        return False
    if kind == "table":
        return kind_of(grid, options) == kind if options.kind is None else name_column(grid, options) is not None
    roles = {header(name, options).faq_role for name in grid.names}
    titled = kind == "documents" and "term" in roles
    return titled or roles >= {"question", "answer"} or kind_of(grid, options) == kind


def _exclusion_rules(
    sheets: list[Sheet], path: Path, kind: SourceKind, options: Options
) -> Iterator[tuple[str, list[bool]]]:
    """Each reason to exclude a sheet, in order of priority, with whether it applies to each sheet."""
    grids = [grid_of(sheet.rows, path, options, ragged=True) for sheet in sheets]
    roles = [{role_of(name, options) for name in grid.names} for grid in grids]
    names = [sheet.name.strip().lower() for sheet in sheets]
    wanted = language_code(options.language)
    yield HeldBack("it is hidden"), [sheet.hidden for sheet in sheets]
    if kind == "glossary":
        lacking = Damage("it has no column for the term or the definition")
        yield lacking, [found.isdisjoint(("term", "definition")) for found in roles]
        yield lacking, [not found >= {"term", "definition"} for found in roles]
    else:
        yield Damage(f"its columns are not those of --as {kind}"), [not _fits(grid, kind, options) for grid in grids]
    yield "its name says that it is about the workbook", [header_key(name) in _METADATA_SHEETS for name in names]
    if any(is_language(name) and language_code(name) == wanted for name in names):
        yield "it is in another language", [is_language(name) and language_code(name) != wanted for name in names]


def _as_shown(sheet: Sheet, options: Options) -> Sheet:
    """The sheet without what a person does not see, or sees struck out. A hidden column still selects rows."""
    if options.include_drafts:
        return replace(sheet, hidden=False)
    header = sheet.rows[find_header(sheet.rows, options)[0]]
    names = {at: tidy(name) for at, name in enumerate(header.cells) if at in sheet.hidden_columns}
    columns = sheet.hidden_columns - {at for at, name in names.items() if role_of(name, options) == "language"}
    rows, left_out = [], list(sheet.left_out)
    for row in sheet.rows:
        filled = {at for at, cell in enumerate(row.cells) if cell.strip()}
        gone = sheet.held_cells.get(row.line, {}) | dict.fromkeys(filled & columns, HeldBack("a hidden column"))
        marks = ((name, row.cell(at)) for at, name in names.items())
        skip = HeldBack("a hidden row") if row.line in sheet.hidden_rows else ""
        skip = skip or held_back(marks, options, of_a_thing=options.kind == "table")
        left_out += (LeftOut(row.line, row.cells[at], gone[at]) for at in sorted(filled & gone.keys()))
        if kept := filled - gone.keys():
            cells = tuple("" if at in gone else row.cells[at] for at in range(max(kept) + 1))
            rows.append(replace(row, cells=cells, skip=skip))
    return replace(sheet, rows=rows, left_out=left_out) if rows else replace(sheet, hidden=True)
