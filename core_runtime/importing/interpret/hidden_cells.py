"""Takes out of a sheet what a person who opens it does not see, or sees struck out."""

from dataclasses import replace

from core_runtime.importing.interpret.columns import role_of
from core_runtime.importing.interpret.grids import find_header
from core_runtime.importing.interpret.held_back import held_back
from core_runtime.importing.parse.excel_file import Sheet
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import HeldBack, LeftOut, Options


def as_shown(sheet: Sheet, options: Options) -> Sheet:
    """A hidden column still selects rows, by their status or language."""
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
