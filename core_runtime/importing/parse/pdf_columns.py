"""Tells tables without rules, and columns of prose, by which pieces of text stand side by side."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from core_runtime.importing.parse.document import Document
from core_runtime.importing.parse.pdf_lines import FIGURE, SENTENCE_END, PrintedLine, joined

_Cell = list[PrintedLine]
_Row = list[_Cell]
_Span = tuple[float, float]
_MOST_LINES = 15  # In a cell. Anything longer is a column of the page.


def with_tables(lines: Sequence[PrintedLine], document: Document) -> Iterator[PrintedLine]:
    """The lines, with each table as one that has `rows`, and with columns of prose one after the other."""
    pieces = [piece for line in lines for piece in (line.pieces if _is_split(line) else [line])]
    whole = {id(line.pieces[0]): line for line in lines if _is_split(line)}
    for rows in _tables(_rows(pieces)):
        if not _is_table(rows):
            yield from _as_drawn(rows, whole)
            continue
        grid, is_sure = _grid(rows)
        columns = [[line for cell in column for line in cell] for column in zip(*grid, strict=True)]
        for line in (line for column in columns[1:] for line in column):
            document.restate(line.page, line.text, f"\n{line.text}")
        if all(len(cell) < 2 for row in rows[:-1] for cell in row[:-1]) and all(map(_is_prose, columns)):
            yield from (line for column in columns for line in column)
            continue
        texts = tuple(tuple(map(joined, row)) for row in _unwrapped(grid))
        first = rows[0][0][0]
        if not is_sure:
            document.warn(first.page, " | ".join(texts[0]), "starts a table whose cells cannot be told for certain")
        yield replace(first, text="", size=0, rows=texts, pieces=())


def _is_split(line: PrintedLine) -> bool:
    return len(line.pieces) > 1 and not line.is_code


def _is_table(rows: Sequence[_Row]) -> bool:
    """Justified text has wide gaps too, but they are small beside its words and do not line up."""
    full = [row for row in rows if len(row) > 1]
    starts = Counter(round(cell[0].left) for row in full for cell in row[1:])
    gaps = [(cell[0].left - _span(left)[1]) / (cell[0].size or 1) for row in full for left, cell in pairwise(row)]
    is_terse = all(len(cell[0].text.split()) < 5 for row in full for cell in row[1:])
    return len(full) > 1 and (is_terse or max(starts.values()) > 1 or max(gaps) > 2.5)


def _as_drawn(rows: Sequence[_Row], whole: dict[int, PrintedLine]) -> Iterator[PrintedLine]:
    pieces = iter([piece for row in rows for cell in row for piece in cell])
    for piece in pieces:
        yield (line := whole.get(id(piece), piece))
        for _ in line.pieces[1:] if line is not piece else ():
            next(pieces, None)


def _is_below(last: PrintedLine, line: PrintedLine) -> bool:
    """Whether it may be the next line of the same cell."""
    near = line.page == last.page and 0.5 * line.size < line.top - last.top < 2.6 * line.size
    return near and line.left < last.right and last.left < line.right and not (last.rows or line.rows)


def _is_beside(row: _Row, line: PrintedLine) -> bool:
    """Whether it may start the row's next cell. A cell may be centred on its neighbour's height."""
    first, last = row[0][0], row[-1][-1]
    if line.page != last.page or line.left < last.right:
        return False
    near = -_MOST_LINES * line.size < line.top - last.top < 0.7 * line.size and not (last.rows or line.rows)
    centred = line.top < (row[-1][0].top + last.top) / 2 + 1
    return near or (len(row) > 1 and (centred or first.top - 1 < line.top < first.bottom))


def _rows(pieces: Sequence[PrintedLine]) -> list[_Row]:
    """Cells are drawn one after the other. A line that has nothing beside it is a row of one cell."""
    rows: list[_Row] = []
    for line in pieces:
        row = rows[-1] if rows else []
        if row and _is_beside(row, line):
            row.append([line])
        elif len(row) > 1 and _is_below(row[-1][-1], line) and line.left >= _span(row[-2])[1]:
            row[-1].append(line)
        else:
            rows.append([[line]])
    # The first cell's earlier lines were drawn before anything stood beside them.
    whole: list[_Row] = []
    for row in rows:
        while len(row) > 1 and whole and len(whole[-1]) == 1 and _starts_cell(whole[-1][0][0], row):
            row[0] = whole.pop()[0] + row[0]
        whole.append(row)
    return whole


def _starts_cell(line: PrintedLine, row: _Row) -> bool:
    top, bottom = min(cell[0].top for cell in row[1:]), max(cell[-1].top for cell in row[1:])
    highest = min(top, top + bottom - row[0][-1].top)
    return _is_below(line, row[0][0]) and line.right <= row[1][0].left and line.top > highest - 2


def _span(cell: _Cell) -> _Span:
    return min(line.left for line in cell), max(line.right for line in cell)


def _overlaps(span: _Span, others: Sequence[_Span]) -> list[int]:
    return [at for at, other in enumerate(others) if span[0] < other[1] and other[0] < span[1]]


def _fits(row: _Row, rows: Sequence[_Row]) -> bool:
    """Whether a row has the columns of those above: no cell of one lies across two of the other."""
    above = max(rows[-20:], key=len)
    ours, theirs = list(map(_span, row)), list(map(_span, above))
    counts = [len(_overlaps(span, others)) for spans, others in ((ours, theirs), (theirs, ours)) for span in spans]
    last = max((cell[-1] for cell in rows[-1]), key=lambda line: line.top)
    first = min((cell[0] for cell in row), key=lambda line: line.top)
    near = 0 < first.top - last.top < 4 * first.size if first.page == last.page else len(row) > 1
    under = any(_overlaps(_span(cell), ours) for other in rows[-20:] for cell in other)
    return near and under and max(counts) < 2 and abs(first.size - last.size) < 0.25 * first.size and not first.rows


def _tables(rows: Sequence[_Row]) -> list[list[_Row]]:
    """The rows of each table, and every other row alone. A lone cell is in a table that goes on after it."""
    tables: list[list[_Row]] = []
    for row, following in pairwise([*rows, []]):
        table = tables[-1] if tables and _is_row(tables[-1][0]) else []
        if table and _fits(row, table) and (_is_row(row) or _is_lone_cell(row, table, following)):
            table.append(row)
        else:
            tables.append([row])
    return tables


def _is_row(row: _Row) -> bool:
    return len(row) > 1 and max(map(len, row)) <= _MOST_LINES


def _is_lone_cell(row: _Row, table: Sequence[_Row], following: _Row) -> bool:
    line, above = row[0][0], table[-1][0][-1]
    wraps = line.text[:1].islower() and line.top - max(cell[-1].top for cell in table[-1]) < 1.6 * line.size
    goes_on = _is_row(following) and _fits(following, [*table[-20:], row]) and line.size <= above.size
    return len(row) == 1 and (wraps or goes_on)


def _columns(rows: Sequence[_Row]) -> list[_Span]:
    columns: list[_Span] = []
    for left, right in sorted(_span(cell) for row in rows for cell in row):
        if columns and left < columns[-1][1]:
            columns[-1] = (columns[-1][0], max(right, columns[-1][1]))
        else:
            columns.append((left, right))
    return columns


def _grid(rows: Sequence[_Row]) -> tuple[list[_Row], bool]:
    """Each cell in its column, and whether that is certain. A centred header may be over none of its values."""
    # The first row names every column if it has as many cells as there are.
    headed = len(columns := _columns(rows[1:])) == len(rows[0]) and _are_in_turn(rows[0], columns)
    columns = columns if headed else _columns(rows)
    grid: list[_Row] = [[[] for _ in columns] for _ in rows]
    is_sure = True
    for number, (row, placed) in enumerate(zip(rows, grid, strict=True)):
        for at, cell in enumerate(row):
            column = at if headed and not number else next(iter(_overlaps(_span(cell), columns)), 0)
            # Figures one under the other may be two rows beside a merged cell.
            stacked = len(cell) > 1 and FIGURE.fullmatch(cell[0].text.strip()) and cell[1].text[:1].isdigit()
            is_sure &= not (placed[column] or stacked)
            placed[column] += cell
    return grid, is_sure and (all(grid[0][1:]) or all(any(column) for column in zip(*grid[1:], strict=True)))


def _are_in_turn(header: _Row, columns: Sequence[_Span]) -> bool:
    return all(_overlaps(_span(cell), columns) in ([], [at]) for at, cell in enumerate(header))


def _runs_on(last: PrintedLine, line: PrintedLine) -> bool:
    return line.text[:1].islower() and not SENTENCE_END.search(last.text) and line.top - last.top < 1.7 * line.size


def _is_prose(column: _Cell) -> bool:
    """Its lines are long, and sentences run on from one to the next."""
    running = sum(_runs_on(last, line) and len(last.text.split()) > 3 for last, line in pairwise(column))
    return 2 * running >= len(column) - 1 > 0 and any(re.search(r"[.?!](?: |$)", line.text) for line in column)


def _unwrapped(grid: Sequence[_Row]) -> list[_Row]:
    """A table may be drawn line by line. A line with blanks, whose cells all run on, is part of the row above."""
    rows: list[_Row] = []
    for row in grid:
        pairs = list(zip(rows[-1], row, strict=True)) if rows else []
        if pairs and not all(row) and all(above and _runs_on(above[-1], cell[0]) for above, cell in pairs if cell):
            rows[-1] = [above + cell for above, cell in pairs]
        else:
            rows.append(row)
    return rows
