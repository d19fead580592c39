"""Reads rows of questions and answers, or of titles and texts, as passages."""

import re
from collections.abc import Iterator
from itertools import count

from core_runtime.importing.interpret.columns import header_words, unkept_reasons
from core_runtime.importing.interpret.faq.columns import choose_faq_columns
from core_runtime.importing.interpret.faq.wordings import with_wordings_merged
from core_runtime.importing.parse.grid import (
    SKIPPED,
    Grid,
    RowCells,
    cells_left_out,
    language_reasons,
    whole_row,
    without_point_zero,
)
from core_runtime.importing.parse.links import with_addresses
from core_runtime.importing.parse.markup import plain_line, plain_text
from core_runtime.importing.records import LeftOut, Options, Reading, Remark, Section

_BETWEEN_WORDINGS = re.compile(r"\n| ?\| ?|(?<=\?) ?[;,] ?")
_NUMBERED_LIST = re.compile(r"<ol\b([^<>]*)>((?:(?!</?[ou]l\b).)*+)</ol>", re.IGNORECASE | re.DOTALL)


def read_faq(grid: Grid, options: Options) -> Reading:
    """A passage for each answer. With `--as documents`, one for each row."""
    columns = choose_faq_columns(grid, options)
    reasons = unkept_reasons(grid.names, columns, options)
    plural = [at for at in columns["question"] if "questions" in header_words(grid.names[at], options)]
    documents = options.kind == "documents"
    rows = [RowCells(row, columns) for row in grid.rows]
    sections, skipped = [], []
    left_out: list[LeftOut] = []
    for cells, foreign in zip(rows, language_reasons(rows, options), strict=True):
        section = _section(cells, [*plural, *columns["wordings"]])
        if reason := cells.row.skip or _skip_reason(cells, section, documents=documents) or foreign:
            skipped.append(Remark(section.line, section.title, reason))
            left_out.append(whole_row(cells.row, SKIPPED))
        else:
            sections.append(section)
            left_out += cells_left_out(cells.row, reasons, [*columns["question"], *columns["answer"]])
    renamed = {"question": "title", "answer": "text"} if documents else {}
    reading = Reading(
        [],
        {renamed.get(role, role): names for role, names in grid.headers(columns).items()},
        grid.unused(columns),
        kind="documents" if documents else "faq",
        sections=sections,
        skipped=skipped,
        left_out=left_out,
    )
    return reading if documents else with_wordings_merged(reading)


def _section(cells: RowCells, listing: list[int]) -> Section:
    title, *questions = list(filter(None, map(plain_line, _wordings(cells, listing)))) or [""]
    return Section(
        cells.row.line,
        title,
        plain_text(_NUMBERED_LIST.sub(_with_numbers, with_addresses(cells.written("answer"))), nested=True),
        headings=(*cells.row.headings, *cells.items("headings")),
        questions=tuple(questions),
        id=without_point_zero(cells.one("id")),
        source=cells.one("source"),
        url=cells.one("url"),
    )


def _with_numbers(html_list: re.Match[str]) -> str:
    """An `<ol>` as lines that start with their numbers, which an answer may refer to."""
    start = re.search(r"\bstart=\W?(\d{1,9})", html_list[1])
    numbers = count(int(start[1]) if start else 1)
    items = re.sub(r"(?i)</li>|</?p>", " ", html_list[2])
    return "<ol>" + re.sub(r"(?i)<li\b[^<>]*>", lambda _: f"<br/>{next(numbers)}. ", items) + "</ol>"


def _wordings(cells: RowCells, listing: list[int]) -> Iterator[str]:
    """Each question of a row. A cell holds several only if it was a list, or its column is one of `listing`."""
    for at in (*cells.columns["question"], *cells.columns["wordings"]):
        cell = with_addresses(cells.row.cell(at))
        if at in cells.row.lists:
            yield from cell.split("\n")
        elif at in listing:
            yield from (wording.strip().removeprefix("- ") for wording in _BETWEEN_WORDINGS.split(cell))
        else:
            yield cell


def _skip_reason(cells: RowCells, section: Section, *, documents: bool) -> str:
    if reason := cells.error_reason("question", "answer"):
        return reason
    if not section.title:
        return "no title" if documents else "no question"
    return "no text" if documents and not section.text else ""
