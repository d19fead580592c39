"""Reads HTML into blocks. Markdown and reStructuredText come this way too, with their own lines in `data-line`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from bs4.element import Comment, NavigableString, PageElement, Tag

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.interpret.glossary.old_html import parse_html
from core_runtime.importing.interpret.grids import read_source
from core_runtime.importing.parse.document import (
    SourceDocument,
    TextBlock,
    keywords_in,
    list_label,
    shown_address,
    table_text,
    tidy_lines,
)
from core_runtime.importing.parse.held_text import without_held_text
from core_runtime.importing.parse.markup import tidy

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = closed(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form "
    "header hgroup hr html legend li main nav ol p pre section summary table tbody td tfoot th thead tr ul"
) | set(HEADINGS)
_NOT_TEXT = {
    **dict.fromkeys(closed("script style template noscript"), "a script or style"),
    **dict.fromkeys(closed("svg canvas video audio iframe object"), "an image or embedded media"),
    **dict.fromkeys(closed("select textarea"), "a control"),
    **dict.fromkeys(closed("del s strike"), "struck out"),
    "nav": "navigation",
}
_FURNITURE = closed(
    "navigation banner contentinfo search doc-toc doc-backlink navbar navheader navfooter breadcrumb breadcrumbs "
    "sphinxsidebar toc footer site-footer site-header skip-link skipnav headerlink linenos"
)
_MOST_SPARE_COLUMNS = 10
_NOTE_REFERENCES = closed("doc-noteref footnote-ref footnote-reference footnote")


def read_html_file(path: Path) -> SourceDocument:
    text, encoding = read_source(path)
    text, held = without_held_text(text, markdown=False)
    document = SourceDocument(path, encoding=encoding, left_out=held)
    add_html(text, path, document)
    return document


def add_html(text: str, path: Path, document: SourceDocument) -> None:
    """Add the blocks of some HTML to the document, with what is left out of them."""
    page = parse_html(text, path)
    if canonical := page.select_one("link[rel=canonical][href]"):
        document.url = str(canonical["href"])
    document.keywords += keywords_in(str(one["content"]) for one in page.select("meta[name=keywords i][content]"))
    titles = [title.extract() for title in page.find_all("title") if not title.find_parent("svg")]
    notes = list(_taken_notes(page, document))
    mains = page.select("main, [role=main]")
    if len(mains) == 1:
        _keep_only(mains[0], document)
    writer = _BlockWriter(document)
    writer.element(page)
    writer.flush()
    document.blocks += [*writer.blocks, *notes]
    for title in titles:
        if document.title or any(block.rank == 1 for block in writer.blocks):
            document.leave_out(_line(title), title.get_text(), "the title of the browser's tab")
        else:
            document.title = tidy(title.get_text())


def _line(element: Tag) -> int:
    for one in (element, *element.parents):
        if (stated := str(one.get("data-line"))).isdecimal():
            return int(stated)
    return element.sourceline or 1


def _names(element: Tag) -> set[str]:
    return {name.lower() for key in ("role", "class") for name in element.get_attribute_list(key) if name}


def _all_text(node: PageElement) -> str:
    inner = node.descendants if isinstance(node, Tag) else [node]
    return " ".join(
        one if isinstance(one, str) else str(one.get("alt", "")) for one in inner if isinstance(one, str | Tag)
    )


def _number(element: Tag, key: str, default: int) -> int:
    stated = str(element.get(key)).strip()
    return int(stated) if re.fullmatch(r"-?\d{1,9}", stated) else default


def _keep_only(main: Tag, document: SourceDocument) -> None:
    """Leave out what is around the page's main content, apart from its title."""
    titled = main.find("h1")
    for inner in (main, *main.parents):
        for other in (*inner.previous_siblings, *inner.next_siblings):
            if isinstance(other, Tag):
                if not titled and (titled := other if other.name == "h1" else other.find("h1")):
                    main.insert(0, titled.extract())
                if other is not titled:
                    document.leave_out(_line(other), _all_text(other.extract()), "outside the page's main content")


def _taken_notes(page: Tag, document: SourceDocument) -> Iterator[TextBlock]:
    """Take the footnotes out of the page, and put `[^marker]` in place of each link to one."""
    targets = {f"#{element['id']}": element for element in page.find_all(id=True)}
    markers: dict[str, str] = {}
    for link in page.find_all("a", href=True):
        href = str(link["href"])
        note = targets.get(href)
        cites = _names(link) & _NOTE_REFERENCES or (link.parent and _names(link.parent) & {"footnote-ref"})
        if cites and note and note.name in ("li", "aside", "div", "p") and all(note is not up for up in link.parents):
            markers.setdefault(href, tidy(link.get_text()).strip("[]") or str(len(markers) + 1))
            link.replace_with(f"[^{markers[href]}]")
    for href, marker in markers.items():
        yield TextBlock("note", _line(targets[href]), _flat(targets[href].extract(), document), marker=marker)


def _flat(element: Tag, document: SourceDocument) -> str:
    """An element's content on one line."""
    writer = _BlockWriter(document)
    writer.children(element)
    writer.flush()
    return tidy(" ".join(f"{block.marker} {block.text}" for block in writer.blocks))


def _reason_to_leave_out(element: Tag) -> str:
    if element.name in _NOT_TEXT:
        return _NOT_TEXT[element.name]
    if element.name == "a" and element.get_text().strip() in ("¶", "#", "§", "🔗", "↑", "↩", "↩︎"):
        return "navigation"
    if element.name == "button" and not element.has_attr("aria-expanded") and not element.find_parent(HEADINGS):
        return "" if element.get_text().rstrip().endswith("?") else "a control"
    around = element.name in ("header", "footer") and not element.find_parent(
        ("article", "section", "main", "blockquote", "details")
    )
    named = element.name in ("div", "aside", "ul", "ol", "a", "td", "span", "form", "table") and (
        _names(element) & _FURNITURE or str(element.get("id")).lower() in ("footer", "navbar", "sidebar")
    )
    return "navigation, a banner or a footer" if (around or named) and not element.find(("h1", "main")) else ""


class _BlockWriter:
    """Gathers running text, and ends a block wherever a browser would."""

    def __init__(self, document: SourceDocument) -> None:
        self.blocks: list[TextBlock] = []
        self._document = document
        self._runs: list[tuple[str, bool]] = []
        self._line, self._depth, self._marker, self._bold = 1, 0, "", False

    def flush(self) -> None:
        text = tidy_lines("".join(words for words, _ in self._runs))
        plain = next((at for at, (words, bold) in enumerate(self._runs) if words.strip() and not bold), None)
        bold = tidy_lines("".join(words for words, _ in self._runs[:plain]))
        self._runs = []
        self._add("paragraph", text, bold=bold)

    def children(self, element: Tag) -> None:
        for child in element.children:
            if isinstance(child, Tag):
                self.element(child)
            elif isinstance(child, Comment):
                self._document.leave_out(_line(element), child, "a comment")
            elif type(child) is NavigableString:
                self._write(re.sub(r"\s+", " ", child))

    def element(self, element: Tag) -> None:
        name = element.name
        if reason := _reason_to_leave_out(element):
            self._document.leave_out(_line(element), _all_text(element), reason)
        elif name in BLOCK_TAGS or name == "button":
            self.flush()
            self._line = _line(element)
            self._block(element)
            self.flush()
        elif name == "br":
            self._write("\n")
        elif name == "img":
            self._document.leave_out(_line(element), str(element.get("alt", "")), "an image")
        elif name == "a":
            self._link(element)
        else:
            self._write("^" if name == "sup" and re.match(r"[-−+]?\d", element.get_text()) else "")
            before, self._bold = self._bold, self._bold or name in ("b", "strong")
            self.children(element)
            self._bold = before

    def _write(self, words: str) -> None:
        self._runs.append((words, self._bold))

    def _add(
        self, kind: Literal["heading", "paragraph", "table", "code", "label"], text: str, rank: int = 0, bold: str = ""
    ) -> None:
        if text.strip():
            self.blocks.append(TextBlock(kind, self._line, text, rank, self._depth, self._marker, bold))
            self._marker = ""

    def _link(self, link: Tag) -> None:
        self.children(link)
        if link.get_text().strip() and (address := shown_address(link.get_text(), str(link.get("href", "")).strip())):
            self._write(f" ({address})")

    def _block(self, element: Tag) -> None:
        name = element.name
        if name in HEADINGS:
            text = self._document.heading(self._line, _flat(element, self._document))
            self._add("heading", text, _number(element, "aria-level", int(name[1])))
        elif name in ("dt", "summary", "button"):
            # Sphinx puts the signature of a function in a <dt>.
            self._add("code" if "sig" in _names(element) else "label", _flat(element, self._document))
        elif name == "pre":
            for line_break in element.find_all("br"):
                line_break.replace_with("\n")
            self._add("code", element.get_text().strip("\n").rstrip())
        elif name in ("ul", "ol"):
            self._list(element)
        elif name == "table" and not element.find(("table", *HEADINGS[:3])) and len(element(("td", "th"), limit=2)) > 1:
            self._table(element)
        elif name in ("details", "dl"):
            self.blocks.append(TextBlock("start", self._line, group=name))
            self.children(element)
            self.flush()
            self.blocks.append(TextBlock("end", self._line, group=name))
        else:
            self.children(element)

    def _list(self, element: Tag) -> None:
        if self._marker:
            self.blocks.append(TextBlock("paragraph", self._line, depth=self._depth, marker=self._marker))
        step = -1 if element.has_attr("reversed") else 1
        number = _number(element, "start", 1 if step > 0 else len(element("li", recursive=False)))
        self._depth += 1
        for child in element.children:
            if isinstance(child, Tag):
                if child.name == "li":
                    self.flush()
                    number = _number(child, "value", number)
                    label = list_label(number, str(element.get("type", "1")))
                    self._marker = f"{label}." if element.name == "ol" else "-"
                    number += step
                self.element(child)
                self._marker = ""
            elif isinstance(child, Comment):
                self._document.leave_out(_line(element), child, "a comment")
            else:
                self._write(tidy(child.get_text()))
        self.flush()
        self._depth -= 1

    def _table(self, table: Tag) -> None:
        """A cell that spans several rows or columns stands in each, so that every row can be read by itself."""
        rows: list[dict[int, str]] = [{} for _ in table("tr")]
        # A span such as colspan="100" only means the whole row.
        columns = max((len(row(("td", "th"))) for row in table("tr")), default=0) + _MOST_SPARE_COLUMNS
        for at, row in enumerate(table("tr")):
            column = 0
            for cell in row.extract()(("td", "th")):
                while column in rows[at]:
                    column += 1
                text = _flat(cell.extract(), self._document)
                width = min(max(_number(cell, "colspan", 1), 1), columns)
                below = rows[at : at + max(_number(cell, "rowspan", 1), 1)]
                self._document.repeat(self._line, text, width * len(below) - 1)
                for spanned in below:
                    spanned |= dict.fromkeys(range(column, column + width), text)
            table.append(row)
        self._add("paragraph", _flat(table, self._document))
        self._add("table", table_text([row.get(at, "") for at in range(max(row, default=0) + 1)] for row in rows))
