"""Reads a Markdown page by its headings: as a glossary of many terms, or as an essay on one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.columns import header_key, header_score
from core_runtime.importing.formats.markdown.blocks import Block
from core_runtime.importing.formats.markdown.lists import defined, listed_items
from core_runtime.importing.items import FoundItems, Item
from core_runtime.importing.markup import plain_line
from core_runtime.importing.records import Options

_COLLECTION = re.compile(
    r"(?:.*\b)?(?:glossary|terms|terminology|definitions|acronyms|abbreviations|vocabulary|jargon)"
    r"(?: (?:of|for|and) .*)?|\w ?[-–] ?\w|[^\w\s]+",
    re.IGNORECASE,
)
_DEFINING = re.compile(r"(?:definition|meaning|what it is|what it means|what (?:is|are) .*|in short)\W*", re.IGNORECASE)
_ESSAY_PART = re.compile(
    r"(?:(?:how|why|when|where|problems?|related)\b.*|overview|summary|description|details|background|history|usage"
    r"|examples?|notes?|synonyms|benefits)\W*",
    re.IGNORECASE,
)
_APPARATUS = closed(
    "seealso references furtherreading contents tableofcontents introduction contributing relatedterms externallinks "
    "footnotes acknowledgements acknowledgments aboutthisglossary howtousethisglossary"
)
_INTRODUCES = re.compile(r"\b(?:terms|this section|the following|glossary)\b", re.IGNORECASE)


@dataclass(slots=True)
class Section:
    line: int
    heading: str
    level: int
    blocks: list[Block] = field(default_factory=list)
    sections: list["Section"] = field(default_factory=list)

    @property
    def title(self) -> str:
        return plain_line(self.heading)

    def walk(self) -> Iterator["Section"]:
        yield self
        for section in self.sections:
            yield from section.walk()


def outline(blocks: Sequence[Block]) -> Section:
    """The page as nested sections. A lone level-1 heading at the top becomes the page's title."""
    stack = [Section(1, "", 0)]
    for block in blocks:
        if block.kind != "heading":
            stack[-1].blocks.append(block)
            continue
        while stack[-1].level >= block.level:
            stack.pop()
        stack.append(Section(block.line, block.text, block.level))
        stack[-2].sections.append(stack[-1])
    page = stack[0]
    if len(page.sections) == 1 and (only := page.sections[0]).level == 1:
        return replace(only, blocks=only.blocks or page.blocks)
    return page


def names_collection(title: str) -> bool:
    return bool(_COLLECTION.fullmatch(title))


def is_essay(page: Section) -> bool:
    """Whether the page's sections are the parts of one article."""
    parts = [section.title for section in page.sections]
    usual = sum(bool(_DEFINING.fullmatch(t) or _ESSAY_PART.fullmatch(t)) or header_key(t) in _APPARATUS for t in parts)
    return 2 * usual > len(parts)


def defining_blocks(page: Section) -> list[Block]:
    """The definition: a section such as "Definition", else the text before any section, else the first section."""
    named = [section for section in page.sections if _DEFINING.fullmatch(section.title)]
    plain = [section for section in named if not section.title.lower().startswith(("what is", "what are"))]
    rest = [section for section in page.sections[:1] if header_key(section.title) not in _APPARATUS - {"introduction"}]
    return next((section.blocks for section in (*plain, page, *named, *rest) if section.blocks), [])


def glossary_items(page: Section, options: Options) -> FoundItems:
    """The page's items. Headings are the terms, unless most of them head lists of terms."""
    sections = [section for section in page.walk() if header_key(section.title) not in _APPARATUS]
    lists = [(section, *_entries(section, options, plain=False)) for section in sections]
    prose_only = [s for s, lead, entries in lists if s is not page and lead and not entries and not s.sections]
    with_entries = sum(bool(entries) for section, _, entries in lists if section is not page)
    unintroduced = sum(len(entries) for s, lead, entries in lists if not lead or names_collection(s.title) or s is page)
    defining = [section for section in prose_only if not _is_bullets(section, options)]
    by_heading = bool(defining) and len(defining) >= max(with_entries, unintroduced)
    repeated = {title for title, count in Counter(s.title.casefold() for s in sections).items() if count > 2}
    reader = _Reader(options, by_heading, repeated)
    reader.read(page, (), is_page=True)
    return reader.found


@dataclass(slots=True)
class _Reader:
    options: Options
    by_heading: bool
    repeated: set[str]
    found: FoundItems = field(default_factory=FoundItems)

    def read(self, section: Section, domains: tuple[str, ...], *, is_page: bool = False) -> None:
        title = section.title
        if header_key(title) in _APPARATUS and not is_page and not section.sections:
            self.found.skip(section.line, title, "a section about the page, not a term")
            return
        parts = [inner for inner in section.sections if self._is_part(inner)]
        own = replace(section, sections=parts)
        has_parts = not is_page and parts and (section.blocks or len(parts) == len(section.sections))
        blocks = defining_blocks(own) if has_parts else section.blocks
        others = [inner for inner in section.sections if not has_parts or not self._is_part(inner)]
        lead, entries = _entries(section, self.options, plain=not self.by_heading)
        introduces = bool(others) and (not blocks or bool(_INTRODUCES.search(blocks[0].text)))
        item = defined(section.line, section.heading, blocks, self.options)
        divides = is_page or introduces or (len(entries) > 1 and (not lead or names_collection(title)))
        divides = divides or (len(title) == 1 and not lead)
        if self.by_heading and not divides:
            self._add([replace(item, domains=domains)], "headings")
        else:
            if not is_page and len(title) > 1 and not names_collection(title):
                domains = (*domains, title)
            self._add([replace(entry, domains=domains) for entry in entries], "lists")
            if lead and not entries and not is_page:
                self.found.skip(section.line, title, "a heading over other terms or over prose, not a term")
        for inner in others:
            self.read(inner, domains)

    def _is_part(self, section: Section) -> bool:
        title = section.title
        usual = _DEFINING.fullmatch(title) or _ESSAY_PART.fullmatch(title) or header_key(title) in _APPARATUS
        return self.by_heading and (bool(usual) or title.casefold() in self.repeated)

    def _add(self, items: list[Item], where: str) -> None:
        self.found.items += items
        if any(item.term for item in items):
            self.found.layout.setdefault("term", f"the {where}")
            self.found.layout.setdefault("definition", "the text after each term")


def _is_bullets(section: Section, options: Options) -> bool:
    lead, entries = _entries(section, options, plain=True)
    return bool(entries) and not lead


def _entries(section: Section, options: Options, *, plain: bool) -> tuple[list[Block], list[Item]]:
    """The section's prose, and the entries of its tables and lists."""
    lead, entries = listed_items(section.blocks, options, plain=plain)
    tables = [block for block in lead if block.rows and _is_glossary(block, options, plain=plain)]
    for table in tables:
        header, *rows = table.rows
        names = [plain_line(cell) for cell in header.cells]
        names = names if any(names) else ["term", "definition"]
        entries += [Item(row.line, list(zip(names, row.cells, strict=True))) for row in rows if any(row.cells)]
    return [block for block in lead if block not in tables], sorted(entries, key=lambda item: item.line)


def _is_glossary(table: Block, options: Options, *, plain: bool) -> bool:
    names = [plain_line(cell) for cell in table.rows[0].cells]
    return header_score(names, options) >= (2 if plain else 4) or (plain and names == ["", ""])
