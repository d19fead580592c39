"""Sheets of prompts as people save them, and CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.workspace.text_files import read_export

_HEADER = re.compile(r"(?:^|([,;\t|]))[\s\"]*prompt[ \"]*(?:([,;\t|])|$)", re.IGNORECASE)
_BREAKS = ";\t\r\n"
_INNER_FORMULA = re.compile(rf"(?<=[{_BREAKS}])(?==|[-+@][^{_BREAKS}]{{0,255}}?[\w'][(|])")


def prompt_rows(path: Path, usual_header: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its filled cells by column. Rows above the header, which has `prompt`, are titles."""
    lines = read_export(path)[0].split("\n")
    at, found = next(((at, found) for at, line in enumerate(lines[:20]) if (found := _HEADER.search(line))), (0, None))
    if not found:
        raise InputError(f"{path}:1: no header row has a 'prompt' column. Start with: {usual_header}")
    reader = csv.reader(
        io.StringIO("\n".join(lines[at:])), delimiter=found[1] or found[2] or ",", strict=True, skipinitialspace=True
    )
    line = at + 1
    try:
        names = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in next(reader)]
        line = at + reader.line_num + 1
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, dict(_named(names, cells, f"{path}:{line}"))
            line = at + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}:{line}: not valid CSV ({error}). Close the quotation, and double any quote in it."
        ) from None


def _named(names: Sequence[str], cells: Sequence[str], place: str) -> Iterator[tuple[str, str]]:
    for at, cell in enumerate(map(str.strip, cells)):
        if not cell:
            continue
        if at >= len(names) or not names[at] or names.count(names[at]) > 1:
            raise InputError(
                f"{place}: cell {at + 1} has no column of its own. Quote commas, and name each column once."
            )
        yield names[at], cell


def csv_line(row: Iterable[object]) -> str:
    """Where a spreadsheet splits at semicolons or tabs, it heeds only the quotes that open a line."""
    line = ",".join(map(_cell, row)) or '""'
    # What follows the last break has an odd number of quotes, and so is no formula.
    last = max(0, *map(line.rfind, _BREAKS))
    return _INNER_FORMULA.sub("'", line[:last]) + line[last:] + "\n"


def _cell(value: object) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    text = "" if value is None else str(value)
    if isinstance(value, str) and text.lstrip(" \n").startswith(("=", "+", "-", "@", "\t", "\r")):
        text = f"'{text}"
    return '"{}"'.format(text.replace('"', '""')) if re.search(f'[,"{_BREAKS}]', text) else text
