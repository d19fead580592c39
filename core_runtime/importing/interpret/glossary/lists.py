"""Finds the entries that Markdown lists: bold terms, definition lists and bullets of "term: definition"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest

from core_runtime.assistant.english.lexicon import closed
from core_runtime.importing.interpret.columns import header_key, role_of
from core_runtime.importing.interpret.glossary.entry_sections import PageItem
from core_runtime.importing.interpret.items import Fields
from core_runtime.importing.parse.front_matter import Block, prose
from core_runtime.importing.parse.markup import plain_line
from core_runtime.importing.records import LeftOut, Options

FIELD_NAME = "the name of a field or a column"
_BOLD = re.compile(
    r"(?:\*\*(?P<stars>[^*\n][^\n]{0,200}?)\*\*|__(?P<bars>[^\n]{1,200}?)__|<(?:b|strong|dfn)>(?P<tags>[^\n]{1,200}?)</\w+>)"
    r"(?P<brackets> ?\([^()\n]{1,80}\)(?=\s*(?:[:–—=-]|\n|$)))?[ \t]*(?P<mark>[:–—=]|-{1,3}(?=\s)|<br ?/?>|\n|$)?\s*"
)
_LINKED_BOLD = re.compile(r"^\[(\*\*[^*\n]+\*\*)\]\([^()\s]*\)")
_NEXT_TERM = re.compile(r"\n(?=\*\*[^*\n]+(?::\*\*|\*\*(?::| [-–—] )))")
_SECOND_NAME = re.compile(r"\*\*(?:,| ?/| or) ?\*\*")
_PLAIN = re.compile(r"(?P<term>[^\n:]{1,80}?)(?::| [–—=]| -{1,2})\s+(?=\S)")
_DEFINES = re.compile(r"[:~]\s+")
_ASIDES = closed("note notes see seealso related relatedterms warning tip important caution")
_PARTS = ("synonym", "example", "alsoknownas", "aka", "definition", "aliases")
_LABELLED = re.compile(r"[*_]{0,2}([A-Za-z ()-]{2,30}?)(?::[*_]{0,2}|[*_]{1,2}:)\s+(?=\S)")
_FIELDS = closed("aliases is_a broader part_of domains examples status source pos plural")


@dataclass(slots=True)
class _Listed:
    line: int
    term: str
    blocks: list[Block]
    level: int = 0
    bullet: bool = False
    aliases: tuple[str, ...] = ()
    sharing: tuple[str, ...] = ()
    """The further terms that have this definition."""


def listed_items(blocks: Sequence[Block], options: Options, *, plain: bool) -> tuple[list[Block], list[PageItem]]:
    """The blocks before the first entry, and the entries. With `plain`, a term need not be bold."""
    paragraphs = [block for block in blocks if block.kind == "paragraph"]
    plain_paragraphs = sum(bool(_PLAIN.match(block.text)) for block in paragraphs) > max(1, 0.7 * len(paragraphs))
    plain_paragraphs = plain_paragraphs and not any(_BOLD.match(block.text) for block in blocks)
    lead: list[Block] = []
    entries: list[_Listed] = []
    divided = [part for whole in blocks for part in _divided(whole)]
    for block, following in zip_longest(divided, divided[1:]):
        last = entries[-1] if entries else None
        before = last.blocks if last else lead
        inside = bool(last and last.bullet and block.level - (block.kind == "item") >= last.level)
        unmarked = plain and not inside and (block.kind == "item" or plain_paragraphs)
        if block.kind == "paragraph" and any(map(_DEFINES.match, block.text.split("\n"))):
            _definition_list(block, before, entries)
        elif (entry := _opening(block, options, plain=unmarked)) and (not inside or block.kind == "item"):
            entries.append(entry)
        elif block.kind == "item" and (
            (last and last.bullet and not inside) or (unmarked and _heads(block, following))
        ):
            entries.append(_Listed(block.line, block.text, [], block.level, bullet=True))
        elif last and last.bullet and not inside:
            lead.append(block)
        else:
            before.append(block)
    return lead, [
        replace(defined(one.line, term, one.blocks, options), aliases=one.aliases)
        for one in entries
        for term in (one.term, *one.sharing)
    ]


def _heads(bullet: Block, following: Block | None) -> bool:
    """Whether a bullet is only a term, with its definition in a paragraph under it."""
    under = following is not None and following.kind == "paragraph" and following.level == bullet.level
    return under and _may_be_term(bullet.text)


def _may_be_term(text: str) -> bool:
    name = plain_line(text)
    return 0 < len(name.split()) <= 8 and not name.endswith((".", ":", ",", ";"))


def defined(line: int, term: str, blocks: Sequence[Block], options: Options) -> PageItem:
    """The item for a term and the blocks under it. Lines such as "Synonyms: ..." become its fields."""
    fields: Fields = []
    kept, labels = [], []
    for block in blocks:
        lines: list[str] = []
        for text in block.text.split("\n") if block.kind in ("paragraph", "item") else ():
            label = _LABELLED.match(text)
            wrapped = lines and text[:1].islower()
            if label and not wrapped and role_of(label[1], options) in _FIELDS:
                labels.append(LeftOut(block.line, label[1], FIELD_NAME))
                fields.append((label[1], text[label.end() :].rstrip("*_" if "xample" in label[1] else "*_. ")))
            elif fields and not lines and text[:1].islower() and not block.text.startswith(text):
                fields[-1] = fields[-1][0], f"{fields[-1][1]} {text}"
            elif label and header_key(label[1]) == "definition":
                labels.append(LeftOut(block.line, label[1], FIELD_NAME))
                lines.append(text[label.end() :])
            else:
                lines.append(text)
        if lines or block.kind not in ("paragraph", "item"):
            kept.append(replace(block, text="\n".join(lines)) if lines else block)
    return PageItem(line, fields, term=term, definition=prose(kept), unkept=tuple(labels))


def _divided(block: Block) -> Iterator[Block]:
    """Split a paragraph into one block for each line that starts with a bold term."""
    if block.kind != "paragraph" or not _BOLD.match(block.text):
        yield block
        return
    line = block.line
    for text in _NEXT_TERM.split(block.text):
        yield replace(block, line=line, text=text)
        line += text.count("\n") + 1


def _opening(block: Block, options: Options, *, plain: bool) -> _Listed | None:
    if block.kind not in ("paragraph", "item"):
        return None
    text = _LINKED_BOLD.sub(r"\1", block.text)
    names = []
    while (bold := _BOLD.match(text)) and bold["stars"] and (more := _SECOND_NAME.match(text, bold.end("stars"))):
        names.append(bold["stars"])
        text = text[more.end() - 2 :]
    if bold := _BOLD.match(text):
        written = (bold["stars"] or bold["bars"] or bold["tags"]).strip()
        term, rest = written.rstrip(":–— ") + (bold["brackets"] or ""), text[bold.end() :]
        if term.endswith(".") and term.count(".") == 1:
            term = term[:-1]
        elif bold["mark"] is None and written[-1:] not in ":–—" and re.match(r"(?:is|are|means|refers)\b", rest):
            rest = text
    elif plain and (found := _PLAIN.match(text)):
        term, rest = found["term"], text[found.end() :]
    else:
        return None
    name = plain_line(term)
    # Under a term, "**Note:**" and "**Synonyms:**" label a part of its entry.
    if block.kind == "paragraph" or block.level > 1:
        is_label = header_key(name) in _ASIDES or header_key(name) == "definition" or role_of(name, options) in _FIELDS
        if is_label and (block.level > 1 or header_key(name) in _ASIDES or header_key(name).startswith(_PARTS)):
            return None
    first = [Block("paragraph", block.line, rest)] if rest else []
    names.append(term)
    return _Listed(block.line, names[0], first, block.level, block.kind == "item", tuple(names[1:]))


def _definition_list(block: Block, before: list[Block], entries: list[_Listed]) -> None:
    """A term on one line and ": its definition" on the next, or in the next paragraph. Each ":" line is a sense.

    Several terms, one a line, may share a definition.
    """
    lines = block.text.split("\n")
    terms = list(takewhile(lambda text: not _DEFINES.match(text), lines))
    start = len(terms) if len(terms) > 1 and all(map(_may_be_term, terms)) else 0
    if start:
        entries.append(_Listed(block.line, terms[0], [], sharing=tuple(terms[1:])))
    for at, text in enumerate(lines[start:], start):
        line, mark = block.line + at, _DEFINES.match(text)
        names_term = at + 1 < len(lines) and _DEFINES.match(lines[at + 1]) and not text.endswith(".")
        if mark and at == 0 and before and before[-1].kind == "paragraph" and len(before) > bool(entries):
            term = before.pop()
            names = term.text.split("\n")
            first, *others = names if all(map(_may_be_term, names)) else [term.text]
            entries.append(_Listed(term.line, first, [], sharing=tuple(others)))
        elif mark and (not entries or entries[-1].blocks):
            entries.append(replace(entries[-1], line=line, blocks=[]) if entries else _Listed(line, "", []))
        if not mark and (names_term or at == 0):
            entries.append(_Listed(line, text, []))
        elif mark or not entries[-1].blocks:
            entries[-1].blocks.append(Block("paragraph", line, text[mark.end() :] if mark else text))
        else:
            entries[-1].blocks[-1] = replace(entries[-1].blocks[-1], text=f"{entries[-1].blocks[-1].text}\n{text}")
