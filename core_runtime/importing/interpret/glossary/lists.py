"""Finds the entries that Markdown lists: bold terms, definition lists and bullets of "term: definition"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.interpret.columns import role_of
from core_runtime.importing.interpret.glossary.glosses import (
    BOLD,
    BREAK,
    END_BOLD,
    definitions,
    gloss,
    may_be_term,
    without_marks,
)
from core_runtime.importing.interpret.items import Fields, Item
from core_runtime.importing.parse.document import Block
from core_runtime.importing.parse.markup import Plain, header_key, tidy
from core_runtime.importing.records import LeftOut, Options

FIELD_NAME = "the name of a field or a column"
_BOLD = re.compile(
    rf"{BOLD}(?P<words>[^\n]{{1,200}}?){END_BOLD}(?P<brackets> ?\([^()\n]{{1,80}}\)(?=\s*(?:[:–—=-]|\n|$)))?"
    rf" *(?P<mark>[:–—=]|-{{1,3}}(?=\s)|{BREAK}|\n|$)?\s*"
)
_NEXT_TERM = re.compile(rf"\n(?={BOLD}[^{END_BOLD}\n]+(?::{END_BOLD}|{END_BOLD}(?::| [-–—] )))")
_SECOND_NAME = re.compile(rf"(?:,| ?/| or) ?(?={BOLD})")
_PLAIN = re.compile(r"(?P<term>[^\n:]{1,80}?)(?::| [–—=]| -{1,2})\s+(?=\S)")
_ASIDES = closed("note notes see seealso related relatedterms warning tip important caution")
_PARTS = ("synonym", "example", "alsoknownas", "aka", "definition", "aliases")
_LABELLED = re.compile(rf"{BOLD}?([A-Za-z ()-]{{2,30}}?)(?::{END_BOLD}?|{END_BOLD}:)\s+(?=\S)")
_FIELDS = closed("aliases is_a broader part_of domains examples status source pos plural")


@dataclass(slots=True)
class _Listed:
    line: int
    term: str
    blocks: list[Block]
    level: int = 0
    bullet: bool = False
    aliases: tuple[str, ...] = ()


def listed_items(blocks: Sequence[Block], options: Options, *, plain: bool) -> tuple[list[Block], list[Item]]:
    """The blocks before the first entry, and the entries. With `plain`, a term need not be bold."""
    paragraphs = [block for block in blocks if is_paragraph(block)]
    plain_paragraphs = sum(bool(_PLAIN.match(block.text)) for block in paragraphs) > max(1, 0.7 * len(paragraphs))
    plain_paragraphs = plain_paragraphs and not any(_BOLD.match(block.text) for block in blocks)
    lead: list[Block] = []
    entries: list[_Listed] = []
    divided = [part for whole in blocks for part in _divided(whole)]
    for block, following in zip_longest(divided, divided[1:]):
        last = entries[-1] if entries else None
        before = last.blocks if last else lead
        inside = bool(last and last.bullet and block.depth - bool(block.marker) >= last.level)
        unmarked = plain and not inside and (bool(block.marker) or plain_paragraphs)
        if block.group == "dl":
            entries += _senses(block)
        elif (entry := _opening(block, options, plain=unmarked)) and (not inside or bool(block.marker)):
            entries.append(entry)
        elif block.marker and ((last and last.bullet and not inside) or (unmarked and _heads(block, following))):
            entries.append(_Listed(block.line, block.text, [], block.depth, bullet=True))
        elif last and last.bullet and not inside:
            lead.append(block)
        else:
            before.append(block)
    return lead, [defined(one.line, one.term, one.blocks, options, one.aliases) for one in entries]


def is_paragraph(block: Block) -> bool:
    return block.kind == "paragraph" and not block.marker


def _senses(definition_list: Block) -> Iterator[_Listed]:
    """Each description is a sense of each of its terms."""
    for terms, descriptions in definitions(definition_list):
        for at, description in enumerate(descriptions or [Block("group", 0)]):
            for term in terms or [Block("label", description.line)]:
                yield _Listed(description.line if at else term.line, term.text, list(description.children))


def _heads(bullet: Block, following: Block | None) -> bool:
    """Whether a bullet is only a term, with its definition in a paragraph under it."""
    under = following is not None and is_paragraph(following) and following.depth == bullet.depth
    return under and may_be_term(bullet.text)


def defined(line: int, term: str, blocks: Sequence[Block], options: Options, aliases: tuple[str, ...] = ()) -> Item:
    """The item for a term and the blocks under it. Lines such as "Synonyms: ..." become its fields."""
    fields: Fields = []
    kept, labels = [], []
    for block in blocks:
        lines: list[str] = []
        for text in block.text.split("\n") if block.kind == "paragraph" else ():
            label = _LABELLED.match(text)
            wrapped = lines and text[:1].islower()
            if label and not wrapped and role_of(label[1], options) in _FIELDS:
                labels.append(LeftOut(block.line, label[1], FIELD_NAME))
                fields.append(
                    (label[1], Plain(without_marks(text[label.end() :]).rstrip("" if "xample" in label[1] else ". ")))
                )
            elif fields and not lines and text[:1].islower() and not block.text.startswith(text):
                fields[-1] = fields[-1][0], Plain(f"{fields[-1][1]} {tidy(text)}")
            elif label and header_key(label[1]) == "definition":
                labels.append(LeftOut(block.line, label[1], FIELD_NAME))
                lines.append(text[label.end() :])
            else:
                lines.append(text)
        if lines or block.kind != "paragraph":
            kept.append(replace(block, text="\n".join(lines)) if lines and labels else block)
    return Item(line, fields, term=Plain(tidy(term)), definition=gloss(kept), aliases=aliases, unkept=tuple(labels))


def _divided(block: Block) -> Iterator[Block]:
    """Split a paragraph into one block for each line that starts with a bold term."""
    if not is_paragraph(block) or not _BOLD.match(block.text):
        yield block
        return
    line = block.line
    for text in _NEXT_TERM.split(block.text):
        yield replace(block, line=line, text=text)
        line += text.count("\n") + 1


def _opening(block: Block, options: Options, *, plain: bool) -> _Listed | None:
    if block.kind != "paragraph":
        return None
    text, names = block.text, []
    while (bold := _BOLD.match(text)) and (more := _SECOND_NAME.match(text, bold.end("words") + 1)):
        names.append(Plain(tidy(bold["words"])))
        text = text[more.end() :]
    if bold := _BOLD.match(text):
        written = bold["words"].strip()
        term, rest = written.rstrip(":–— ") + (bold["brackets"] or ""), text[bold.end() :]
        if term.endswith(".") and term.count(".") == 1:
            term = term[:-1]
        elif bold["mark"] is None and written[-1:] not in ":–—" and re.match(r"(?:is|are|means|refers)\b", rest):
            rest = text
    elif plain and (found := _PLAIN.match(text)):
        term, rest = found["term"], text[found.end() :]
    else:
        return None
    name = Plain(tidy(term))
    # Under a term, "**Note:**" and "**Synonyms:**" label a part of its entry.
    if not block.marker or block.depth > 1:
        is_label = header_key(name) in _ASIDES or header_key(name) == "definition" or role_of(name, options) in _FIELDS
        if is_label and (block.depth > 1 or header_key(name) in _ASIDES or header_key(name).startswith(_PARTS)):
            return None
    first = [Block("paragraph", block.line, rest)] if rest else []
    names.append(name)
    return _Listed(block.line, names[0], first, block.depth, bool(block.marker), tuple(names[1:]))
