"""The pieces of a workbook or a Word document, from their XML, and of a PDF, as PDFium extracts its text."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring, iterparse

from core_runtime.importing.audit.words import Piece
from core_runtime.text.symbol_fonts import as_drawn, signs_of

_BUILT_IN_FORMATS = {
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    **dict.fromkeys(("5", "6", "37", "38"), "#,##0"),
    **dict.fromkeys(("7", "8", "39", "40"), "#,##0.00"),
    **dict.fromkeys(map(str, (*range(14, 23), 45, 46, 47)), "ymd"),
}
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_LAST_DAY = 2_900_000
_WORD_TEXT = re.compile(r"word/(?:document\d*|footnotes|endnotes|diagrams/data\d*)\.xml")
_APART = ("vertAlign", "position", "strike", "dstrike", "vanish")


def workbook_pieces(path: Path) -> Iterator[Piece]:
    with ZipFile(path) as archive:
        book, styles = _tree(archive, "xl/workbook.xml"), _tree(archive, "xl/styles.xml")
        strings = list(map(_string, _tree(archive, "xl/sharedStrings.xml")))
        files = {one.get("Id"): one.get("Target", "") for one in _tree(archive, "xl/_rels/workbook.xml.rels")}
        codes = _BUILT_IN_FORMATS | {
            one.get("numFmtId", ""): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")
        }
        formats = {
            str(at): codes.get(one.get("numFmtId", ""), "") for at, one in enumerate(styles.iterfind("{*}cellXfs/*"))
        }
        from_1904 = any(one.get("date1904") in ("1", "true") for one in book)
        epoch = datetime(1904, 1, 1) if from_1904 else datetime(1899, 12, 30)
        for sheet in book.iterfind("{*}sheets/*"):
            target = files[next(value for key, value in sheet.items() if key.endswith("}id"))]
            part, number = f"sheet '{sheet.get('name')}'", 0
            yield Piece(1, sheet.get("name", ""), True, part)
            with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as content:
                for _, row in iterparse(content):
                    if row.tag.endswith("}row"):
                        number = int(row.get("r", number + 1))
                        for cell in row:
                            text, is_syntax = _cell(cell, strings, formats.get(cell.get("s", "0"), ""), epoch)
                            yield Piece(number, text, is_syntax, part)
                        row.clear()


def _tree(archive: ZipFile, name: str) -> Element:
    tree: Element = fromstring(archive.read(name)) if name in archive.namelist() else Element("absent")
    return tree


def _string(element: Element) -> str:
    """Words that are struck out go last, so that they interrupt no sentence."""
    runs = [(run.findtext("{*}t", ""), run.find("{*}rPr/{*}strike")) for run in (element, *element.iterfind("{*}r"))]
    struck = [strike is not None and strike.get("val") not in ("0", "false") for _, strike in runs]
    kept, gone = (
        "".join(text for (text, _), is_struck in zip(runs, struck, strict=True) if is_struck == wanted)
        for wanted in (False, True)
    )
    text = f"{kept} {gone}" if gone else kept
    return re.sub(r"_x00[01][0-9A-F]_", " ", text)


def _cell(cell: Element, strings: list[str], code: str, epoch: datetime) -> tuple[str, bool]:
    """What a cell shows, and whether that is only one of several ways to show it, as for a date."""
    kind, value = cell.get("t", "n"), cell.findtext("{*}v") or ""
    if kind == "inlineStr":
        return "".join(map(_string, cell)), False
    if kind == "s" and value:
        return strings[int(value)], False
    if kind == "b":
        return "true" if value == "1" else "false", False
    if kind != "n" or not value:
        return value, kind in ("e", "d")
    code = code.split(";")[0]
    digits, number = _LITERAL.sub("", code).lower().replace("general", ""), abs(Decimal(f"{float(value):.15g}"))
    if re.search("[ymdhs]", digits) and number < _LAST_DAY:
        day = epoch + timedelta(seconds=round(number * 86_400))
        unpadded = (day.month, day.day, day.hour, day.hour % 12 or 12, day.minute, day.second, int(number * 24))
        return f"{day:%Y %y %m %d %H %I %M %S %p %B %b %A %a} {unpadded}", True
    shown = f"{number:f}"
    if found := re.search(r"([#0,]*[#0])(?:\.(0*)(#*))?", digits):
        whole, fixed, spare = found.groups("")
        step = Decimal(1).scaleb(-len(fixed + spare))
        number = (number * 100 ** digits.count("%")).quantize(step, ROUND_HALF_UP, Context(prec=999))
        left, _, right = f"{number:{',' * (',' in whole)}f}".partition(".")
        shown = f"{left.zfill(whole.count('0'))}.{right.rstrip('0').ljust(len(fixed), '0')}".rstrip(".")
    before, *after = re.split(r'(?i:general)|[#0][#0,.]*(?=(?:[^"]*"[^"]*")*[^"]*$)', code, maxsplit=1)
    labels = ("".join(map("".join, _LITERAL.findall(side))) for side in (before, "".join(after)))
    return f" {shown} ".join(labels), False


def docx_pieces(path: Path) -> Iterator[Piece]:
    """The paragraphs of the body, the notes and the diagrams, numbered in that order."""
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if _WORD_TEXT.fullmatch(name)]
        trees = [_tree(archive, name) for name in sorted(names, key=lambda name: "document" not in name)]
        styles = {_attribute(one, "styleId"): one for one in _tree(archive, "word/styles.xml")}
    for tree in trees:
        # A text box is stored twice, for newer and for older programs.
        for copy in tree.findall(".//{*}Fallback"):
            copy.clear()

    @cache
    def inherited(style_id: str, depth: int = 0) -> dict[str, str]:
        if not style_id or style_id not in styles or depth > 20:
            return {}
        return inherited(_attribute(styles[style_id].find("{*}basedOn")), depth + 1) | _look(styles[style_id])

    paragraphs = (paragraph for tree in trees for paragraph in tree.iterfind(".//{*}p"))
    for number, paragraph in enumerate(paragraphs, start=1):
        yield from (Piece(number, text) for text in "".join(_runs(paragraph, inherited)).split("\0"))


def _attribute(element: Element | None, name: str = "val") -> str:
    return next((value for key, value in (() if element is None else element.items()) if key.endswith(f"}}{name}")), "")


def _look(owner: Element) -> dict[str, str]:
    named = ((one.tag.rpartition("}")[2], one) for part in owner if part.tag.endswith("}rPr") for one in part)
    return {name: _attribute(one, "ascii" if name == "rFonts" else "val") or "on" for name, one in named}


def _runs(paragraph: Element, inherited: Callable[[str], dict[str, str]]) -> Iterator[str]:
    """A word ends where text is raised, lowered, struck out or hidden, and where that stops. \\0 is a form field."""
    pending, look = list(reversed(paragraph)), dict[str, str]()
    outer = inherited(_attribute(paragraph.find("{*}pPr/{*}pStyle")))
    while pending:
        element = pending.pop()
        name = element.tag.rpartition("}")[2]
        if name == "r":
            own = _look(element)
            last, look = look, outer | inherited(own.get("rStyle", "")) | own
            yield " " * (last != look and any(_is_set(last.get(key)) != _is_set(look.get(key)) for key in _APART))
        if name == "t":
            yield as_drawn(element.text or "", signs_of(look.get("rFonts", "")))
        elif name == "sym":
            yield as_drawn(chr(int(_attribute(element, "char"), 16)), signs_of(_attribute(element, "font")))
        elif name == "instrText" and (field := re.match(r'\s*SYMBOL (\d{1,4}) .*?"(.+?)"', element.text or "")):
            yield as_drawn(chr(int(field[1])), signs_of(field[2]))
        elif name in ("br", "cr", "tab", "noBreakHyphen", "footnoteReference"):
            yield " "
        elif name == "ffData":
            yield "\0"
        elif name not in ("p", "del", "moveFrom"):
            pending += reversed(element)


def _is_set(value: str | None) -> bool:
    return value not in (None, "0", "false", "baseline")


def pdf_pieces(path: Path) -> Iterator[Piece]:
    """The lines of each page, numbered by their page."""
    import pypdfium2

    with pypdfium2.PdfDocument(path) as document:
        for number, page in enumerate(document, start=1):
            # PDFium puts \x02 for the hyphen of a word that is broken across lines.
            text = page.get_textpage().get_text_bounded(-1e6, -1e6, 1e6, 1e6).replace("\x02", "")
            yield from (Piece(number, line) for line in text.splitlines())
            page.close()
