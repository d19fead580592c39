"""Reads the text layer of a PDF into lines and ruled tables. A block's line is its page's number."""

import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pdfplumber
from pdfminer.layout import LTChar, LTItem, LTPage
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.psexceptions import PSException
from pdfplumber.page import Page, PDFPageAggregatorWithMarkedContent
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException
from pdfplumber.utils.geometry import merge_bboxes, obj_to_bbox
from pypdfium2 import PdfDocument, PdfiumError

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.document import HIDDEN, PICTURED_CELL, Document, shown_address
from core_runtime.importing.parse.pdf_forms import shown_annotations, strike_marks, with_values
from core_runtime.importing.parse.pdf_ink import (
    OVERPRINT,
    WATERMARK,
    PdfShape,
    is_slanted,
    level_fonts,
    mark_unread,
    name_signs,
    with_underscores,
    within,
)
from core_runtime.importing.parse.pdf_layout import laid_out
from core_runtime.importing.parse.pdf_lines import FIGURE, PrintedLine, in_lines, printed_lines, text_of, unwrapped
from core_runtime.importing.parse.pdf_rules import Box, RuledGrid, filled, grids_and_frames
from core_runtime.importing.records import Remark
from core_runtime.workspace.text_files import read_bytes

_DAMAGE = (
    *(PdfminerException, MalformedPDFException, PSException, PdfiumError),
    *(RecursionError, ValueError, TypeError, KeyError),
)
_OCR = "Run it through text recognition (OCR), check the result, and import that"
_STAMP_CHARACTERS = 100


class _Device(PDFPageAggregatorWithMarkedContent):
    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        graphicstate.inkless = textstate.render in (3, 7)
        super().render_string(textstate, seq, ncs, graphicstate)


class _Page(Page):
    @property
    def layout(self) -> LTPage:
        device = _Device(self.pdf.rsrcmgr, pageno=self.page_number)
        try:
            PDFPageInterpreter(self.pdf.rsrcmgr, device).process_page(self.page_obj)
        except Exception as error:  # Damage may raise anything.
            raise PdfminerException(error) from error
        return device.get_result()

    def process_object(self, obj: LTItem) -> PdfShape:
        """Only what is needed of a character. The library's own account of each takes a third of the time."""
        if not isinstance(obj, LTChar):
            return super().process_object(obj)
        left, foot, colour = self.mediabox[0], self.mediabox[1] + self.height, obj.graphicstate.ncolor
        return {
            **vars(obj),
            "x0": obj.x0 + left,
            "x1": obj.x1 + left,
            "top": foot - obj.y1,
            "bottom": foot - obj.y0,
            "object_type": "char",
            "text": obj.get_text(),
            "fontname": str(obj.fontname),
            "ncs": str(obj.ncs.name),
            "colour": colour,
            "inkless": vars(obj.graphicstate)["inkless"],
        }


def parse(path: Path) -> Document:
    content = read_bytes(path)
    _check_unpacked_size(content, path)
    document = Document(path)
    lines: list[PrintedLine] = []
    try:
        with pdfplumber.open(BytesIO(content)) as pdf, PdfDocument(content) as drawn:
            covers = []
            for number, stored in enumerate(pdf.pages, start=1):
                page = _Page(pdf, stored.page_obj, number)
                if _is_picture(page):
                    covers.append(number)
                    if 1 < number < len(pdf.pages) or len(covers) == len(pdf.pages):
                        cause = f"page {number} is scanned: it is a picture with no text layer"
                        raise InputError(f"{path}: {cause}. {_OCR}.")
                if number in covers or (not page.chars and (page.images or page.curves)):
                    document.warnings.append(Remark(number, "", f"page {number} is a picture, which was not read"))
                with closing(drawn[number - 1]) as drawn_page:
                    lines += _page_lines(page, _seen(page, drawn_page, document), document)
                _restate(page, document)
                page.close()
    except _DAMAGE as error:
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise InputError(f"{path}: is encrypted. Save a copy with no password, and import that.") from error
        raise InputError(f"{path}: damaged, or not a PDF ({error}). Export it again from its source.") from error
    if not lines:
        raise InputError(f"{path}: has no text layer, as if it were scanned. {_OCR}.")
    document.tree = laid_out(lines, document)
    return document


def _check_unpacked_size(content: bytes, path: Path) -> None:
    """pdfminer unpacks a stream whole, so measure each before it does. Images are never unpacked."""
    size = 0
    for start in re.finditer(rb"(?<!end)stream\r?\n(?=[\x08\x18\x28\x38\x48\x58\x68\x78])", content):
        if re.search(rb"/Subtype\s*/Image", content[max(start.start() - 400, 0) : start.start()].split(b"obj")[-1]):
            continue
        stream = zlib.decompressobj()
        for at in range(start.end(), len(content), 1 << 14):
            try:
                size += len(stream.decompress(content[at : at + (1 << 14)]))
            except zlib.error:
                break  # The stream is not deflated.
            if size > limits.FILE_BYTES:
                cause = f"unpacks to more than the limit of {limits.FILE_BYTES >> 20} MB per file"
                raise InputError(f"{path}: {cause}. Split it.")
            if stream.eof:
                break


def _is_picture(page: Page) -> bool:
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height or 1)
    return len(page.chars) < _STAMP_CHARACTERS and bool(pictured > (0.7 if page.chars else 0.5))


def _seen(page: Page, drawn: Any, document: Document) -> list[PdfShape]:
    """The characters that a reader takes for the page's text."""
    number, annotations = page.page_number, shown_annotations(page)
    if 2 * sum(one["text"].startswith("(cid:") for one in page.chars) > len(page.chars):
        raise InputError(f"{document.path}: the fonts of page {number} do not say which letters they draw. {_OCR}.")
    name_signs(page.chars)
    level_fonts(page.chars)
    mark_unread(page, drawn, [*page.lines, *page.rects, *strike_marks(annotations, page)])
    characters: list[PdfShape] = []
    for reason, run in groupby((one for one in page.chars if one["unread"] != OVERPRINT), key=itemgetter("unread")):
        part = list(run)
        if reason:
            document.leave_out(number, " ".join(map(text_of, in_lines(part))), reason)
            # It keeps its place in a line, which would else have a gap like that between two cells.
            level = characters[-1]["bottom"] if characters and reason != WATERMARK else 0
            part = [one | {"text": " " * (reason == HIDDEN)} for one in part if abs(one["bottom"] - level) < 3]
        characters += part
    if slanted := [one for one in characters if is_slanted(one)]:
        document.warn(number, text_of(slanted), "is set at a slant, so its place in the text is not certain")
    characters = list(with_underscores(characters, [*page.lines, *page.rects]))
    _mark_links(characters, [one for one in annotations if one["uri"]])
    return with_values(characters, annotations, page, document)


def _page_lines(page: Page, characters: Sequence[PdfShape], document: Document) -> Iterator[PrintedLine]:
    """The page's lines in the order in which they were drawn, which follows its columns."""
    grids, frames = grids_and_frames(page)
    dots = [
        one for one in (*page.curves, *page.rects) if 2 < one["width"] < 8 and abs(one["width"] - one["height"]) < 1
    ]
    cells = [filled(grid, characters) for grid in grids]
    # A table within another's cell is read as that cell's text.
    by_size = sorted(range(len(grids)), key=lambda at: sum(map(len, cells[at].values())))
    tables = {id(one): at for at in by_size for text in cells[at].values() for one in text}
    order: list[int | list[PdfShape]] = []  # Runs of text, and the numbers of tables.
    for table, run in groupby(characters, key=lambda one: tables.get(id(one))):
        order += [list(run)] if table is None else [] if table in order else [table]
    for one in order:
        if isinstance(one, list):
            for line in printed_lines(one, page, dots):
                middle = {"x0": line.left, "x1": line.right, "top": line.top, "bottom": line.bottom}
                yield replace(line, frame=next((frame for frame in frames if within(middle, frame)), ()))
        else:
            left, top, right, bottom = merge_bboxes(filter(None, chain(*grids[one])))
            rows = tuple(_rows(grids[one], cells[one], page, document))
            yield PrintedLine(page.page_number, float(page.height), left, right, top, bottom, rows=rows)


def _rows(
    grid: RuledGrid, cells: dict[Box | None, list[PdfShape]], page: Page, document: Document
) -> Iterator[tuple[str, ...]]:
    """A merged cell stands in each row and column that it spans."""
    spans = Counter(chain(*grid))
    lines = {cell: [text_of(line) for line in in_lines(cells.get(cell, []))] for cell in spans}
    for cell, times in spans.items():
        document.span(page.page_number, unwrapped(lines[cell]), times - 1)
    pictures = [one for one in (*page.images, *page.curves) if min(one["width"], one["height"]) > 4]
    for row in grid:
        texts = tuple(unwrapped(lines[cell]) for cell in row)
        for at, cell in enumerate(row):
            inside = (within(one, cell) and one["width"] < cell[2] - cell[0] for one in pictures if cell)
            if not texts[at] and any(inside):
                document.warn(page.page_number, " | ".join(texts[:at]), PICTURED_CELL)
        # Where only the columns are ruled, figures stand one under the other.
        if any(len(lines[cell]) > 1 and all(map(FIGURE.fullmatch, lines[cell])) for cell in row[1:]):
            if len({len(lines[cell]) for cell in row}) == 1:
                yield from zip(*(lines[cell] for cell in row), strict=True)
                continue
            if len(grid) < 4:
                document.warn(
                    page.page_number, " | ".join(texts), "may be several rows of a table, with no rules between"
                )
        yield texts


def _restate(page: Page, document: Document) -> None:
    """Note each word that the file stores as one, but that is read in parts or as other signs."""
    characters = (one for one in page.chars if one["unread"] != OVERPRINT)
    for is_word, same in groupby(characters, key=lambda one: one["text"].isalnum()):
        for word in in_lines(list(same)) if is_word else ():
            parts = [list(part) for _, part in groupby(word, key=lambda one: (one["unread"], one.get("kind")))]
            stored = "".join(one["stored"] for one in word)
            shown = " ".join("".join(one["text"] for one in part) for part in parts)
            if stored != shown or is_slanted(word[0]):
                document.restate(page.page_number, stored, shown)


def _mark_links(characters: Sequence[PdfShape], links: Sequence[PdfShape]) -> None:
    """Note its address on the last character of each link whose words do not show it."""
    boxes = [(obj_to_bbox(link), link["uri"]) for link in links]
    shown = (character for character in characters if character["text"].strip())
    for target, run in groupby(shown, key=lambda one: next((uri for box, uri in boxes if within(one, box)), "")):
        linked = list(run)
        if address := shown_address("".join(one["text"] for one in linked), target):
            linked[-1]["address"] = f" ({address})"
