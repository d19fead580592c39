"""Decides which characters of a PDF's page a reader sees as its text, and which signs they are."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from statistics import median
from typing import Any

import numpy as np
from pdfminer.encodingdb import EncodingDB
from pdfplumber.page import Page
from pdfplumber.utils.geometry import obj_to_bbox
from pypdfium2 import raw

from core_runtime.importing.parse.document import HIDDEN, STRUCK
from core_runtime.importing.records import grouped
from core_runtime.text.symbol_fonts import UNKNOWN, as_drawn, signs_of

PdfShape = dict[str, Any]
"""A character, line or picture as pdfplumber gives it. A character that is `unread` has the reason."""
WATERMARK, OVERPRINT = "a watermark", "printed twice"
_MOST_PIXELS = 4_000_000
_LEAST_CONTRAST, _PALE = 6, 150  # Of 255.
# What office programs mean by these codes, whichever font stands in for Symbol or Wingdings.
_PRIVATE = dict(zip("\uf0b7\uf0a7\uf0d8\uf076\uf0fb\uf0fc\uf0fd\uf0fe", "•▪➢❖✗✓☒☑", strict=True))
_WHITE = (1, (1,), (1, 1, 1), (0, 0, 0, 0))
# The library reads a symbol font that names no encoding as if it were Latin.
_CODES = {letter: chr(code) for code, letter in EncodingDB.std2unicode.items()}


def within(shape: PdfShape, box: Sequence[float]) -> bool:
    across, down = (shape["x0"] + shape["x1"]) / 2, (shape["top"] + shape["bottom"]) / 2
    return bool(box[0] <= across < box[2] and box[1] <= down < box[3])


def name_signs(characters: Sequence[PdfShape]) -> None:
    """Give each character the sign that it draws, and keep what was `stored`."""
    for font, same in groupby(characters, key=lambda one: one["fontname"]):
        signs = signs_of(font)
        for one in same:
            text = one["stored"] = str(one["text"])
            one["upright"] &= not is_slanted(one)
            if text.startswith("(cid:"):
                one["text"] = UNKNOWN
            elif signs is not None:
                one["text"] = as_drawn(text if text in signs.values() else _CODES.get(text, text), signs)
            elif "ﬀ" <= text <= "ﬆ":
                one["text"] = one["stored"] = unicodedata.normalize("NFKC", text)
            elif "\ue000" <= text <= "\uf8ff":
                one["text"] = _PRIVATE.get(text, UNKNOWN)


def level_fonts(characters: Sequence[PdfShape]) -> None:
    """Set every font's boxes alike on the baseline. Each states its own depth below it, and some state none."""
    upright = (one for one in characters if one["upright"] and one["size"])
    for same in grouped((one["fontname"], one) for one in upright).values():
        shift = 0.2 - median((one["matrix"][5] - one["y0"]) / one["size"] for one in same)
        for one in same:
            one["top"] += shift * one["size"]
            one["bottom"] += shift * one["size"]


def mark_unread(page: Page, drawn: Any, strokes: Sequence[PdfShape]) -> None:
    """Mark the characters that are no part of the text. `drawn` is the page in PDFium, and `strokes` may strike out."""
    if not (characters := page.chars):
        return
    picture, usual = _Picture(page, drawn), median(one["size"] for one in characters)
    unseen = False
    # Text without ink stands for the letters of a picture, as after OCR, and never for other text.
    inked = (one for one in characters if not one["inkless"] and one["text"].strip(UNKNOWN) and one["size"] < 2 * usual)
    taken = set().union(*map(_squares, inked)) if any(one["inkless"] for one in characters) else set()
    for word in _words(characters):
        is_idle = word[0]["inkless"] and (not (page.images or page.curves) or any(taken & _squares(c) for c in word))
        unseen = is_idle or picture.hides(word, follows_hidden=unseen)
        reason = HIDDEN if unseen else WATERMARK if _is_watermark(word, usual, picture, characters) else ""
        for one in word:
            one["unread"] = reason
    seen = [one for one in characters if not one["unread"]]
    _mark_struck(seen, strokes)
    _mark_overprinted(seen)


def with_underscores(characters: Sequence[PdfShape], strokes: Sequence[PdfShape]) -> Iterator[PdfShape]:
    """TeX draws an underscore as a short rule on the baseline, in a gap between two characters."""
    rules = grouped((round(one["top"]), one) for one in strokes if one["height"] < 1 and 2 < one["width"] < 12)
    for last, one in pairwise(characters):
        yield last
        if rules and one["x0"] - last["x1"] > 2 and abs(one["bottom"] - last["bottom"]) < 1:
            base = round(last["bottom"] - 0.2 * last["size"])
            for rule in (rule for level in (base - 1, base, base + 1) for rule in rules.get(level, ())):
                if last["x1"] < rule["x0"] and rule["x1"] < one["x0"] < last["x1"] + 2 * last["size"]:
                    reach = 0.12 * last["size"]
                    yield last | {"text": "_", "x0": rule["x0"] - reach, "x1": rule["x1"] + reach}
    yield from characters[-1:]


def _squares(one: PdfShape) -> set[tuple[int, int]]:
    """The squares of a fine grid that the middle of a character touches."""
    left, top = round(one["x0"] / 2), round((one["top"] + one["height"] / 4) / 2)
    width, height = (min(math.ceil(length / 2), 40) for length in (one["width"], one["height"] / 2))
    return set(product(range(left, left + width), range(top, top + height)))


def _mark_struck(characters: Sequence[PdfShape], strokes: Sequence[PdfShape]) -> None:
    rules = grouped((round(one["top"] + one["height"] / 2), one) for one in strokes if one["height"] < 2 < one["width"])
    for one in characters if rules else ():
        levels = range(round(one["top"] + 0.35 * one["height"]), round(one["top"] + 0.65 * one["height"]) + 1)
        middle = (one["x0"] + one["x1"]) / 2
        if any(rule["x0"] < middle < rule["x1"] for level in levels[:100] for rule in rules.get(level, ())):
            one["unread"] = STRUCK


def _mark_overprinted(characters: Sequence[PdfShape]) -> None:
    printed: dict[tuple[str, int], list[PdfShape]] = {}
    for one in characters:
        row, reach = round(one["top"] / 3), min(0.15 * one["size"], 0.45 * one["width"])
        earlier = (other for near in (row - 1, row, row + 1) for other in printed.get((one["text"], near), ())[-50:])
        if any(abs(other["x0"] - one["x0"]) < reach > abs(other["top"] - one["top"]) for other in earlier):
            one["unread"] = OVERPRINT
        printed.setdefault((one["text"], row), []).append(one)


def _words(characters: Sequence[PdfShape]) -> Iterator[list[PdfShape]]:
    """Each run of letters in one colour, and each other character by itself."""
    word = [characters[0]]
    for one in characters[1:]:
        last = word[-1]
        beside = abs(one["x0"] - last["x1"]) < max(1, one["size"] / 12) and one["top"] == last["top"]
        if beside and (last["text"] + one["text"]).isalpha() and all(one[k] == last[k] for k in ("colour", "inkless")):
            word.append(one)
        else:
            yield word
            word = [one]
    yield word


def is_slanted(one: PdfShape) -> bool:
    return bool(one["matrix"][1]) and 8 < math.degrees(math.atan2(one["matrix"][1], one["matrix"][0])) % 90 < 82


def _is_watermark(word: Sequence[PdfShape], usual: float, picture: "_Picture", characters: Sequence[PdfShape]) -> bool:
    """Slanted text that is large or faint, and very large text that is faint or lies across the rest."""
    first = word[0]
    if not (slanted := is_slanted(first)) and first["size"] < max(30, 2.5 * usual):
        return False
    faint = picture.under(word).min(initial=255) > _PALE
    if slanted:
        return bool(faint or first["size"] > 2 * usual or first["size"] > 30 or first["tag"] == "Artifact")
    # The first letter of a chapter may be as large, and a line may end under its arm.
    left, top, _, bottom = obj_to_bbox(first)
    core = (left, top + first["size"] / 4, word[-1]["x1"] if len(word) > 2 else left, bottom - first["size"] / 4)
    return bool(faint) or any(one["size"] < first["size"] / 2 and within(one, core) for one in characters)


class _Picture:
    """The page in greys. Large images are not unpacked, so text on one counts as seen."""

    def __init__(self, page: Page, drawn: Any) -> None:
        self._unknown = [obj_to_bbox(one) for one in page.images if math.prod(one["srcsize"]) > _MOST_PIXELS / 4]
        for image in list(drawn.get_objects([raw.FPDF_PAGEOBJ_IMAGE])) if self._unknown else ():
            raw.FPDFPageObj_SetIsActive(image, math.prod(image.get_px_size()) <= _MOST_PIXELS / 4)
        self._left, self._top = page.bbox[:2]
        self._crop = page.bbox if page.rotation else page.cropbox
        self._scale = min(1.5, math.sqrt(_MOST_PIXELS / (page.width * page.height or 1)))
        drawn.set_cropbox(*page.page_obj.mediabox)
        self._greys = drawn.render(scale=self._scale, grayscale=True, draw_annots=False).to_numpy().copy()

    def under(self, word: Sequence[PdfShape], *, whole: bool = False) -> Any:
        """The pixels of a word's middle, clear of its neighbours. A sign's ink may be at its top or its foot."""
        first, last = word[0], word[-1]
        height, shares = max(first["height"], first["width"]), (1, 0) if whole else (0.75, 0.2)
        xs = (first["x0"] + 0.2 * first["width"], last["x1"] - 0.2 * last["width"])
        left, right = (max(0, round((x - self._left) * self._scale)) for x in xs)
        upper, lower = (max(0, round((first["bottom"] - up * height - self._top) * self._scale)) for up in shares)
        return self._greys[upper : max(lower, upper + 2), left : max(right, left + 2)]

    def hides(self, word: Sequence[PdfShape], *, follows_hidden: bool) -> bool:
        """Whether a word leaves no mark: it has its ground's colour, or is clear, covered, clipped or off the page."""
        first = word[0]
        if not within(first, self._crop):
            return True
        if not first["text"].strip() or any(within(first, box) for box in self._unknown):
            return follows_hidden and not first["text"].strip()
        is_white = first["colour"] in _WHITE and re.match("Device[GRC]|ICC|Cal", first["ncs"])
        # Another script may have no font on this machine.
        if not (is_white or follows_hidden or (first["text"].isascii() and first["text"].isalnum())):
            return False
        is_sign = not first["text"].isalnum()
        if max(first["size"], first["width"]) < 1.5 or not (pixels := self.under(word, whole=is_sign)).size:
            return True
        # White text may lie under other text.
        on_white = is_white and ((is_sign and follows_hidden) or np.mean(self.under(word, whole=True) > 250) > 0.5)
        return bool(on_white or np.ptp(pixels) < _LEAST_CONTRAST)
