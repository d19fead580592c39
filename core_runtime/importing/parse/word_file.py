"""Reads a Word document into blocks, with its tracked changes accepted. A block's line is its paragraph's number."""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import docx
from docx.exceptions import PythonDocxError
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.importing.parse.document import (
    Block,
    Document,
    TextRun,
    shown_address,
    table_text,
    text_and_bold,
    with_bold_headings,
)
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.office_archive import check_archive
from core_runtime.importing.parse.word_numbers import WordNumbers, setting
from core_runtime.workspace.text_files import read_bytes

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, ExpatError, SyntaxError),
    *(OpcError, PythonDocxError, KeyError, ValueError, AttributeError),
)
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNSHOWN_PARTS = {"comments": "a comment", "header": "a page header", "footer": "a page footer"}
_TYPED_MARKER = re.compile(r"(?:[•◦▪·*–-]|(\(?(?:\d{1,3}|[a-z])[.)]))\s+(?=\S)")
_MOST_COLUMNS = 100


def parse(path: Path) -> Document:
    content = read_bytes(path)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        cause = "has a password, or is in Word's old format"
        raise InputError(f"{path}: {cause}. Open it in Word and save it as .docx with no password.")
    try:
        with ZipFile(BytesIO(content)) as archive:
            check_archive(archive, path, ".docx")
        return _WordReader(docx.Document(BytesIO(content)), path).read()
    except _DAMAGE as error:
        cause = f"damaged, or not a Word document ({error})"
        raise InputError(f"{path}: {cause}. Open it in Word and save it again as .docx.") from error


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _all_text(element: Any) -> str:
    spaces, texts = ("p", *_CHARACTERS), ("t", "delText")
    return "".join(" " if _name(one) in spaces else (one.text or "") * (_name(one) in texts) for one in element.iter())


def _is_on(value: str | None) -> bool:
    return value not in (None, "0", "false", "off")


class _WordReader:
    def __init__(self, package: Any, path: Path) -> None:
        self._document = Document(path)
        self._body, self._links = package.element.body, package.part.rels
        self._styles = {style.get(qn("w:styleId")): style for style in package.styles.element.iter(qn("w:style"))}
        self._parts = [
            (kind, parse_xml(link.target_part.blob), link.target_part.rels)
            for link in self._links.values()
            if (kind := link.reltype.rpartition("/")[2]) in ("numbering", "footnotes", "endnotes", *_UNSHOWN_PARTS)
        ]
        self._numbers = WordNumbers(next((root for kind, root, _ in self._parts if kind == "numbering"), None))
        self._markers: dict[tuple[str, str], str] = {}
        self._boxes: list[Any] = []
        self._line = 0

    def read(self) -> Document:
        blocks = list(self._blocks(self._body))
        if not any(block.kind == "heading" for block in blocks):
            blocks = with_bold_headings(blocks)
        for is_code, run in groupby(blocks, key=lambda block: block.kind == "code"):
            group = list(run)
            code = Block("code", group[0].line, "\n".join(block.text for block in group))
            self._document.tree += [code] if is_code else group
        for kind, root, links in self._parts:
            if kind in _UNSHOWN_PARTS:
                for part in root if kind == "comments" else [root]:
                    self._document.leave_out(1, _all_text(part), _UNSHOWN_PARTS[kind])
            elif kind != "numbering":
                self._links = links
                for note in root:
                    if marker := self._markers.get((_name(note), note.get(qn("w:id")))):
                        self._document.tree.append(Block("note", self._line, self._flat(note), marker=marker))
                    else:
                        self._document.leave_out(self._line, _all_text(note), "a footnote that no text cites")
        return self._document

    def _flat(self, element: Any) -> str:
        return tidy(" ".join(f"{block.marker} {block.text}" for block in self._blocks(element)))

    def _blocks(self, parent: Any) -> Iterator[Block]:
        for element in parent:
            if _name(element) == "p":
                yield from self._paragraph(element)
                boxes, self._boxes = self._boxes, []
                yield from (block for box in boxes for block in self._blocks(box))
            elif _name(element) == "tbl":
                yield from self._table(element)
            elif _name(element) == "altChunk":
                raise ValueError("it holds a part in another format, which Word converts when it saves")
            elif setting(element, "w:sdtPr/w:docPartObj/w:docPartGallery") == "Table of Contents":
                self._document.leave_out(self._line + 1, _all_text(element), "navigation")
            else:
                yield from self._blocks(element)

    def _lineage(self, style_id: str | None) -> Iterator[Any]:
        """A style, and those that it is based on."""
        for _ in range(limits.NESTING):
            if (style := self._styles.get(style_id)) is None:
                return
            yield style
            style_id = setting(style, "w:basedOn")

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        self._line += 1
        styles = list(self._lineage(setting(paragraph, "w:pPr/w:pStyle")))
        names = [(setting(style, "w:name") or "").lower() for style in styles] or [""]

        def inherited(path: str) -> str | None:
            return next(filter(None, (setting(one, f"w:pPr/{path}") for one in (paragraph, *styles))), None)

        pieces = self._runs(paragraph, bold=any(_is_on(setting(style, "w:rPr/w:b")) for style in styles))
        runs = [TextRun(words, bold, "break" if "\n" in words else "words") for words, bold in pieces]
        text, bold = text_and_bold(runs)
        if not text and setting(paragraph, "w:pPr/w:rPr/w:del"):
            return
        level = int(inherited("w:numPr/w:ilvl") or 0)
        marker = self._numbers.next_marker(inherited("w:numPr/w:numId") or "", level)
        ranks = (int(name[-1]) for name in names if re.fullmatch(r"heading \d", name))
        outline = inherited("w:outlineLvl")
        rank = int(outline) + 1 if outline else next(ranks, 10)
        if re.search(r"code|preformatted", names[0]):
            yield Block("code", self._line, "".join(run.text for run in runs).rstrip())
        elif not text:
            return
        elif re.fullmatch(r"toc (?:\d|heading)", names[0]):
            self._document.leave_out(self._line, text, "navigation")
        elif names[0] == "title" and not self._document.title:
            self._document.title = tidy(text)
        elif rank < 10:
            yield Block("heading", self._line, self._document.heading(self._line, text), rank, marker=marker or "")
        else:
            if marker is None and (typed := _TYPED_MARKER.match(text)) and "\n" not in text:
                marker, text, bold = typed[1] or "-", text[typed.end() :], bold[typed.end() :]
            # Word's own styles for nested lists each count from level 0.
            nested = re.fullmatch(r"list (?:bullet|number) (\d)", names[0])
            depth = 0 if marker is None else max(level + 1, int(nested[1]) if nested else 1)
            yield Block("paragraph", self._line, text, depth=depth, marker=marker or "", bold=bold)

    def _runs(self, parent: Any, *, bold: bool) -> Iterator[tuple[str, bool]]:
        """Each piece of a paragraph's text, and whether it is bold."""
        for element in parent:
            name = _name(element)
            if name in ("del", "moveFrom"):
                self._document.leave_out(self._line, _all_text(element), "a tracked deletion")
            elif name == "t":
                yield element.text or "", bold
            elif name in _CHARACTERS:
                yield _CHARACTERS[name], bold
            elif name == "sym":
                self._document.leave_out(self._line, f"symbol {element.get(qn('w:char'))}", "a symbol font's sign")
                yield "\N{REPLACEMENT CHARACTER}", bold
            elif name in ("footnoteReference", "endnoteReference"):
                key = (name.removesuffix("Reference"), element.get(qn("w:id")))
                yield f"[^{self._markers.setdefault(key, str(len(self._markers) + 1))}]", bold
            elif name == "instrText" and (field := re.search(r'HYPERLINK\s+"([^"]+)"', element.text or "")):
                self._document.leave_out(self._line, shown_address("", field[1]), "the address in a link's field code")
            elif name == "docPr":
                self._document.leave_out(self._line, element.get("descr", ""), "an image")
            elif name == "txbxContent":
                self._boxes.append(element)
            elif name == "r":
                yield from self._run(element, bold=bold)
            elif name == "hyperlink" and (link := self._links.get(element.get(qn("r:id")))):
                runs = list(self._runs(element, bold=bold))
                yield from runs
                anchor = element.get(qn("w:anchor"))
                target = f"{link.target_ref}#{anchor}" if anchor else link.target_ref
                if address := shown_address("".join(words for words, _ in runs), target):
                    yield f" ({address})", bool(runs) and runs[-1][1]
            elif name == "oMath":
                self._document.leave_out(self._line, _all_text(element), "an equation")
                yield "[equation]", bold
            elif name not in ("pPr", "rPr", "Fallback"):
                yield from self._runs(element, bold=bold)

    def _run(self, run: Any, *, bold: bool) -> Iterator[tuple[str, bool]]:
        owners = (run, *self._lineage(setting(run, "w:rPr/w:rStyle")))
        if _is_on(setting(run, "w:rPr/w:vanish")):
            self._document.leave_out(self._line, _all_text(run), "hidden text")
        elif _is_on(setting(run, "w:rPr/w:strike")) or _is_on(setting(run, "w:rPr/w:dstrike")):
            self._document.leave_out(self._line, _all_text(run), "struck out")
        else:
            stated = next(filter(None, (setting(one, "w:rPr/w:b") for one in owners)), None)
            if setting(run, "w:rPr/w:vertAlign") == "superscript" and re.match(r"[-−+]?\d", _all_text(run)):
                yield "^", bold
            yield from self._runs(run, bold=_is_on(stated) if stated else bold)

    def _table(self, table: Any) -> Iterator[Block]:
        """A merged cell stands in each row and column that it spans. A table of one cell is only a frame."""
        line = self._line + 1
        grid = [list(_own(row, "tc")) for row in _own(table, "tr")]
        if sum(map(len, grid)) == 1:
            yield from self._blocks(table)
            return
        rows: list[list[str]] = []
        for cells in grid:
            row = [""] * min(int((cells and setting(cells[0].getparent(), "w:trPr/w:gridBefore")) or 0), _MOST_COLUMNS)
            for cell in cells:
                text = self._flat(cell)
                if not text and rows and setting(cell, "w:tcPr/w:vMerge") in ("true", "continue"):
                    text = "".join(rows[-1][len(row) : len(row) + 1])
                    self._document.repeat(line, text, 1)
                width = int(setting(cell, "w:tcPr/w:gridSpan") or 1)
                self._document.repeat(line, text, width - 1)
                row += [text] * width
            rows.append(row)
        yield Block("table", line, table_text(rows))


def _own(parent: Any, name: str) -> Iterator[Any]:
    """The outermost elements of a name, through any content controls."""
    for element in parent:
        yield from [element] if _name(element) == name else _own(element, name)
