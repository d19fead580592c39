"""Reads the definition lists of an HTML page."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, UnusualUsageWarning
from bs4.element import NavigableString, Tag
from bs4.exceptions import ParserRejectedMarkup

from core_runtime import limits
from core_runtime.assistant.english.terms import counted, quoted
from core_runtime.errors import InputError
from core_runtime.importing.interpret.grids import read_source, stated_record
from core_runtime.importing.parse.held_text import without_held_text
from core_runtime.importing.parse.markup import html_text, tidy
from core_runtime.importing.parse.tree import too_deep
from core_runtime.importing.records import LeftOut, Options, Reading, Record, Remark

_NEVER_SHOWN = ("script", "style", "template", "title")
_FURNITURE = ("nav", "footer")
_NOT_TERMS = frozenset(("footnote", "footnotes", "citation", "field-list"))
# HTML lets these end tags be left out: each element is ended by the start of these, within its list or table.
_ENDED_BY = {
    "dt": ("dt", "dd"),
    "dd": ("dt", "dd"),
    "li": ("li",),
    "p": ("p", "dl", "dt", "dd", "div", "li", "ul", "ol", "table"),
    "td": ("td", "th", "tr"),
    "th": ("td", "th", "tr"),
    "tr": ("tr",),
    "option": ("option",),
}
_CONTAINERS = ("dl", "ul", "ol", "table")
_COLUMNS = {"term": "each <dt>", "definition": "its <dd>"}


@dataclass(slots=True)
class _Group:
    """Terms, and the descriptions that they share."""

    terms: list[Tag] = field(default_factory=list)
    descriptions: list[Tag] = field(default_factory=list)


class _Page(BeautifulSoup):
    """A page whose omitted end tags are supplied, and whose nesting is held to the limit as it is read."""

    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        super().__init__(text, "html.parser")

    def handle_starttag(self, name: str, *args: Any, **kwargs: Any) -> Tag | None:
        for element in self.tagStack[::-1]:
            if element.name in _CONTAINERS:
                break
            if name in _ENDED_BY.get(element.name, ()):
                self.handle_endtag(element.name)
        if len(self.tagStack) > limits.NESTING:
            raise too_deep(self._path, kwargs.get("sourceline") or 1)
        return super().handle_starttag(name, *args, **kwargs)


def parse_html(text: str, path: Path) -> BeautifulSoup:
    try:
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            return _Page(text, path)
    except ParserRejectedMarkup as error:
        raise InputError(f"{path}:1: cannot be read as HTML. Open it in a browser and save it again.") from error


def read_html(path: Path, options: Options) -> Reading:
    text, encoding = read_source(path)
    text, left_out = without_held_text(text, markdown=False)
    page = parse_html(text, path)
    for element in page.find_all(("del", "s", "strike")):
        left_out.append(LeftOut(element.sourceline or 1, element.get_text(), "struck out"))
        element.clear()
    for element in page.find_all(_is_hidden):
        element.clear()
    records: list[Record] = []
    outside: list[NavigableString] = []
    for found in _lists_and_text(page):
        if isinstance(found, Tag):
            records += _records(found)
        elif found.strip():
            outside.append(found)
    if not records:
        raise InputError(f"{path}:1: has no definition list. Put each term in <dt> and its definition in <dd>.")
    left_out += [LeftOut(_line_of(text), str(text), "outside the definition lists") for text in outside]
    return Reading(records, _COLUMNS, encoding=encoding, warnings=tuple(_warnings(outside)), left_out=left_out)


def _is_hidden(element: Tag) -> bool:
    """Whether an element shows no words of the page, as a script or the "¶" that links to a term does not."""
    permalink = element.name == "a" and element.get_text().strip() in ("¶", "#", "§", "🔗", "↑", "↩")
    return permalink or element.name in _NEVER_SHOWN


def _lists_and_text(element: Tag, *, furniture: bool = False) -> Iterator[Tag | NavigableString]:
    """The outermost definition lists, and the text that is in none. A menu or a list of footnotes counts as text."""
    for child in element.children:
        if isinstance(child, Tag):
            aside = (
                furniture or child.name in _FURNITURE or not _NOT_TERMS.isdisjoint(child.get_attribute_list("class"))
            )
            if child.name == "dl" and not aside:
                yield child
                yield from (part for part in _parts(child) if isinstance(part, NavigableString))
            else:
                yield from _lists_and_text(child, furniture=aside)
        elif type(child) is NavigableString:
            yield child


def _parts(element: Tag) -> Iterator[Tag | NavigableString]:
    """A list's <dt> and <dd> elements, through any wrappers, and its stray text."""
    for child in element.children:
        if isinstance(child, Tag):
            yield from [child] if child.name in ("dt", "dd") else _parts(child)
        elif type(child) is NavigableString:
            yield child


def _records(definition_list: Tag) -> Iterator[Record]:
    groups = [_Group()]
    for part in _parts(definition_list):
        if isinstance(part, Tag) and part.name == "dd":
            groups[-1].descriptions.append(part)
        elif isinstance(part, Tag):
            if groups[-1].descriptions:
                groups.append(_Group())
            groups[-1].terms.append(part)
    for group in groups:
        definition = "\n\n".join(filter(None, map(_text, group.descriptions)))
        for term in group.terms:
            yield stated_record(term.sourceline or 1, tidy(_text(term)).rstrip(": "), definition)
        if definition and not group.terms:
            yield Record(group.descriptions[0].sourceline or 1, "", definition)


def _text(element: Tag) -> str:
    text = "\n".join(map(tidy, html_text(element).split("\n")))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def _line_of(text: NavigableString) -> int:
    return (text.parent.sourceline if text.parent else None) or 1


def _warnings(texts: list[NavigableString]) -> Iterator[Remark]:
    if texts:
        words = " ".join(texts).split()
        reason = f"{counted(len(words), 'word')} outside the definition lists left out: {quoted(' '.join(words), 60)}"
        yield Remark(_line_of(texts[0]), "", reason)
