"""Sheets of prompts as people save them, and CSV that a spreadsheet will not run."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.workspace.text_files import decode_export, read_bytes

_HEADER = re.compile(r"(?:^|([,;\t|]))[\s\"]*prompt[ \"]*(?:([,;\t|])|$)", re.IGNORECASE)


def prompt_rows(path: Path, usual_header: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its filled cells by column. Rows above the header, which has `prompt`, are titles."""
    lines = decode_export(read_bytes(path), path)[0].split("\n")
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
    """The writer quotes a carriage return only if its line end has one; unquoted, it would start another row."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(map(_as_text, row))
    return line.getvalue().removesuffix("\r\n") + "\n"


def _as_text(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    is_formula = isinstance(cell, str) and cell.lstrip(" \n").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{cell}" if is_formula else cell
