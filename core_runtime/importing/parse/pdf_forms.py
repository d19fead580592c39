"""Sets among a page's characters what a viewer shows in its form fields, and the check boxes that it draws."""

from collections.abc import Iterator, Sequence
from typing import Any

from pdfminer.pdftypes import resolve1, resolve_all
from pdfminer.psparser import PSLiteral
from pdfminer.utils import decode_text
from pdfplumber.page import Page
from pdfplumber.utils.geometry import obj_to_bbox

from core_runtime import limits
from core_runtime.importing.parse.document import CHECK_BOX, Document
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.pdf_ink import PdfShape, within
from core_runtime.text.symbol_fonts import UNKNOWN

_NOT_SHOWN, _PASSWORD, _PUSH_BUTTON = 0b100010, 1 << 13, 1 << 16


def shown_annotations(page: Page) -> list[PdfShape]:
    """Each with its `kind`."""
    shown = (one for one in page.annots if not one["data"].get("F", 0) & _NOT_SHOWN)
    return [one | {"kind": _text(one["data"].get("Subtype"))} for one in shown]


def strike_marks(annotations: Sequence[PdfShape], page: Page) -> Iterator[PdfShape]:
    """The lines that a reviewer drew through text."""
    for one in (one for one in annotations if one["kind"] == "StrikeOut"):
        points = one["data"].get("QuadPoints") or [one["x0"], one["y0"], one["x1"], one["y1"]] * 2
        for at in range(0, len(points) - 7, 8):
            xs, top = points[at : at + 8 : 2], page.height - sum(points[at + 1 : at + 8 : 2]) / 4
            yield {"x0": min(xs), "x1": max(xs), "width": max(xs) - min(xs), "top": top, "height": 0}


def with_values(
    characters: list[PdfShape], annotations: Sequence[PdfShape], page: Page, document: Document
) -> list[PdfShape]:
    """Each value goes beside the nearest text on its line, or else after the text above it."""
    fields = [(one, _value(one)) for one in annotations if one["kind"] in ("Widget", "FreeText")]
    boxes = [
        pair for pair in _drawn_boxes(characters, page) if not any(within(pair[0], obj_to_bbox(f)) for f, _ in fields)
    ]
    for field, value in sorted((pair for pair in (*fields, *boxes) if pair[1]), key=lambda pair: pair[0]["x0"]):
        document.restate(page.page_number, "", value)
        left, top, right, bottom = obj_to_bbox(field)
        characters = [one for one in characters if one["text"] not in "_.☐" or not within(one, obj_to_bbox(field))]
        beside = [at for at, one in enumerate(characters) if within(one, (0, top, page.bbox[2], min(bottom, top + 24)))]
        if before := [at for at in beside if characters[at]["x0"] < left]:
            at = max(before, key=lambda at: characters[at]["x0"]) + 1
            like = characters[at - 1]
            for word in "".join(one["stored"] for one in characters[max(at - 30, 0) : at]).split()[-1:]:
                document.restate(page.page_number, word, f"{word}\n")
        elif beside:
            like = characters[at := min(beside, key=lambda at: characters[at]["x0"])]
        else:
            above = [
                (one["top"], at + 1) for at, one in enumerate(characters) if one["top"] < top and one["x0"] < right
            ]
            at, size = max(above, default=(0, 0))[1], min(one["size"] for one in characters or [{"size": 10}])
            like = {"top": top, "bottom": top + size, "size": size, "upright": True}
        characters.insert(at, like | {"text": f" {value} ", "stored": "", "x0": left, "x1": right, "fontname": ""})
    return characters


def _text(value: Any) -> str:
    if isinstance(value, PSLiteral):
        value = value.name
    return decode_text(value) if isinstance(value, bytes) else value if isinstance(value, str) else UNKNOWN


def _value(annotation: PdfShape) -> str:
    field = annotation["data"]
    if annotation["kind"] == "FreeText":
        return tidy(_text(field.get("Contents", "")))
    state, owner = field.get("AS"), field
    for _ in range(limits.NESTING):
        owner = resolve1(owner.get("Parent")) or {}
        field = {key: resolve_all(owner[key]) for key in ("FT", "Ff", "V", "Opt") if key in owner} | field
    kind, flags, value = _text(field.get("FT")), field.get("Ff", 0), field.get("V", "")
    if kind == "Btn":
        return "" if flags & _PUSH_BUTTON else CHECK_BOX[_text(state or value) not in ("", "Off")]
    if kind == "Sig" or flags & _PASSWORD:
        return ""
    labels = {_text(one[0]): _text(one[-1]) for one in field.get("Opt", ()) if isinstance(one, list) and one}
    return tidy(", ".join(labels.get(one, one) for one in map(_text, value if isinstance(value, list) else [value])))


def _drawn_boxes(characters: Sequence[PdfShape], page: Page) -> Iterator[tuple[PdfShape, str]]:
    """A printed form's boxes are outlines of about a letter's size just before a word, with or without a mark."""
    small = [one for one in (*page.curves, *page.rects, *page.lines) if max(one["width"], one["height"]) < 16]
    squares = [one for one in small[:500] if one["width"] > 7 and abs(one["width"] - one["height"]) < 0.5]
    boxes: list[PdfShape] = []
    for one in squares:
        left, top, right, bottom = obj_to_bbox(one)
        near = [c for c in characters if within(c, (left, top, right + 15, bottom)) and c["text"].strip()]
        if near and min(c["x0"] for c in near) > right - 1 and not any(within(one, obj_to_bbox(box)) for box in boxes):
            boxes.append(one)
    marks = [[s for s in small if within(s, obj_to_bbox(box)) and s["width"] < 0.8 * box["width"]] for box in boxes]
    outlined = [any(s["stroke"] and within(s, obj_to_bbox(box)) for s in squares) for box in boxes]
    has_empty = any(is_outline and not inside for is_outline, inside in zip(outlined, marks, strict=True))
    for box, inside, is_outline in zip(boxes, marks, outlined, strict=True):
        if any(len(mark["pts"]) == 3 and not mark["fill"] for mark in inside) or (has_empty and (inside or is_outline)):
            yield box, CHECK_BOX[bool(inside)]
