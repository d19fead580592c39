"""The text of an entry beside its definition, as passages of that entry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core_runtime.importing.interpret.glossary.glosses import gloss
from core_runtime.importing.interpret.items import Item
from core_runtime.importing.interpret.sections import parts_of
from core_runtime.importing.parse.document import Block, table_text
from core_runtime.importing.parse.markup import tidy
from core_runtime.importing.records import LeftOut, Line, Reading, Section

NO_ENTRY = "a section of a term that has no definition"


@dataclass(eq=False, slots=True)
class PageItem(Item):
    """An entry of a page. Its `passages` have no term among their headings yet, and `unkept` is what it drops."""

    passages: tuple[Section, ...] = ()
    unkept: tuple[LeftOut, ...] = ()


def passages_of(line: int, headings: Sequence[str], blocks: Sequence[Block]) -> list[Section]:
    """A section's parts. `headings` leads from below the term to the section, and is empty for an opening text."""
    texts = parts_of([_plain(block) for block in blocks])
    *above, title = headings or [""]
    return [Section(line, title, text, tuple(above), part=at, parts=len(texts)) for at, text in enumerate(texts, 1)]


def written(blocks: Sequence[Block], reason: str) -> list[LeftOut]:
    """Blocks that are left out."""
    return [LeftOut(block.line, _plain(block).text, reason) for block in blocks]


def _plain(block: Block) -> Block:
    if block.kind == "table":
        return replace(block, text=table_text([cell.text for cell in row] for row in block.rows))
    if block.kind == "code":
        return block
    text = gloss([block]) if block.group else tidy(block.text)
    return Block("paragraph", block.line, text, depth=block.depth, marker=block.marker)


def with_passages(reading: Reading, items: Sequence[Item], source: str = "") -> Reading:
    """Give each record the passages of its item. `source` is for an item that names no page of its own."""
    records, left_out = [], list(reading.left_out)
    for record, item in zip(reading.records, items, strict=True):
        if isinstance(item, PageItem):
            sections = tuple(_under(record.term, record.line, item, item.source or source))
            left_out += (replace(one, line=Line(record.line, one.line, item.part)) for one in item.unkept)
            if record.definition or record.links or record.skip:
                record = replace(record, sections=sections) if sections else record
            else:
                left_out += (LeftOut(one.line, f"{one.title}\n{one.text}", NO_ENTRY) for one in sections)
        records.append(record)
    return replace(reading, records=records, left_out=left_out)


def _under(term: str, order: int, item: PageItem, source: str) -> Iterator[Section]:
    for one in item.passages:
        line = Line(order, one.line, item.part)
        yield replace(one, line=line, title=one.title or term, headings=(term, *one.headings), source=source)
