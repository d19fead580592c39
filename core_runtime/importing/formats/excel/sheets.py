"""Reads the sheets of an xlsx workbook as rows of text, as the spreadsheet shows them."""

import datetime
import re
import unicodedata
import warnings
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.formats.excel.archive import SheetNotes, inspect_archive
from core_runtime.importing.formats.excel.date_formats import formatted_date
from core_runtime.importing.formats.excel.number_formats import formatted
from core_runtime.importing.grid import UNCALCULATED, SourceRow
from core_runtime.workspace.text_files import read_bytes

_LAST_ROW = 1_048_576
_CELL_BYTES = 16
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f]|005[Ff])_")


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    hidden: bool
    rows: list[SourceRow]


class _Budget:
    """Holds the cells to the size limit, which shared strings, merged ranges and distant cells can exceed."""

    def __init__(self, path: Path) -> None:
        self.path, self.left = path, limits.FILE_BYTES

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            cause = f"its cells come to more than the limit of {limits.FILE_BYTES >> 20} MB per file"
            raise InputError(f"{self.path}: {cause}. Split it.")


def read_sheets(path: Path, *, iso_dates: bool = True) -> list[Sheet]:
    """Each sheet. Without `iso_dates`, a date is written as its format shows it."""
    import openpyxl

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
            parts = inspect_archive(archive, path)
            book: Any = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True, keep_links=False)
            return [
                Sheet(
                    sheet.title,
                    sheet.sheet_state != "visible",
                    _rows(sheet, parts[sheet._worksheet_path], budget, iso_dates),
                )
                for sheet in book.worksheets
            ]
    except InputError:
        raise
    except MemoryError:
        raise InputError(f"{path}: too large for this machine's memory. Save the glossary's sheet as CSV.") from None
    except Exception as error:  # openpyxl has no error of its own for a damaged part.
        cause = f"a damaged workbook ({type(error).__name__}: {str(error)[:100]})"
        raise InputError(f"{path}: {cause}. Open it and save it again as .xlsx.") from error


def _rows(sheet: Any, part: SheetNotes, budget: _Budget, iso_dates: bool) -> list[SourceRow]:
    from openpyxl.utils.cell import range_boundaries

    # Some programs state the sheet's size wrongly.
    sheet.reset_dimensions()
    rows: dict[int, list[str]] = {}
    for number, cells in enumerate(sheet.iter_rows(), start=1):
        if number > _LAST_ROW:
            raise ValueError(f"a row past {_LAST_ROW:,}")
        texts = [_shown(cell, part, iso_dates) for cell in cells]
        budget.spend(_CELL_BYTES * len(texts) + sum(map(len, texts)))
        while texts and not texts[-1].strip():
            texts.pop()
        if texts:
            rows[number] = texts
    numbers = list(rows)
    # A merged value is copied down its rows, but not across its columns, where it is usually a title.
    for merged in part.merged:
        left, top, _, bottom = range_boundaries(merged)
        if left and top and bottom and len(rows.get(top, ())) >= left:
            for number in numbers[bisect_left(numbers, top + 1) : bisect_right(numbers, bottom)]:
                budget.spend(_CELL_BYTES * left + len(rows[top][left - 1]))
                rows[number] += [""] * (left - len(rows[number]))
                rows[number][left - 1] = rows[top][left - 1]
    return [SourceRow(number, tuple(texts)) for number, texts in rows.items()]


def _shown(cell: Any, part: SheetNotes, iso_dates: bool) -> str:
    value = cell.value
    if value is None:
        return UNCALCULATED if getattr(cell, "coordinate", "") in part.uncalculated else ""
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
