"""Reads the sheets of an xlsx workbook as rows of text, as the spreadsheet shows them."""

import datetime
import re
import unicodedata
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.excel_formats import formatted, formatted_date
from core_runtime.importing.parse.grid import UNCALCULATED, SourceRow
from core_runtime.importing.parse.office_archive import check_archive
from core_runtime.importing.records import HeldBack, LeftOut
from core_runtime.workspace.text_files import read_bytes

_LAST_ROW, _LAST_COLUMN = 1_048_576, 16_384
_CELL_BYTES = 16
_STRUCK = HeldBack("struck out")
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    hidden: bool
    rows: list[SourceRow] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    held_cells: dict[int, dict[int, HeldBack]] = field(default_factory=dict)
    """By row and position, why a cell is not for readers."""
    left_out: list[LeftOut] = field(default_factory=list)


class _Budget:
    """Holds the cells to the size limit, which shared strings, merged ranges and distant cells can exceed."""

    def __init__(self, path: Path) -> None:
        self.path, self.left = path, limits.FILE_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            cause = f"its cells come to more than the limit of {limits.FILE_BYTES >> 20} MB per file"
            raise InputError(f"{self.path}: {cause}. Split it.")


def parse(path: Path, iso_dates: bool = True) -> list[Sheet]:
    """Each sheet. Without `iso_dates`, a date is written as its format shows it."""
    content = read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path}: an old .xls workbook, or one with a password. Save it as .xlsx with no password.")
    if not content.startswith(b"PK"):
        raise InputError(f"{path}: not an xlsx workbook. Save it as one, or if it is text, name it .csv.")
    budget = _Budget(path)
    try:
        with ZipFile(BytesIO(content)) as archive, warnings.catch_warnings():
            # These are about styles and extensions, which hold no text.
            warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
            check_archive(archive, path, ".xlsx")
            book: Any = openpyxl.load_workbook(
                BytesIO(content), read_only=True, data_only=True, keep_links=False, rich_text=True
            )
            return [_sheet(sheet, budget, iso_dates) for sheet in book.worksheets]
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path}: too large for this machine's memory. Save the glossary's sheet as CSV.") from None
    except Exception as error:  # openpyxl has no error of its own for a damaged part.
        cause = f"a damaged workbook ({type(error).__name__}: {str(error)[:100]})"
        raise InputError(f"{path}: {cause}. Open it and save it again as .xlsx.") from error


class _SheetParser(WorkSheetParser):
    """Only openpyxl's parser gives what is hidden or merged, and the runs of a text, without loading it all."""

    source: Any

    def __init__(self, source: Any) -> None:
        self._source, book = source, source.parent
        formats = book._date_formats, book._timedelta_formats
        super().__init__(source._get_source(), source._shared_strings, True, book.epoch, *formats, True)

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        if cell["value"] is None and element.get("t") != "str" and element.find(FORMULA_TAG) is not None:
            cell["value"] = UNCALCULATED
        return ReadOnlyCell(self._source, **cell)

    def rows(self, sheet: Sheet) -> Iterator[tuple[int, list[Any]]]:
        """Each row's cells. The rows and columns that are hidden are noted in `sheet`."""
        with self.source:
            for number, cells in self.parse():
                if _is_hidden(self.row_dimensions.pop(str(number), {}), "ht"):
                    sheet.hidden_rows.add(number)
                yield number, cells
        for column in self.column_dimensions.values():
            if _is_hidden(column, "width"):
                sheet.hidden_columns.update(range(int(column["min"]) - 1, min(int(column["max"]), _LAST_COLUMN)))


def _is_hidden(stated: dict[str, str], size: str) -> bool:
    return stated.get("hidden") in ("1", "true") or float(stated.get(size, 1)) == 0


def _unstruck(cell: Any, sheet: Sheet) -> Any:
    """A cell's value, without any words of it that are struck out. A cell that is struck out whole is noted."""
    value, styled = cell.value, cell.has_style
    struck = styled and cell.font.strike
    if isinstance(value, list):
        runs = [(str(run), struck if isinstance(run, str) else run.font.strike) for run in value]
        struck = all(gone for text, gone in runs if text.strip())
        value = "".join(text for text, gone in runs if struck or not gone)
        sheet.left_out.extend(LeftOut(cell.row, text, _STRUCK) for text, gone in runs if gone and not struck)
    if value not in (None, UNCALCULATED) and (struck or (styled and cell.number_format == ";;;")):
        sheet.held_cells.setdefault(cell.row, {})[cell.column - 1] = _STRUCK if struck else HeldBack("a hidden cell")
    return value


def _sheet(source: Any, budget: _Budget, iso_dates: bool) -> Sheet:
    sheet = Sheet(source.title, source.sheet_state != "visible")
    rows: dict[int, list[str]] = {}
    parser = _SheetParser(source)
    for number, cells in parser.rows(sheet):
        if number > _LAST_ROW:
            raise ValueError(f"a row past {_LAST_ROW:,}")
        texts = [""] * max((cell.column for cell in cells), default=0)
        for cell in cells:
            texts[cell.column - 1] = _shown(cell, _unstruck(cell, sheet), iso_dates)
        budget.spend(_CELL_BYTES * len(texts) + sum(map(len, texts)))
        while texts and not texts[-1].strip():
            texts.pop()
        if texts:
            rows[number] = texts
    numbers = sorted(rows)
    # A merged value is copied down its rows, but not across its columns, where it is usually a title.
    for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
        left, top, _, bottom = merged.bounds
        if left and top and bottom and len(rows.get(top, ())) >= left:
            for number in numbers[bisect_left(numbers, top + 1) : bisect_right(numbers, bottom)]:
                budget.spend(_CELL_BYTES * left + len(rows[top][left - 1]))
                rows[number] += [""] * (left - len(rows[number]))
                rows[number][left - 1] = rows[top][left - 1]
                if held := sheet.held_cells.get(top, {}).get(left - 1):
                    sheet.held_cells.setdefault(number, {})[left - 1] = held
    sheet.rows.extend(SourceRow(number, tuple(rows[number])) for number in numbers)
    return sheet


def _shown(cell: Any, value: Any, iso_dates: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return formatted(value, cell.number_format)
    if isinstance(value, datetime.datetime):
        shown = "" if iso_dates else formatted_date(value, cell.number_format)
        return shown or value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("seconds").removesuffix(":00")
    text = _ESCAPED.sub(lambda found: chr(int(found[1], 16)), str(value))
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
