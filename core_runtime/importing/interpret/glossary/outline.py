"""Reads a Markdown page by its headings: as a glossary of many terms, or as an essay on one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.interpret.columns import header_score
from core_runtime.importing.interpret.glossary.glosses import gloss, without_marks
from core_runtime.importing.interpret.glossary.lists import FIELD_NAME, defined, is_paragraph, listed_items
from core_runtime.importing.interpret.headwords import split_acronym
from core_runtime.importing.interpret.items import FoundItems, Item
from core_runtime.importing.interpret.questions import is_question
from core_runtime.importing.interpret.sections import parts_of
from core_runtime.importing.parse.cell_text import plain_line
from core_runtime.importing.parse.document import Block, table_text
from core_runtime.importing.parse.markup import Plain, header_key, tidy
from core_runtime.importing.records import LeftOut, Options, Remark, Section

NO_TERM = "text that is under no term"
_COLLECTION = re.compile(
    r"(?:.*\b)?(?:glossary|terms|terminology|definitions|acronyms|abbreviations|vocabulary|jargon)"
    r"(?: (?:of|for|and) .*)?|\w ?[-–] ?\w|[^\w\s]+",
    re.IGNORECASE,
)
_DEFINING = re.compile(r"(?:definition|meaning|what it is|what it means|what (?:is|are) .*|in short)\W*", re.IGNORECASE)
_WHAT_IS = re.compile(r"what(?: is| are|['’]s| does| do) (?:(?:an?|the) )?(.+?)(?: mean)?\??", re.IGNORECASE)
_FAQ = re.compile(r"\b(?:faqs?|questions|q ?& ?a)\b", re.IGNORECASE)
_ESSAY_PART = re.compile(
    r"(?:(?:how|why|when|where|problems?|related)\b.*|overview|summary|description|details|background|history|usage"
    r"|examples?|notes?|synonyms|benefits)\W*",
    re.IGNORECASE,
)
_APPARATUS = closed(
    "seealso references furtherreading contents tableofcontents introduction contributing relatedterms externallinks "
    "footnotes acknowledgements acknowledgments aboutthisglossary howtousethisglossary"
)
_ABOUT_THE_PAGE = re.compile(r"\b(?:list|guide|words|definitions|questions|answers|below|page)\b", re.IGNORECASE)
_INTRODUCES = re.compile(r"\b(?:terms|this section|the following|glossary)\b", re.IGNORECASE)


@dataclass(slots=True)
class OutlineSection:
    line: int
    title: str
    level: int
    blocks: list[Block] = field(default_factory=list)
    sections: list["OutlineSection"] = field(default_factory=list)
    above: list[Block] = field(default_factory=list)
    """For a page: the text before its title."""
    listings: dict[bool, tuple[list[Block], list[Item]]] = field(default_factory=dict)
    """What `_entries` has found in it."""

    def walk(self) -> Iterator["OutlineSection"]:
        yield self
        for section in self.sections:
            yield from section.walk()


def outline(blocks: Sequence[Block]) -> OutlineSection:
    """The page as nested sections. A lone level-1 heading at the top becomes the page's title."""
    stack = [OutlineSection(1, "", 0)]
    for block in blocks:
        if block.kind != "heading":
            stack[-1].blocks.append(block)
            continue
        while stack[-1].level >= max(block.rank, 1):
            stack.pop()
        stack.append(OutlineSection(block.line, Plain(tidy(block.text).rstrip("¶ ")), max(block.rank, 1)))
        stack[-2].sections.append(stack[-1])
    page = stack[0]
    if len(page.sections) == 1 and (only := page.sections[0]).level == 1:
        return replace(only, blocks=only.blocks or page.blocks, above=page.blocks if only.blocks else [])
    return page


def names_collection(title: str) -> bool:
    return bool(_COLLECTION.fullmatch(title))


def is_essay(page: OutlineSection) -> bool:
    """Whether the page's sections are the parts of one article."""
    return 2 * sum(_is_usual_part(section.title) for section in page.sections) > len(page.sections)


def _is_usual_part(title: str) -> bool:
    return bool(_DEFINING.fullmatch(title) or _ESSAY_PART.fullmatch(title)) or header_key(title) in _APPARATUS


def defining_blocks(page: OutlineSection, term: str) -> list[Block]:
    """The definition: a section such as "Definition", else the text before any section, else the first section.

    The answer to a question is the definition only if the question is what the term is.
    """
    plain = [one for one in page.sections if _DEFINING.fullmatch(one.title) and not _WHAT_IS.fullmatch(one.title)]
    asked = [one for one in page.sections if _asks_meaning(one.title, term)]
    rest = [
        one
        for one in page.sections[:1]
        if header_key(one.title) not in _APPARATUS - {"introduction"} and not is_question(one.title)
    ]
    return next((section.blocks for section in (*plain, page, *asked, *rest) if section.blocks), [])


def with_other_sections(item: Item, entry: OutlineSection, defining: Sequence[Block]) -> Item:
    """The item, with a passage for each section of its entry but the one that holds the `defining` blocks."""
    passages, unkept = [], list(item.unkept)

    def add(section: OutlineSection, headings: tuple[str, ...]) -> bool:
        texts = [] if section.blocks is defining else parts_of([_plain(block) for block in section.blocks])
        *above, title = headings or [""]
        for at, text in enumerate(texts, start=1):
            passages.append(Section(section.line, title, text, tuple(above), part=at, parts=len(texts)))
        below = [add(inner, (*headings, inner.title) if inner.title else headings) for inner in section.sections]
        if not (is_shown := bool(texts) or any(below)) and section is not entry:
            reason = (
                "the heading over a definition" if section.blocks is defining else "a heading with no text under it"
            )
            unkept.append(LeftOut(section.line, section.title, reason))
        return is_shown

    add(entry, ())
    return replace(item, passages=tuple(passages), unkept=tuple(unkept))


def _plain(block: Block) -> Block:
    if block.kind == "table":
        return replace(block, text=table_text([cell.text for cell in row] for row in block.rows))
    if block.kind == "code":
        return block
    text = gloss([block]) if block.group else tidy(block.text)
    return Block("paragraph", block.line, text, depth=block.depth, marker=block.marker)


def written(blocks: Sequence[Block], reason: str) -> list[LeftOut]:
    """Blocks that are left out."""
    return [LeftOut(block.line, _plain(block).text, reason) for block in blocks]


def _text_of(section: OutlineSection, reason: str) -> list[LeftOut]:
    """A section that is left out, with all that is under it."""
    return [
        text for one in section.walk() for text in (LeftOut(one.line, one.title, reason), *written(one.blocks, reason))
    ]


def opens_by_defining(page: OutlineSection, term: str) -> bool:
    """Whether the page opens by saying what its title is, as "A weir is ..." and "A low dam." do, and not by
    introducing what follows.
    """
    opening = tidy(page.blocks[0].text) if term and page.blocks and is_paragraph(page.blocks[0]) else ""
    names = "|".join(re.escape(name) for name in _names(term))
    if re.match(rf"(?:(?:an?|the) )?(?:{names})s?(?: \([^()]*\))? (?:is|are|means|refers)\b", opening, re.IGNORECASE):
        return True
    indefinite = re.search(rf"^an? |\ban? (?:{names})\b", opening, re.IGNORECASE)
    return bool(indefinite) and not _INTRODUCES.search(opening) and not _ABOUT_THE_PAGE.search(opening)


def first_question(page: OutlineSection, title: str) -> OutlineSection | None:
    """The first question of a page of questions and answers. None for an entry that is merely headed by questions."""
    leaves = [section for section in page.walk() if section is not page and not section.sections]
    asked = [section for section in leaves if is_question(section.title)]
    if 2 * len(asked) <= len(leaves):
        return None
    for section in () if _FAQ.search(title) else page.walk():
        term = title if section is page else section.title
        blocks = defining_blocks(section, term) if section.sections and term and not names_collection(term) else []
        introduced = blocks is section.blocks and len(asked) > 1
        if blocks and (not introduced or opens_by_defining(section, term)):
            return None
    return asked[0]


def _names(term: str) -> list[str]:
    lemma, aliases = split_acronym(plain_line(term))
    return [lemma, *aliases]


def _asks_meaning(heading: str, term: str) -> bool:
    """Whether a heading is "What is it?", or "What is ...?" with only words or the initials of the term."""
    if not (found := _WHAT_IS.fullmatch(heading)):
        return False
    words = re.findall(r"\w+", term.lower())
    own = {word.removesuffix("s") for word in (*words, "".join(word[0] for word in words), "it", "this", "they")}
    return any(
        {word.removesuffix("s") for word in re.findall(r"\w+", name.lower())} <= own for name in _names(found[1])
    )


def glossary_items(page: OutlineSection, options: Options) -> FoundItems:
    """The page's items, and its other text."""
    sections = [section for section in page.walk() if header_key(section.title) not in _APPARATUS]
    repeated = {title for title, count in Counter(s.title.casefold() for s in sections).items() if count > 2}
    by_heading, found = _has_terms_for_headings(page, sections, options), FoundItems()

    def is_part(section: OutlineSection) -> bool:
        return by_heading and (_is_usual_part(section.title) or section.title.casefold() in repeated)

    def add(items: list[Item], domains: tuple[str, ...], where: str) -> None:
        found.items += [replace(item, domains=domains) for item in items]
        if any(item.term for item in items):
            found.layout = found.layout or {"term": where, "definition": "the text after each term"}

    def read(section: OutlineSection, domains: tuple[str, ...]) -> None:
        title, is_page = section.title, section is page
        if header_key(title) in _APPARATUS and not is_page and not section.sections:
            found.items.append(Item(section.line, term=title, skip="a section about the page, not a term"))
            found.left_out += _text_of(replace(section, title=""), "a section about the page")
            return
        parts = [] if is_page else list(filter(is_part, section.sections))
        parts = parts if section.blocks or len(parts) == len(section.sections) else []
        own = replace(section, sections=parts)
        blocks = defining_blocks(own, title) if parts else section.blocks
        others = [inner for inner in section.sections if not parts or not is_part(inner)]
        lead, entries = _entries(section, options, plain=not by_heading)
        introduces = bool(others) and (not blocks or bool(_INTRODUCES.search(blocks[0].text)))
        divides = is_page or introduces or (len(entries) > 1 and (not lead or names_collection(title)))
        if by_heading and not (divides or (len(title) == 1 and not lead)):
            item = defined(section.line, title, blocks, options)
            add([with_other_sections(item, own, blocks) if parts else item], domains, "the headings")
        else:
            if not is_page and len(title) > 1 and not names_collection(title):
                domains = (*domains, title)
            found.left_out += [LeftOut(section.line, title, "a heading that is not a term"), *written(lead, NO_TERM)]
            listed = (block for block in section.blocks if block.rows and block not in lead)
            found.left_out += (LeftOut(one.line, cell.text, FIELD_NAME) for one in listed for cell in one.rows[0])
            found.left_out += (text for part in parts for text in _text_of(part, NO_TERM))
            add(entries, domains, "the lists")
            if lead and not entries and not is_page:
                reason = "a heading over other terms or over prose, not a term"
                found.items.append(Item(section.line, term=title, skip=reason))
            elif lead:
                reason = f"text that is under no term was left out: {quoted(tidy(gloss(lead)), 60)}"
                found.warnings.append(Remark(lead[0].line, title, reason))
        for inner in others:
            read(inner, domains)

    read(page, ())
    return found


def _has_terms_for_headings(page: OutlineSection, sections: Sequence[OutlineSection], options: Options) -> bool:
    """Headings are the terms, unless most of them head lists of terms."""
    lists = [(section, *_entries(section, options, plain=False)) for section in sections]
    prose_only = [s for s, lead, entries in lists if s is not page and lead and not entries and not s.sections]
    with_entries = sum(bool(entries) for section, _, entries in lists if section is not page)
    unintroduced = sum(len(entries) for s, lead, entries in lists if not lead or names_collection(s.title) or s is page)
    defining = (section for section in prose_only if not _is_bullets(section, options))
    return any(islice(defining, max(with_entries, unintroduced, 1) - 1, None))


def _is_bullets(section: OutlineSection, options: Options) -> bool:
    lead, entries = _entries(section, options, plain=True)
    return bool(entries) and not lead


def _entries(section: OutlineSection, options: Options, *, plain: bool) -> tuple[list[Block], list[Item]]:
    """The section's prose, and the entries of its tables and lists."""
    if plain in section.listings or not section.blocks:
        return section.listings.get(plain, ([], []))
    lead, entries = listed_items(section.blocks, options, plain=plain)
    tables = [block for block in lead if block.rows and _is_glossary(block, options, plain=plain)]
    for table in tables:
        header, *rows = table.rows
        names = [tidy(cell.text) for cell in header]
        names = names if any(names) else ["term", "definition"]
        for row in rows:
            if any(cells := [without_marks(cell.text) for cell in row]):
                entries.append(Item(row[0].line, list(zip(names, cells, strict=False))))
    entries.sort(key=lambda item: item.line)
    return section.listings.setdefault(plain, ([block for block in lead if block not in tables], entries))


def _is_glossary(table: Block, options: Options, *, plain: bool) -> bool:
    names = [tidy(cell.text) for cell in table.rows[0]]
    return header_score(names, options) >= (2 if plain else 4) or (plain and names == ["", ""])
