"""Reads HTML into blocks. Markdown and reStructuredText come this way too, with their own lines in `data-line`."""

import html
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, UnusualUsageWarning
from bs4.element import Tag
from bs4.exceptions import ParserRejectedMarkup

from core_runtime import limits
from core_runtime.assistant.english.lexicon import closed
from core_runtime.errors import InputError
from core_runtime.importing.formats import style_sheets
from core_runtime.importing.parse.document import Block, Document, flattened, keywords_in
from core_runtime.importing.parse.front_matter import open_page
from core_runtime.importing.parse.held_text import without_held_text
from core_runtime.importing.parse.html_blocks import BlockWriter, all_text, as_paragraph, line_of
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.parse.page_widgets import as_seen, names_of
from core_runtime.importing.parse.tree import too_deep
from core_runtime.workspace.text_files import read_bytes

_NOTE_REFERENCES = closed("doc-noteref footnote-ref footnote-reference footnote")
# HTML lets these end tags be left out: each element is ended by the start of these, within its list or table.
_ENDED_BY: dict[str, tuple[str, ...]] = {name: (name,) for name in ("li", "tr", "option")}
_ENDED_BY |= dict.fromkeys(("dt", "dd"), ("dt", "dd")) | dict.fromkeys(("td", "th"), ("td", "th", "tr"))
_ENDED_BY["p"] = ("p", "dl", "dt", "dd", "div", "li", "ul", "ol", "table")
_ENDING = {name for names in _ENDED_BY.values() for name in names}


class _Page(BeautifulSoup):
    """A page whose omitted end tags are supplied, and whose nesting is held to the limit as it is read."""

    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        super().__init__(text, "html.parser")

    def handle_starttag(self, name: str, *args: Any, **kwargs: Any) -> Tag | None:
        for element in self.tagStack[::-1] if name in _ENDING else ():
            if element.name in ("dl", "ul", "ol", "table"):
                break
            if name in _ENDED_BY.get(element.name, ()):
                self.handle_endtag(element.name)
        if len(self.tagStack) > limits.NESTING:
            raise too_deep(self._path, kwargs.get("sourceline") or 1)
        return super().handle_starttag(name, *args, **kwargs)


def parse(path: Path, folder: Path | None = None) -> Document:
    document, text, _ = open_page(path)
    for address, sheet in style_sheets(path, folder or path.parent):
        if sheet:
            document.sheets.setdefault(address, []).append(read_bytes(sheet).decode("utf-8-sig", "replace"))
        else:
            document.warn(1, address, "is a style sheet outside what was imported, so text that it hides may be served")
    text, document.left_out = without_held_text(text, "html")
    if "<ac:" in text:
        text = re.sub(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", lambda found: html.escape(found[1]), text)
    add_html(text, document)
    return document


def add_html(text: str, document: Document) -> None:
    """Give the document the blocks of some HTML, with what is left out of them."""
    try:
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            page = _Page(text, document.path)
    except ParserRejectedMarkup as error:
        cause = "cannot be read as HTML. Open it in a browser and save it again"
        raise InputError(f"{document.path}:1: {cause}.") from error
    elements = [one for one in page.descendants if isinstance(one, Tag)]
    for one in elements:
        if one.name == "link" and one.get("rel") == ["canonical"] and one.has_attr("href"):
            document.url = str(one["href"])
        elif one.name == "meta" and one.has_attr("content"):
            name, content = str(one.get("name") or one.get("property")), str(one["content"])
            document.marks.append((re.split("[:.]", name)[-1], content))
            document.keywords += keywords_in([content] * (name.lower() == "keywords"))
    titles = [one for one in elements if one.name == "title" and not one.find_parent("svg")]
    try:
        as_seen(elements, document)
    except RecursionError:
        raise too_deep(document.path, 1) from None
    for title in titles:
        title.extract()
    notes = list(_taken_notes(elements, document))
    mains = [one for one in elements if one.name == "main" or one.get("role") == "main"]
    if len(mains) == 1:
        _keep_only(mains[0], document)
    document.tree = [*BlockWriter(document).read(page), *notes]
    for title in titles:
        if document.title or any(block.rank == 1 for block in flattened(document.tree)):
            document.leave_out(line_of(title), title.get_text(), "the title of the browser's tab")
        else:
            document.title = tidy(title.get_text())


def _keep_only(main: Tag, document: Document) -> None:
    """Leave out what is around the page's main content, apart from its title."""
    titled = main.find("h1")
    for inner in (main, *main.parents):
        for other in (*inner.previous_siblings, *inner.next_siblings):
            if isinstance(other, Tag):
                if not titled and (titled := other if other.name == "h1" else other.find("h1")):
                    main.insert(0, titled.extract())
                if other is not titled:
                    document.leave_out(line_of(other), all_text(other.extract()), "outside the page's main content")


def _taken_notes(elements: list[Tag], document: Document) -> Iterator[Block]:
    """Take the footnotes out of the page, and put `[^marker]` in place of each link to one."""
    targets = {f"#{element['id']}": element for element in elements if element.has_attr("id")}
    markers: dict[str, str] = {}
    for link in elements:
        note = targets.get(href := str(link.get("href"))) if link.name == "a" else None
        cites = note and (
            names_of(link) & _NOTE_REFERENCES or (link.parent and names_of(link.parent) & {"footnote-ref"})
        )
        if cites and note and note.name in ("li", "aside", "div", "p") and all(note is not up for up in link.parents):
            markers.setdefault(href, tidy(link.get_text()).strip("[]") or str(len(markers) + 1))
            link.attrs, link.string = {"data-cites": ""}, f"[^{markers[href]}]"
        elif link.name == "a" and link.find(class_="fn-bracket"):  # Its note is on another page.
            link.string = link.get_text()
    notes = [(targets[href], marker) for href, marker in markers.items()]
    for note, marker in (*notes, *((one, str(one["data-note"])) for one in elements if one.has_attr("data-note"))):
        yield replace(as_paragraph(note.extract(), document), kind="note", marker=marker)
