"""Reads the text layer of a PDF into lines and ruled tables. A block's line is its page's number."""

import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.psexceptions import PSException
from pdfplumber.page import Page
from pdfplumber.utils.exceptions import MalformedPDFException, PdfminerException

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.document import Document, shown_address
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.pdf_layout import PrintedLine, laid_out
from core_runtime.importing.records import Remark
from core_runtime.workspace.text_files import read_bytes

_Shape = dict[str, Any]
_DAMAGE = (PdfminerException, MalformedPDFException, PSException, RecursionError, ValueError, TypeError, KeyError)
_OCR = "Run it through text recognition (OCR), check the result, and import that"
_STAMP_CHARACTERS = 100
_WIDE_GAP = 1.1  # As a multiple of the size of the type.
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|cmbx|sfbx", re.IGNORECASE)
_FIXED_WIDTH = re.compile(r"mono(?!type)|courier|consolas|menlo|cmtt|sftt|nimbusmon", re.IGNORECASE)


def parse(path: Path) -> Document:
    content = read_bytes(path)
    _check_unpacked_size(content, path)
    document = Document(path)
    lines: list[PrintedLine] = []
    try:
        with pdfplumber.open(BytesIO(content)) as pdf:
            for page in pdf.pages:
                lines += _page_lines(page, path, document)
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


def _page_lines(page: Page, path: Path, document: Document) -> Iterator[PrintedLine]:
    """The page's lines in the order in which they were drawn, which follows its columns."""
    number, characters = page.page_number, page.chars
    pictured = sum(image["width"] * image["height"] for image in page.images) / (page.width * page.height or 1)
    if len(characters) < _STAMP_CHARACTERS and pictured > (0.7 if characters else 0.5):
        raise InputError(f"{path}: page {number} is scanned: it is a picture with no text layer. {_OCR}.")
    if not characters and (page.images or page.curves):
        document.warnings.append(Remark(number, "", f"page {number} has only pictures, which were not read"))
    if unknown := [one for one in characters if one["text"].startswith("(cid:")]:
        if 2 * len(unknown) > len(characters):
            raise InputError(f"{path}: the fonts of page {number} do not say which letters they draw. {_OCR}.")
        document.warnings.append(Remark(number, "", f"page {number} has signs that its fonts do not name, shown as �"))
        for character in unknown:
            character["text"] = "\N{REPLACEMENT CHARACTER}"
    for character in characters:
        if "ﬀ" <= character["text"] <= "ﬆ":
            character["text"] = unicodedata.normalize("NFKC", character["text"])
    characters = _unstruck(characters, page, document)
    _mark_links(characters, page.hyperlinks)
    tables = [table for table in page.find_tables() if len(table.cells) > 2 and len(table.columns) > 1]
    dots = [
        one for one in (*page.curves, *page.rects) if 2 < one["width"] < 8 and abs(one["width"] - one["height"]) < 1
    ]
    cells: dict[Any, list[_Shape]] = {}
    order: dict[Any, list[_Shape]] = {}
    for table, run in groupby(characters, key=lambda one: next((t for t in tables if _within(one, t.bbox)), None)):
        for character in (drawn := list(run)):
            cell = table and next((cell for cell in table.cells if _within(character, cell)), None)
            if cell:
                cells.setdefault(cell, []).append(character)
                order.setdefault(table, [])
            else:
                order.setdefault(id(drawn[0]), []).append(character)
    for key, run_of_text in order.items():
        if run_of_text:
            lines = list(_in_lines(run_of_text))
            for above, line, below in zip([[], *lines], lines, [*lines[1:], []], strict=False):
                yield _line(line, page, dots, _columns(above) | _columns(below))
        else:
            rows = tuple(_row(row, cells) for row in key.rows)
            left, top, right, bottom = key.bbox
            yield PrintedLine(number, float(page.height), left, right, top, bottom, rows=rows)


def _unstruck(characters: Sequence[_Shape], page: Page, document: Document) -> list[_Shape]:
    """The characters that no thin line crosses at half their height."""
    rules: dict[int, list[_Shape]] = {}
    for shape in (*page.lines, *page.rects):
        if shape["height"] < 2 < shape["width"]:
            rules.setdefault(round(shape["top"] + shape["height"] / 2), []).append(shape)

    def is_struck(one: _Shape) -> bool:
        levels = range(round(one["top"] + 0.35 * one["height"]), round(one["top"] + 0.65 * one["height"]) + 1)
        middle = (one["x0"] + one["x1"]) / 2
        return any(rule["x0"] < middle < rule["x1"] for level in levels[:100] for rule in rules.get(level, ()))

    kept: list[_Shape] = []
    for struck, run in groupby(characters, key=is_struck):
        if struck:
            document.leave_out(page.page_number, _text(list(run)), "struck out")
        else:
            kept += run
    return kept


def _row(row: Any, cells: dict[Any, list[_Shape]]) -> tuple[str, ...]:
    return tuple(" ".join(map(_text, _in_lines(cells.get(box, [])))) for box in row.cells)


def _within(character: _Shape, box: Sequence[float]) -> bool:
    across, down = (character["x0"] + character["x1"]) / 2, (character["top"] + character["bottom"]) / 2
    return bool(box[0] <= across < box[2] and box[1] <= down < box[3])


def _mark_links(characters: Sequence[_Shape], links: Sequence[_Shape]) -> None:
    """Note its address on the last character of each link whose words do not show it."""
    boxes = [((link["x0"], link["top"], link["x1"], link["bottom"]), link["uri"]) for link in links]
    shown = (character for character in characters if character["text"].strip())
    for target, run in groupby(shown, key=lambda one: next((uri for box, uri in boxes if _within(one, box)), "")):
        linked = list(run)
        if address := shown_address("".join(one["text"] for one in linked), target):
            linked[-1]["address"] = f" ({address})"


def _in_lines(characters: Sequence[_Shape]) -> Iterator[list[_Shape]]:
    lines: list[list[_Shape]] = []
    for character in characters:
        last = lines[-1][-1] if lines else character
        reach = 0.7 * max(last["size"], character["size"])
        if not lines or (character["upright"] and abs(character["bottom"] - last["bottom"]) > reach):
            lines.append([])
        lines[-1].append(character)
    return (line for line in lines if any(one["text"].strip() for one in line))


def _gap(last: _Shape, one: _Shape) -> float:
    return float((one["x0"] - last["x1"]) / (one["size"] or 1)) if one["upright"] else 0


def _columns(line: Sequence[_Shape]) -> frozenset[int]:
    """Where a line goes on after each wide gap."""
    return frozenset(round(one["x0"]) for last, one in pairwise(line) if _gap(last, one) > _WIDE_GAP)


def _text(characters: Sequence[_Shape], columns: frozenset[int] = frozenset()) -> str:
    """A gap is a space, and a wide one a tab. A raised number follows "^", so that it joins no other.

    A table's longest cell leaves a narrow gap, which is a tab too if it ends at one of the `columns`.
    """
    pieces = []
    for last, one in pairwise([*characters[:1], *characters]):
        gap = _gap(last, one)
        is_tab = gap > (_WIDE_GAP / 2 if round(one["x0"]) in columns else _WIDE_GAP)
        raised = one["text"].isdigit() and one["size"] < 0.9 * last["size"] and one["bottom"] < last["bottom"] - 2
        pieces.append("\t" if is_tab else " " if gap > 0.15 or gap < -3 else "^" * raised)
        pieces.append(one["text"] + one.get("address", ""))
    return "".join(pieces)


def _line(characters: Sequence[_Shape], page: Page, dots: Sequence[_Shape], columns: frozenset[int]) -> PrintedLine:
    shown = [character for character in characters if character["text"].strip()]
    first, text = shown[0], _text(characters, columns).rstrip()
    # Code is often set smaller than the sentence that it stands in.
    prose = [one for one in shown if not _is(_FIXED_WIDTH, one)]
    size = Counter(round(one["size"], 1) for one in prose or shown).most_common(1)[0][0]
    usual = next(one for one in prose or shown if round(one["size"], 1) == size)
    plain = next((at for at, one in enumerate(characters) if one["text"].strip() and not _is(_BOLD, one)), None)
    left = first["x0"]
    # A browser draws a bullet as a shape.
    if dot := next((d for d in dots if _within(d, (left - 2 * size, usual["top"], left, usual["bottom"]))), None):
        text, left = f"• {text}", dot["x0"]
    return PrintedLine(
        *(page.page_number, float(page.height), left, max(one["x1"] for one in shown), usual["top"], usual["bottom"]),
        text=text,
        size=size,
        first_word=(shown[-1]["x1"] - first["x0"]) * len(_text(characters).split()[0]) / len(characters),
        bold=tidy(_text(characters[:plain])),
        is_code=not prose,
    )


def _is(kind: re.Pattern[str], character: _Shape) -> bool:
    return bool(kind.search(str(character["fontname"])))
