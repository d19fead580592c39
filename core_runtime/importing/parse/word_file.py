"""Reads a Word document into blocks, with its tracked changes accepted. A block's line is its paragraph's number."""

import re
import zlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import groupby, islice
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

import docx
from docx.exceptions import PythonDocxError
from docx.opc.exceptions import OpcError
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from core_runtime.errors import InputError
from core_runtime.importing.parse.document import (
    PICTURED_CELL,
    Block,
    Document,
    TextRun,
    boxed,
    flattened,
    table_text,
    text_and_bold,
    with_bold_headings,
)
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.office_archive import check_archive
from core_runtime.importing.parse.word_numbers import WordNumbers
from core_runtime.importing.parse.word_runs import PROMPT, WordRuns, all_text
from core_runtime.importing.parse.word_styles import WordStyles, child, is_on, name_of, setting
from core_runtime.workspace.text_files import read_bytes

_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, RuntimeError, ExpatError, SyntaxError),
    *(OpcError, PythonDocxError, KeyError, ValueError, AttributeError),
)
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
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
            package = _transitional(archive) if _STRICT.search(archive.read("_rels/.rels")) else BytesIO(content)
        return _WordReader(docx.Document(package), path).read()
    except _DAMAGE as error:
        cause = f"damaged, or not a Word document ({error})"
        raise InputError(f"{path}: {cause}. Open it in Word and save it again as .docx.") from error


def _transitional(archive: ZipFile) -> BytesIO:
    """Strict Open XML has the same text under other namespaces."""
    with ZipFile(content := BytesIO(), "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", archive.read(name)))
    return content


class _WordReader:
    def __init__(self, package: Any, path: Path) -> None:
        self._document = Document(path)
        self._body, self._styles = package.element.body, WordStyles(package.styles.element, package.element)
        self._runs = WordRuns(self._document, self._styles, package.part.rels)
        self._parts = [
            (kind, parse_xml(link.target_part.blob), link.target_part.rels)
            for link in package.part.rels.values()
            if (kind := link.reltype.rpartition("/")[2]) in ("numbering", "footnotes", "endnotes", *_UNSHOWN_PARTS)
        ]
        self._numbers = WordNumbers(next((root for kind, root, _ in self._parts if kind == "numbering"), None))
        self._carried: list[TextRun] = []  # The text of paragraphs whose ends are not shown.
        self._line = 0

    def read(self) -> Document:
        blocks = list(self._blocks(self._body))
        self._document.tree = list(_finished(blocks, has_headings=any(block.rank for block in flattened(blocks))))
        for kind, root, links in self._parts:
            if kind in _UNSHOWN_PARTS:
                for part in root if kind == "comments" else [root]:
                    self._document.leave_out(1, all_text(part), _UNSHOWN_PARTS[kind])
            elif kind != "numbering":
                self._runs.links = links
                for note in root:
                    if marker := self._runs.notes.get((name_of(note), note.get(qn("w:id")))):
                        self._document.tree.append(Block("note", self._line, self._flat(note), marker=marker))
                    else:
                        self._document.leave_out(self._line, all_text(note), "a footnote that no text cites")
        return self._document

    def _flat(self, element: Any) -> str:
        return tidy(" ".join(f"{block.marker} {block.text}" for block in flattened(self._blocks(element))))

    def _blocks(self, parent: Any) -> Iterator[Block]:
        for is_framed, elements in groupby(parent, key=_is_framed):
            blocks = [block for element in elements for block in self._element(element)]
            yield from _box(blocks) if is_framed else blocks

    def _element(self, element: Any) -> Iterator[Block]:
        if name_of(element) == "p":
            yield from self._paragraph(element)
            boxes, self._runs.boxes = self._runs.boxes, []
            for box in boxes:
                yield from box if isinstance(box, list) else _box(list(self._blocks(box)))
        elif name_of(element) == "tbl":
            yield from self._table(element)
        elif name_of(element) == "altChunk":
            raise ValueError("it holds a part in another format, which Word converts when it saves")
        elif setting(element, "w:sdtPr/w:docPartObj/w:docPartGallery") == "Table of Contents":
            self._document.leave_out(self._line + 1, all_text(element), "navigation")
        elif is_on(setting(element, "w:sdtPr/w:showingPlcHdr")):
            self._document.leave_out(self._line + 1, all_text(element), PROMPT)
        elif name_of(element) != "Fallback":
            yield from self._blocks(element)

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        self._line += 1
        style_id = self._styles.of_paragraph(paragraph)
        styles = list(self._styles.lineage(style_id))
        names = [(setting(style, "w:name") or "").lower() for style in styles] or [""]

        def inherited(path: str) -> str | None:
            return next(filter(None, (setting(one, f"w:pPr/{path}") for one in (paragraph, *styles))), None)

        mark = self._styles.settings(child(paragraph, "w:pPr"), style_id)
        runs, self._carried = [*self._carried, *self._runs.read(paragraph, self._line)], []
        if self._has_no_end(paragraph, mark, runs):
            if any(name_of(one) == "p" for one in islice(paragraph.itersiblings(qn("w:p"), qn("w:tbl")), 1)):
                self._carried = runs
                return
            if not any(run.text.strip() for run in runs):
                return
        text, bold = text_and_bold(runs)
        list_id, stated = inherited("w:numPr/w:numId") or "", inherited("w:numPr/w:ilvl")
        level = int(stated) if stated else self._numbers.level_of(list_id, [one.get(qn("w:styleId")) for one in styles])
        marker = self._numbers.next_marker(list_id, level)
        if marker not in (None, "", "-") and not text and is_on(mark.get("vanish")):
            self._document.warn(
                self._line, marker or "", "is hidden, and programs differ in how they number what follows"
            )
        self._document.restate(self._line, "", marker or "")
        self._document.warn_of_signs(self._line, f"{marker or ''} {text}")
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

    def _has_no_end(self, paragraph: Any, mark: dict[str, str], runs: Sequence[TextRun]) -> bool:
        """Whether it runs on into the next paragraph: its mark is deleted or hidden, or it is a dropped capital."""
        # A heading that runs in with its paragraph is still a heading.
        is_hidden = is_on(mark.get("vanish")) and not is_on(mark.get("specVanish")) and any(run.text for run in runs)
        is_capital = child(paragraph, "w:pPr/w:framePr") is not None and not _is_framed(paragraph)
        return "del" in mark or "moveFrom" in mark or is_hidden or is_capital

    def _table(self, table: Any) -> Iterator[Block]:
        """A merged cell stands in each row and column that it spans. A table of one cell is only a frame."""
        line = self._line + 1
        grid = []
        for one in _own(table, "tr"):
            if setting(one, "w:trPr/w:del"):
                self._document.leave_out(line, all_text(one), "a tracked deletion")
            else:
                grid.append(list(_own(one, "tc")))
        if sum(map(len, grid)) == 1:
            yield from _box([block for cells in grid for cell in cells for block in self._blocks(cell)])
            return
        rows: list[list[str]] = []
        for cells in grid:
            row = [""] * min(int((cells and setting(cells[0].getparent(), "w:trPr/w:gridBefore")) or 0), _MOST_COLUMNS)
            for cell in cells:
                text = self._flat(cell)
                if not text and rows and setting(cell, "w:tcPr/w:vMerge") in ("true", "continue"):
                    text = "".join(rows[-1][len(row) : len(row) + 1])
                    self._document.span(line, text, 1)
                elif not text and row and setting(cell, "w:tcPr/w:hMerge") in ("true", "continue"):
                    self._document.span(line, text := row[-1], 1)
                elif not text and any(name_of(one) in ("blip", "imagedata") for one in cell.iter()):
                    self._document.warn(self._line, " | ".join(row), PICTURED_CELL)
                width = int(setting(cell, "w:tcPr/w:gridSpan") or 1)
                self._document.span(line, text, width - 1)
                row += [text] * width
            rows.append(row)
        yield Block("table", line, table_text(rows))


def _is_framed(element: Any) -> bool:
    frame = child(element, "w:pPr/w:framePr")
    return frame is not None and frame.get(qn("w:dropCap"), "none") == "none"


def _box(blocks: list[Block]) -> list[Block]:
    return [Block("group", blocks[0].line, group="aside", children=blocks)] if blocks else []


def _finished(blocks: Sequence[Block], *, has_headings: bool) -> Iterator[Block]:
    """Lines of code become one block, and each box ends its own headings."""
    for kind, same in groupby(blocks if has_headings else with_bold_headings(blocks), key=lambda block: block.kind):
        run = list(same)
        if kind == "code":
            yield Block("code", run[0].line, "\n".join(block.text for block in run))
        elif kind == "group":
            yield from (one for box in run for one in boxed(list(_finished(box.children, has_headings=has_headings))))
        else:
            yield from run


def _own(parent: Any, name: str) -> Iterator[Any]:
    """The outermost elements of a name, through any content controls."""
    for element in parent:
        yield from [element] if name_of(element) == name else _own(element, name)
