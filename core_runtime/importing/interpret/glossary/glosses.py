"""The blocks of a document as a glossary reads them, and the text of a definition."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from core_runtime.assistant.english.terms import quoted
from core_runtime.importing.parse.document import FRONT_MATTER, IMAGE, INCLUDES, WORDLESS_TAG, Block, Document, TextRun
from core_runtime.importing.parse.markup import Plain, tidy
from core_runtime.importing.records import LeftOut, Remark

BOLD, END_BOLD, BREAK = "\x02", "\x03", "\v"
"""These stand in a block's text, so that patterns can find terms. No page shows them, and `tidy` removes them."""
_SPACES = re.compile(r"[^\S\v]{2,}|[^\S\v ]")
_NOTE = "a footnote"
_ASIDES = {"address": "the address of a link or image", "citation": _NOTE}
_NOT_TERMS = ("footnote", "footnotes", "citation", "field-list")


def glossary_blocks(document: Document) -> tuple[list[Block], list[Remark], list[LeftOut]]:
    """The blocks without footnotes and addresses, a warning for what may have shown words, and what is left out.

    Their text has the lines of the source. The only groups are definition lists, of labels and descriptions.
    """
    left_out = [one for one in document.left_out if one.reason != FRONT_MATTER]
    notes = [LeftOut(one.line, one.text, _NOTE) for one in document.tree if one.kind == "note"]
    unshown = [*notes, *(one for one in left_out if one.reason in (IMAGE, INCLUDES, WORDLESS_TAG))]
    warnings = [Remark(one.line, "", f"{quoted(one.text, 60)} was left out") for one in unshown]
    return _blocks(document.tree, left_out), [*document.warnings, *warnings], left_out + notes


def _blocks(tree: Iterable[Block], left_out: list[LeftOut]) -> list[Block]:
    blocks: list[Block] = []
    for block in tree:
        inner, last = _blocks(block.children, left_out) if block.children else [], blocks[-1] if blocks else block
        if block.group == "dl" and block.names.isdisjoint(_NOT_TERMS):
            parts = [one for one in inner if one.kind in ("label", "code") or one.group == "dd"]
            blocks += (one for one in inner if one.kind not in ("label", "code") and one.group != "dd")
            # In Markdown, the lines just above a term share its definition.
            names = last.text.split("\n") if blocks and last is blocks[-1] and last.kind == "paragraph" else []
            if names and last.line + len(names) == block.line and not last.marker and all(map(may_be_term, names)):
                parts[:0] = [Block("label", blocks.pop().line, "\n".join(names))]
            blocks.append(replace(block, children=parts))
        elif block.group == "dd":
            blocks.append(replace(block, children=inner))
        elif block.group == "box" and inner[1:] and inner[1].kind == "paragraph" and not inner[1].marker:
            blocks += (replace(inner[0], text=f"{inner[0].text} {inner[1].text}"), *inner[2:])
        elif block.kind == "group":
            blocks += (part for one in inner for part in (one.children if one.group == "dd" else [one]))
        elif block.kind != "note" and block.text:
            one = _worded(block, left_out)
            # A bullet and the "- : description" nested in it are one bullet, "name: description".
            if one.marker and last.marker and one.depth > last.depth and one.text.startswith(": "):
                blocks[-1] = replace(last, text=last.text.removesuffix(":") + one.text)
            elif one.text:
                blocks.append(one)
    return blocks


def _worded(block: Block, left_out: list[LeftOut]) -> Block:
    if block.rows:
        return replace(block, rows=[[_worded(cell, left_out) for cell in row] for row in block.rows])
    left_out += (LeftOut(block.line, run.text, _ASIDES[run.kind]) for run in block.runs if run.kind in _ASIDES)
    if block.kind == "code" or not block.runs:
        return block
    if len(block.runs) == 1 and block.runs[0] == TextRun(block.text):
        return block
    pieces = []
    for bold, runs in groupby(block.runs, key=lambda run: run.bold):
        words = "".join(map(_words, runs))
        pieces.append(re.sub(r"(?s)\S(?:.*\S)?", rf"{BOLD}\g<0>{END_BOLD}", words) if bold else words)
    lines = ("".join(pieces) if block.kind != "label" else "".join(pieces).replace("\n", " ")).strip().split("\n")
    return replace(block, text="\n".join(filter(None, (_SPACES.sub(" ", line).strip(" ") for line in lines))))


def _words(run: TextRun) -> str:
    return "" if run.kind in _ASIDES else BREAK if run.kind == "break" else run.text


def may_be_term(text: str) -> bool:
    name = tidy(text)
    return 0 < len(name.split()) <= 8 and not name.endswith((".", ":", ",", ";"))


def without_marks(text: str) -> Plain:
    """A block's text without its marks, on one line but for each <br>."""
    return Plain("\n".join(map(tidy, text.split(BREAK))).strip())


def definitions(definition_list: Block) -> list[tuple[list[Block], list[Block]]]:
    """Each run of terms, with the descriptions that they share."""
    groups: list[tuple[list[Block], list[Block]]] = []
    for part in definition_list.children:
        if not groups or (groups[-1][1] and not part.group):
            groups.append(([], []))
        if part.group:
            groups[-1][1].append(part)
        else:
            groups[-1][0].extend(Block("label", part.line, Plain(tidy(name))) for name in part.text.split("\n"))
    return groups


def gloss(blocks: Sequence[Block], *, spaced: bool = False) -> Plain:
    """Blocks as one text, with a line for each item or row. If `spaced`, a list is a paragraph of whole items."""
    parts: list[str] = []
    for at, block in enumerate(blocks):
        text, in_list = "\n".join(_lines(block)), at and block.depth and blocks[at - 1].depth
        if block.marker and block.kind == "paragraph":
            parts += ("\n" if in_list or not spaced else "\n\n", f"- {text}" if spaced or len(blocks) > 1 else text)
        else:
            parts += (" " if spaced and in_list else "\n\n", text)
    return Plain(re.sub(r"\n{3,}", "\n\n", "".join(parts)).strip())


def _lines(block: Block) -> Iterator[str]:
    if block.rows:
        rows = ("; ".join(filter(None, (tidy(cell.text) for cell in row))) for row in block.rows)
        yield from (f"- {row}" for row in rows if row)
    elif block.group == "dl":
        for terms, descriptions in definitions(block):
            said = (", ".join(term.text for term in terms), tidy(gloss(descriptions)))
            yield f"- {': '.join(filter(None, said))}"
    else:
        yield (
            gloss(block.children) if block.group else block.text if block.kind == "code" else without_marks(block.text)
        )
