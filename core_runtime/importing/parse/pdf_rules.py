"""Finds the tables and frames that the rules of a PDF's page make."""

from collections.abc import Iterator, Sequence
from itertools import product

from pdfplumber.page import Page
from pdfplumber.table import edges_to_intersections, intersections_to_cells, merge_edges
from pdfplumber.utils.geometry import obj_to_edges

from core_runtime.importing.parse.pdf_ink import Shape, box_of, within

Box = tuple[float, float, float, float]
Grid = list[list[Box | None]]
"""The cell at each row and column. A merged cell stands at each place that it covers."""
_NEAR = 3


def grids_and_frames(page: Page) -> tuple[list[Grid], list[Box]]:
    """Shading makes no table, since it may cover only some rows, or each line of a cell. It does make a frame."""
    shapes = (*page.lines, *page.rects, *page.curves)
    ruled = [one for one in shapes if one["stroke"] or min(one["width"], one["height"]) < _NEAR]
    edges = [edge for one in ruled for edge in obj_to_edges(one) if edge["orientation"]]
    edges = merge_edges([one for one in edges if max(one["width"], one["height"]) > 1], _NEAR, _NEAR, _NEAR, _NEAR)
    grids = []
    for left, top, right, bottom, joined in _joined([one for one in edges if max(one["width"], one["height"]) > 6]):
        # A table may have no outer rules, or lose one at the end of a page.
        frame: Shape = {
            "x0": left,
            "x1": right,
            "top": top,
            "bottom": bottom,
            "width": right - left,
            "height": bottom - top,
        }
        frame |= {"object_type": "rect", "y0": 0, "y1": 0, "doctop": top}
        closed = merge_edges([*joined, *obj_to_edges(frame)], _NEAR, _NEAR, _NEAR, _NEAR)
        cells = intersections_to_cells(edges_to_intersections(closed, _NEAR, _NEAR))
        xs, ys = (sorted({cell[side] for cell in cells}) for side in (0, 1))
        if len(cells) > 2 and len(xs) > 1:
            at = {
                place: cell
                for cell in cells
                for place in product(
                    [x for x in xs if cell[0] <= x < cell[2]], [y for y in ys if cell[1] <= y < cell[3]]
                )
            }
            grids.append([[at.get((x, y)) for x in xs] for y in ys])
        else:
            shapes += (frame,)
    frames = [box_of(one) for one in shapes if one["width"] > 100 and 25 < one["height"] < page.height / 2]
    return grids, frames


def _joined(edges: Sequence[Shape]) -> Iterator[tuple[float, float, float, float, list[Shape]]]:
    """Each set of rules that cross or meet, after the box around it."""
    free = {side: [one for one in edges if one["orientation"] == side] for side in "hv"}
    while free["v"]:
        joined = [free["v"].pop()]
        for one in joined:
            side = "h" if one["orientation"] == "v" else "v"
            meeting = [_meet(one, other) for other in free[side]]
            joined += [other for other, meets in zip(free[side], meeting, strict=True) if meets]
            free[side] = [other for other, meets in zip(free[side], meeting, strict=True) if not meets]
        if len(joined) > 1:
            lefts, tops, rights, bottoms = zip(*map(box_of, joined), strict=True)
            yield min(lefts), min(tops), max(rights), max(bottoms), joined


def _meet(one: Shape, other: Shape) -> bool:
    across = max(one["x0"], other["x0"]) - min(one["x1"], other["x1"])
    return bool(max(across, max(one["top"], other["top"]) - min(one["bottom"], other["bottom"])) <= _NEAR)


def cell_of(character: Shape, grids: Sequence[Grid]) -> tuple[int, Box] | None:
    """The smallest cell that holds a character, after the number of its table."""
    found = [
        (at, cell)
        for at, grid in enumerate(grids)
        for row in grid
        if any(cell and cell[1] <= character["bottom"] and character["top"] < cell[3] for cell in row[:1]) or not row[0]
        for cell in row
        if cell and within(character, cell)
    ]
    return min(found, key=lambda pair: pair[1][3] - pair[1][1], default=None)
