"""Rows of cells under a header, from any format, and the cells of a row by role."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.languages import is_language, language_code
from core_runtime.importing.parse.cell_text import plain_line, plain_text
from core_runtime.importing.parse.held_text import without_held_text
from core_runtime.importing.parse.markup import Plain, tidy
from core_runtime.importing.records import Damage, LeftOut, Options, place

UNCALCULATED = "#UNCALCULATED!"
"""Stands for a formula that has no saved result."""
SPREADSHEET_ERRORS = closed("#NAME? #REF! #VALUE! #DIV/0! #N/A #ERROR! #NUM! #NULL! #SPILL!") | {UNCALCULATED}
SELECTING_ROLES = ("status", "deprecated", "superseded", "language")
"""The columns that decide whether a row is imported. Their own text is not kept."""

UNUSED = "a column or key that is not used"
FOREIGN = "in another language"
SKIPPED = "a row that was skipped"
REPEATED = "repeats what another row gives"
KEY = "the name of a key"
NO_HEADER = "a cell with no header"
NO_VALUE = "a placeholder or a spreadsheet error"
SELECTS = "a status or language, which only selects rows"

_PLACEHOLDERS = closed("- -- – — ? n/a #n/a null none nan tbd")
_LIST_MARK = re.compile(r"[;|\n]")
_LIST_COMMA = re.compile(r"(?:(?<!\d),|,(?!\d))(?![^()]{0,80}\))")
_MAY_BE_STRUCK = re.compile("~~|</(?:del|s|strike)>|line-through|display: ?none", re.IGNORECASE)
SAMPLE_ROWS = 1000
Columns = dict[str, list[int]]
"""The positions of the columns for each role."""


@dataclass(frozen=True, slots=True)
class SourceRow:
    """A row that is not blank, and the line on which it starts."""

    line: int
    cells: tuple[str, ...]
    lists: frozenset[int] = frozenset()
    """The positions of cells that were lists already, with an item on each line."""
    skip: str = ""
    """Why the row cannot be read, whatever its columns hold."""
    headings: tuple[str, ...] = ()
    """The names of the groups that the row stands in."""

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


@dataclass(frozen=True, slots=True)
class Grid:
    """The headers, which are on `line`, and the rows below them."""

    path: Path
    line: int
    names: Sequence[str]
    rows: Sequence[SourceRow]

    @property
    def place(self) -> str:
        return place(self.path, self.line)

    def sample(self, at: int) -> list[str]:
        """A column's first cells that are not empty, to judge what it holds."""
        return [text for row in self.rows[:SAMPLE_ROWS] if not row.skip and (text := tidy(row.cell(at)))]

    def headers(self, columns: Mapping[str, list[int]]) -> dict[str, str]:
        return {role: ", ".join(self.names[at] for at in positions) for role, positions in columns.items() if positions}

    def unused(self, columns: Mapping[str, list[int]]) -> tuple[str, ...]:
        used = {at for positions in columns.values() for at in positions}
        return tuple(name for at, name in enumerate(self.names) if name and at not in used)


@dataclass(frozen=True, slots=True)
class RowCells:
    """A row's cells by role."""

    row: SourceRow
    columns: Mapping[str, list[int]]

    def written(self, role: str) -> str:
        texts = list(filter(None, map(self.row.cell, self.columns.get(role, ()))))
        return texts[0] if len(texts) == 1 else "\n".join(texts)

    def one(self, role: str) -> str:
        text = tidy(self.written(role)) if role in self.columns else ""
        return "" if not text or is_blank(text) else text

    def items(self, role: str, *, commas: bool = False) -> tuple[str, ...]:
        """The items of a list. Commas divide one only where nothing else does."""
        items: list[str] = []
        for at in self.columns.get(role, ()):
            cell = self.row.cell(at)
            if at in self.row.lists:
                items += map(plain_line, cell.split("\n"))
                continue
            for line in plain_text(cell).split("\n"):
                divider = _LIST_COMMA if commas and not _LIST_MARK.search(line) else _LIST_MARK
                items += (item for item in map(str.strip, divider.split(line.removeprefix("- "))) if not is_blank(item))
        return tuple(filter(None, items))

    def error_reason(self, *roles: str) -> str:
        """Why the row is skipped if one of these roles has a formula's error in place of its text, or ""."""
        texts = [tidy(self.written(role)) for role in roles]
        if UNCALCULATED in texts:
            return Damage("holds a formula with no saved result. Open the workbook and save it again")
        broken = next((text for text in texts if text in SPREADSHEET_ERRORS), None)
        return Damage(f"holds the spreadsheet error {broken}. Correct the cell") if broken else ""


def is_blank(text: str) -> bool:
    return text.lower() in _PLACEHOLDERS or text in SPREADSHEET_ERRORS


def without_point_zero(name: str) -> str:
    """Data tools write the id 12 as 12.0 in a column that has gaps, as a column of parents does."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def language_reasons(rows: Sequence[RowCells], options: Options) -> list[str]:
    """For each row, why its language column excludes it, or "". It does so only if some row is in `--language`."""
    wanted = language_code(options.language)
    codes = [language_code(cells.one("language")) for cells in rows]
    multilingual = wanted in codes
    return [
        f"{FOREIGN} ({cells.one('language')})" if multilingual and is_language(code) and code != wanted else ""
        for cells, code in zip(rows, codes, strict=True)
    ]


def whole_row(row: SourceRow, reason: str) -> LeftOut:
    return LeftOut(row.line, "\n".join(cell for cell in row.cells if cell.strip() and cell != UNCALCULATED), reason)


def cells_left_out(row: SourceRow, reasons: Sequence[str], as_written: Collection[int]) -> Iterator[LeftOut]:
    """The cells that are not kept. `reasons` has one for each column, or "" for a column that is kept.

    In the columns of `as_written`, a placeholder such as "none" is kept as text.
    """
    for at, cell in enumerate(row.cells):
        if (text := cell.strip()) and text != UNCALCULATED:
            reason = reasons[at] if at < len(reasons) else NO_HEADER
            if reason or (at not in as_written and is_blank(text)):
                yield LeftOut(row.line, text, reason or NO_VALUE)


def without_struck_text(row: SourceRow) -> tuple[SourceRow, list[LeftOut]]:
    """A row without the words that its Markdown or HTML strikes out, and what was taken out."""
    if not any(_MAY_BE_STRUCK.search(cell) for cell in row.cells if not isinstance(cell, Plain)):
        return row, []
    cells, taken = zip(*map(without_held_text, row.cells), strict=True)
    return replace(row, cells=cells), [replace(one, line=row.line) for each in taken for one in each]
