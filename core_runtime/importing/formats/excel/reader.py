"""Reads an xlsx workbook: every sheet that holds a glossary, in order."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from core_runtime.assistant.english.lexicon import closed
from core_runtime.errors import InputError
from core_runtime.importing.columns import header_key, role_of
from core_runtime.importing.formats.excel.sheets import Sheet, read_sheets
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.markup import tidy
from core_runtime.importing.records import Line, Options, Reading, Record, Remark
from core_runtime.importing.tables import UNCALCULATED, find_header, read_table

_METADATA_SHEETS = closed(
    "readme about cover instructions help legend notes changelog changes history versionhistory revisionhistory "
    "metadata contents lookups lists"
)
_SHEET_ROWS = 1 << 21


def read_workbook(path: Path, options: Options) -> Reading:
    sheets = [sheet for sheet in read_sheets(path) if sheet.rows]
    if not sheets:
        raise InputError(
            f"{path}:1: the workbook is empty. Add a header row, such as 'term, definition', and the terms."
        )
    records: list[Record] = []
    warnings: list[Remark] = []
    readings = []
    for at, (sheet, reason) in enumerate(zip(sheets, _exclusion_reasons(sheets, options), strict=True)):
        part = f"sheet '{sheet.name}'" if len(sheets) > 1 else ""
        rows = [replace(row, line=Line(at * _SHEET_ROWS + row.line, row.line, part)) for row in sheet.rows]
        if reason:
            warnings.append(Remark(rows[0].line, sheet.name, f"the sheet was not read: {reason}"))
            continue
        readings.append(reading := read_table(rows, path, options, ragged=True))
        warnings += reading.warnings
        for ordinal, record in enumerate(reading.records, start=1):
            if part and not record.source and not record.url:
                name = path.name.encode(errors="replace").decode()
                record = replace(record, source=f"{name}, {part}, entry {record.id or ordinal}")
            records.append(record)
        skipped = {record.line for record in reading.records if record.skip}
        reason = "a formula has no saved result, and was read as empty. Open the workbook and save it again"
        warnings += [
            Remark(row.line, "", reason) for row in rows if UNCALCULATED in row.cells and row.line not in skipped
        ]
    roles = dict.fromkeys(role for reading in readings for role in reading.columns)
    return Reading(
        records,
        {role: ", ".join(dict.fromkeys(r.columns[role] for r in readings if role in r.columns)) for role in roles},
        tuple(dict.fromkeys(name for reading in readings for name in reading.unused_columns)),
        warnings=tuple(warnings),
    )


def _exclusion_reasons(sheets: list[Sheet], options: Options) -> list[str]:
    """For each sheet, why it is not read, or "". A rule that would exclude every remaining sheet is ignored."""
    reasons = [""] * len(sheets)
    for reason, fails in _exclusion_rules(sheets, options):
        if any(not failed and not earlier for failed, earlier in zip(fails, reasons, strict=True)):
            reasons = [earlier or (reason if failed else "") for failed, earlier in zip(fails, reasons, strict=True)]
    return reasons


def _exclusion_rules(sheets: list[Sheet], options: Options) -> Iterator[tuple[str, list[bool]]]:
    """Each reason to exclude a sheet, in order of priority, with whether it applies to each sheet."""
    headers = [sheet.rows[find_header(sheet.rows, options)[0]].cells for sheet in sheets]
    roles = [{role_of(tidy(cell), options) for cell in header} for header in headers]
    names = [sheet.name.strip().lower() for sheet in sheets]
    wanted = language_code(options.language)
    yield "it is hidden", [sheet.hidden for sheet in sheets]
    yield (
        "it has no column for the term or the definition",
        [found.isdisjoint(("term", "definition")) for found in roles],
    )
    yield "it has no column for the term or the definition", [not found >= {"term", "definition"} for found in roles]
    yield "its name says that it is about the workbook", [header_key(name) in _METADATA_SHEETS for name in names]
    if any(is_language(name) and language_code(name) == wanted for name in names):
        yield "it is in another language", [is_language(name) and language_code(name) != wanted for name in names]
