"""Finds the tables and frames that the rules of a PDF's page make."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from pdfplumber.page import Page
from pdfplumber.table import edges_to_intersections, intersections_to_cells, merge_edges
from pdfplumber.utils.geometry import bbox_to_rect, obj_to_bbox, obj_to_edges, objects_to_bbox

from core_runtime.importing.parse.pdf_ink import PdfShape, within

Box = tuple[float, float, float, float]
RuledGrid = list[list[Box | None]]
"""The cell at each row and column. A merged cell stands at each place that it covers."""
_NEAR = 3


def grids_and_frames(page: Page) -> tuple[list[RuledGrid], list[Box]]:
    """Shading makes no table, since it may cover only some rows, or each line of a cell. It does make a frame."""
    shapes = (*page.lines, *page.rects, *page.curves)
    ruled = [one for one in shapes if one["stroke"] or min(one["width"], one["height"]) < _NEAR]
    edges = [edge for one in ruled for edge in obj_to_edges(one) if edge["orientation"]]
    edges = merge_edges([one for one in edges if max(one["width"], one["height"]) > 1], _NEAR, _NEAR, _NEAR, _NEAR)
    grids = []
    for joined in _joined([one for one in edges if max(one["width"], one["height"]) > 6]):
        # A table may have no outer rules, or lose one at the end of a page.
        left, top, right, bottom = box = objects_to_bbox(joined)
        frame: PdfShape = {**bbox_to_rect(box), "width": right - left, "height": bottom - top}
        frame |= {"object_type": "rect", "y0": 0, "y1": 0, "doctop": top}
        closed = merge_edges([*joined, *obj_to_edges(frame)], _NEAR, _NEAR, _NEAR, _NEAR)
        cells = intersections_to_cells(edges_to_intersections(closed, _NEAR, _NEAR))
        xs, ys = (sorted({cell[side] for cell in cells}) for side in (0, 1))
        if len(cells) > 2 and len(xs) > 1:
            at: dict[tuple[float, float], Box] = {}
            for cell in cells:
                across, down = [x for x in xs if cell[0] <= x < cell[2]], [y for y in ys if cell[1] <= y < cell[3]]
                at |= dict.fromkeys(product(across, down), cell)
            grids.append([[at.get((x, y)) for x in xs] for y in ys])
        else:
            shapes += (frame,)
    frames = [obj_to_bbox(one) for one in shapes if one["width"] > 100 and 25 < one["height"] < page.height / 2]
    return grids, frames


def _joined(edges: Sequence[PdfShape]) -> Iterator[list[PdfShape]]:
    """Each set of rules that cross or meet."""
    free = {side: [one for one in edges if one["orientation"] == side] for side in "hv"}
    while free["v"]:
        joined = [free["v"].pop()]
        for one in joined:
            side = "h" if one["orientation"] == "v" else "v"
            meeting = [_meet(one, other) for other in free[side]]
            joined += [other for other, meets in zip(free[side], meeting, strict=True) if meets]
            free[side] = [other for other, meets in zip(free[side], meeting, strict=True) if not meets]
        if len(joined) > 1:
            yield joined


def _meet(one: PdfShape, other: PdfShape) -> bool:
    across = max(one["x0"], other["x0"]) - min(one["x1"], other["x1"])
    return bool(max(across, max(one["top"], other["top"]) - min(one["bottom"], other["bottom"])) <= _NEAR)


def filled(grid: RuledGrid, characters: Sequence[PdfShape]) -> dict[Box | None, list[PdfShape]]:
    """The characters of each cell. There are none if a wide cell has text in columns, as under a ruled header."""
    xs, ys = (sorted({cell[side] for row in grid for cell in row if cell}) for side in (0, 1))
    cells: dict[Box | None, list[PdfShape]] = {}
    for one in characters:
        if (row := bisect(ys, (one["top"] + one["bottom"]) / 2)) and (at := bisect(xs, (one["x0"] + one["x1"]) / 2)):
            cell = grid[row - 1][at - 1]
            if cell and within(one, cell):
                cells.setdefault(cell, []).append(one)
    for text in cells.values():
        for last, one in pairwise(one for one in text if one["text"].strip()):
            if one["x0"] - last["x1"] > 1.5 * one["size"] and bisect(xs, last["x1"] - 1) < bisect(xs, one["x0"] + 1):
                return {}
    return cells
