"""Makes the elements of a page into blocks: paragraphs, lists, tables, code and boxes."""

import re
from dataclasses import replace
from typing import Any, Literal

from bs4.element import Comment, NavigableString, PageElement, Tag

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.parse.document import (
    HIDDEN,
    IMAGE,
    Block,
    Document,
    RunKind,
    TextRun,
    boxed,
    flattened,
    list_label,
    on_the_line,
    shown_address,
    table_text,
    text_and_bold,
)
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.page_furniture import (
    HEADINGS,
    has_own_headings,
    holds_data,
    is_in_a_sentence,
    own_parts,
    reason_to_leave_out,
)
from core_runtime.importing.parse.page_widgets import names_of

BLOCK_TAGS = closed(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "
    "header hgroup hr html legend li main nav ol p pre section summary table tbody td tfoot th thead tr ul"
) | set(HEADINGS)
_LABELLED = {"part-tab", "part-label"}
_FRAMES = closed("aside blockquote details figure fieldset")
_MOST_SPARE_COLUMNS = 10


def line_of(element: Tag) -> int:
    one: Tag | None = element
    while one is not None and not str(one.attrs.get("data-line")).isdecimal():
        one = one.parent
    return (element.sourceline or 1) if one is None else int(str(one["data-line"]))


def all_text(node: PageElement) -> str:
    inner = node.descendants if isinstance(node, Tag) else [node]
    return " ".join(
        one if isinstance(one, str) else str(one.get("alt", "")) for one in inner if isinstance(one, str | Tag)
    )


def _number(element: Tag, key: str, default: int) -> int:
    stated = str(element.get(key)).strip()
    return int(stated) if re.fullmatch(r"-?\d{1,9}", stated) else default


def as_paragraph(element: Tag, document: Document) -> Block:
    """An element's content as one paragraph, on one line."""
    runs: list[TextRun] = []
    for block in flattened(BlockWriter(document).read(element)):
        opening = [TextRun("\n", kind="break")] * bool(runs) + [TextRun(f"{block.marker} ")]
        rows = "; ".join(", ".join(cell.text for cell in row if cell.text) for row in block.rows)
        runs += (*opening, *(block.runs or [TextRun(rows or block.text)]))
    return Block("paragraph", line_of(element), tidy("".join(run.text for run in runs)), runs=runs)


class BlockWriter:
    """Gathers running text, and ends a block wherever a browser would."""

    def __init__(self, document: Document) -> None:
        self._blocks: list[Block] = []
        self._document = document
        self._runs: list[TextRun] = []
        self._line, self._depth, self._marker, self._bold = 1, 0, "", False
        self._definitions = 0  # How many <dd> are open.

    def read(self, element: Tag) -> list[Block]:
        """The blocks within an element."""
        around, self._blocks = self._blocks, []
        self.children(element)
        self.flush()
        inner, self._blocks = self._blocks, around
        return inner

    def flush(self) -> None:
        runs, self._runs = on_the_line(self._runs), []
        if any(run.text.strip() for run in runs):
            text, bold = text_and_bold(runs)
            self._add("paragraph", text, bold=bold, runs=runs)

    def children(self, element: Tag) -> None:
        for child in element.children:
            if isinstance(child, Tag):
                self.element(child)
            elif isinstance(child, Comment):
                self._document.leave_out(line_of(element), child, "a comment")
            elif type(child) is NavigableString:
                self._write(str(child))

    def element(self, element: Tag) -> None:
        name = element.name
        if element.has_attr("data-moved"):
            return
        if reason := reason_to_leave_out(element):
            self._document.leave_out(line_of(element), all_text(element), reason)
        elif (
            name in BLOCK_TAGS
            or element.attrs.keys() & _LABELLED
            or (name == "button" and not is_in_a_sentence(element))
        ):
            self.flush()
            self._line = line_of(element)
            self._block(element)
            self.flush()
        elif name == "br":
            self._write("\n", "wrap" if element.has_attr("data-wrap") else "break")
        elif name == "img":
            self._document.leave_out(line_of(element), str(element.get("alt", "")), IMAGE)
        elif name == "a":
            self._link(element)
        else:
            start = len(self._runs)
            before, self._bold = self._bold, self._bold or name in ("b", "strong", "dfn")
            self.children(element)
            self._bold = before
            if name in ("sup", "sub"):
                kind: RunKind = "raised" if name == "sup" else "lowered"
                self._runs[start:] = (r._replace(kind=kind) if r.kind == "words" else r for r in self._runs[start:])

    def _write(self, words: str, kind: RunKind = "words") -> None:
        self._runs.append(TextRun(words, self._bold, kind))

    def _add(self, kind: Literal["heading", "paragraph", "table", "code", "label"], text: str, **parts: Any) -> None:
        if text.strip():
            parts.setdefault("in_definition", self._definitions > 0)
            self._blocks.append(Block(kind, self._line, text, depth=self._depth, marker=self._marker, **parts))
            self._marker = ""

    def _link(self, link: Tag) -> None:
        if link.has_attr("data-cites"):
            self._write(link.get_text(), "citation")
        else:
            self.children(link)
        if link.get_text().strip() and (address := shown_address(link.get_text(), str(link.get("href", "")).strip())):
            self._write(f" ({address})", "address")
            self._write(" " * link.get_text()[-1].isspace())

    def _block(self, element: Tag) -> None:
        name = element.name
        if element.attrs.keys() & _LABELLED:
            self._labelled(element)
        elif name in HEADINGS:
            flat, rank = as_paragraph(element, self._document), _number(element, "aria-level", int(name[1]))
            runs = [run for run in flat.runs if run.kind != "address"]
            self._add("heading", self._document.heading(self._line, flat.text), rank=rank, runs=runs)
        elif name in ("dt", "summary", "button"):
            # Sphinx and Texinfo put the signature of a function in a <dt>.
            is_code = "sig" in names_of(element) or (element.parent and "def" in names_of(element.parent))
            flat = as_paragraph(element, self._document)
            within = self._definitions > 0 and not is_code
            self._add("code" if is_code else "label", flat.text, runs=flat.runs, in_definition=within)
        elif name == "pre":
            for one in element.find_all():
                if one.name == "br":
                    one.replace_with("\n")
                elif one.name != "a" and (reason := reason_to_leave_out(one)):
                    self._document.leave_out(self._line, one.extract().get_text(), reason)
                elif one.name == "div" or (one.name == "code" and getattr(one.next_sibling, "name", "") == "code"):
                    one.append("" if one.get_text().endswith("\n") else "\n")
            self._add("code", element.get_text().strip("\n").rstrip())
        elif (name in _FRAMES or element.attrs.keys() & {"data-frame", "data-box"}) and has_own_headings(element):
            inner = self.read(element)
            labelled = len(inner) > 1 and (
                inner[0].kind == "label" or (element.has_attr("data-box") and not inner[0].rank)
            )
            self._blocks += boxed(inner[labelled:], inner[0].text if labelled else "")
        elif name in ("ul", "ol"):
            self._list(element)
        elif name == "table" and holds_data(element):
            self._table(element)
        elif group := name if name in ("details", "dl", "dd") else "box" * element.has_attr("data-box"):
            names = frozenset[str]().union(*map(names_of, (element, *element.parents) if name == "dl" else ()))
            self._definitions += name == "dd"
            line, children = self._line, self.read(element)
            self._definitions -= name == "dd"
            self._blocks.append(Block("group", line, depth=self._depth, group=group, names=names, children=children))
        else:
            self.children(element)

    def _labelled(self, element: Tag) -> None:
        """A box opens with its label. A tab is an item of a list too, which shows where it ends and is never split."""
        label, line = tidy(str(element.get("part-tab") or element.get("part-label") or "")), self._line
        if element.find(HEADINGS):
            inner = self.read(element)
            self._blocks += boxed(inner, label)
            return
        is_tab = bool(label and element.get("part-tab"))
        if is_tab:
            self._indent()
            self._marker, label = "-", label if label.endswith((":", "?", ".")) else f"{label}:"
        self._add("paragraph", label, runs=[TextRun(label)])
        inner = self.read(element)
        if label and inner and inner[0].kind == "paragraph" and not inner[0].marker and label.endswith(":"):
            runs = [TextRun(f"{label} "), *inner.pop(0).runs]
            self._blocks[-1] = replace(self._blocks[-1], line=line, text=text_and_bold(runs)[0], runs=runs)
        self._blocks += inner
        self._depth -= is_tab

    def _indent(self) -> None:
        if self._marker:
            self._blocks.append(Block("paragraph", self._line, depth=self._depth, marker=self._marker))
        self._depth += 1

    def _list(self, element: Tag) -> None:
        self._indent()
        step = -1 if element.has_attr("reversed") else 1
        number = _number(element, "start", 1 if step > 0 else len(element("li", recursive=False)))
        for child in element.children:
            if isinstance(child, Tag):
                if child.name == "li" and child.get("data-unseen") != HIDDEN:
                    self.flush()
                    number = _number(child, "value", number)
                    label = list_label(number, str(element.get("type", "1")))
                    self._marker = f"{label}." if element.name == "ol" else "-"
                    number += step
                self.element(child)
                self._marker = ""
            elif isinstance(child, Comment):
                self._document.leave_out(line_of(element), child, "a comment")
            else:
                self._write(child.get_text())
        self.flush()
        self._depth -= 1

    def _cell(self, cell: Tag) -> Block:
        if reason := cell.get("data-unseen"):
            self._document.leave_out(self._line, all_text(cell), str(reason))
            return Block("paragraph", self._line)
        flat = as_paragraph(cell, self._document)
        if not flat.text and (named := cell.find(None, {"data-unseen": HIDDEN})) and cell.find(("svg", "img", "i")):
            return replace(flat, text=tidy(named.get_text()))  # An icon's name, for those who cannot see it.
        if not flat.text and (icon := cell.find(("svg", "img"))):
            self._document.warn(
                line_of(icon), str(icon.get("src", "svg")), "is a picture with no name, alone in its cell"
            )
        return flat

    def _table(self, table: Tag) -> None:
        """A cell that spans several rows or columns stands in each, so that every row can be read by itself."""
        written = [(row, list(own_parts(row, ("td", "th")))) for row in own_parts(table, ("tr",))]
        rows: list[dict[int, Block]] = [{} for _ in written]
        # A span such as colspan="100" only means the whole row.
        columns = max((len(own) for _, own in written), default=0) + _MOST_SPARE_COLUMNS
        for at, (row, own) in enumerate(written):
            column, line = 0, line_of(row)
            row.extract()
            for cell in own:
                while column in rows[at]:
                    column += 1
                flat = replace(self._cell(cell.extract()), line=line)
                width = min(max(_number(cell, "colspan", 1), 1), columns)
                below = rows[at : at + max(_number(cell, "rowspan", 1), 1)]
                self._document.span(self._line, flat.text, width * len(below) - 1)
                for spanned in below:
                    spanned |= dict.fromkeys(range(column, column + width), flat)
            table.append(row)
        caption, empty = as_paragraph(table, self._document), Block("paragraph", self._line)
        self._add("paragraph", caption.text, runs=caption.runs)
        cells = [[row.get(at, empty) for at in range(max(row, default=0) + 1)] for row in rows]
        self._add("table", table_text([cell.text for cell in row] for row in cells), rows=cells)
