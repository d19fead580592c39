"""Finds the questions of a page that are not written as headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from core_runtime.importing.interpret.questions import is_question
from core_runtime.importing.parse.document import (
    ANSWERED,
    ASKED,
    BELOW_HEADINGS,
    QUESTION_LABEL,
    Block,
    with_bold_headings,
)
from core_runtime.importing.parse.markup import tidy

NAMES_FAQ = re.compile(r"(?<![a-z])(?:faqs?|(?:asked|common) questions|q ?& ?as?|questions (?:and|&) answers)\b", re.I)
BEFORE_QUESTION = re.compile(rf"(?:(?:\d+(?:\.\d+)*[.):]|\d+(?:\.\d+)+|Q\d+)\s+)?(?:{ASKED}\s*)?")
_BEFORE_LABEL = re.compile(rf"\n(?={ASKED}|{ANSWERED})|(?<=\?) (?={ANSWERED})")
_NUMBER = re.compile(r"\d+\.(?:\d+\.?)+")
_LONGEST_QUESTION = 200


def asks(title: str) -> bool:
    return bool(QUESTION_LABEL.match(title)) or is_question(title) or "? " in title or title.endswith(("?", "？"))


def with_questions(blocks: Sequence[Block], *, everywhere: bool, plain: bool = False) -> list[Block]:
    """The blocks, with a heading for each question that is labelled "Q:" or is a <summary> or <dt>.

    A bold question counts too, `everywhere` or else under a heading that says "FAQ". With `plain`, so does a paragraph
    that only asks something.
    """
    found: list[Block] = []
    under_faq = False
    groups: list[bool] = []  # For each open <details> or <dl>, whether it holds a question.
    # Where headings are the questions, a bold one belongs to an answer.
    bold = sum(block.kind == "heading" and asks(block.text) for block in blocks) < 2
    for block in _cut_at_labels(blocks):
        question = ""
        if block.group == "aside":
            found.append(block)
            continue
        if block.kind == "start":
            groups.append(False)
        if block.kind == "start" or (block.kind == "end" and not groups.pop()):
            continue
        if block.kind == "heading":
            under_faq = bool(NAMES_FAQ.search(block.text))
        elif block.kind == "label":
            question = block.text if asks(block.text) or plain or (everywhere and groups[-1:] == [True]) else ""
            if question and groups:
                groups[-1] = True
        elif block.kind == "paragraph" and block.depth <= 1:
            if found and found[-1].kind == "paragraph" and _NUMBER.fullmatch(found[-1].text) and block.bold:
                block = replace(block, marker=found.pop().text)
            question = _question(block, bold=bold and (everywhere or under_faq), plain=plain)
        if not question:
            found.append(block)
            continue
        # A bold line before a question names a group of them, unless it is all of the last answer.
        if not any(before.rank and asks(before.text) for before in found[-2:-1]):
            found[-1:] = with_bold_headings(found[-1:])
        rank = BELOW_HEADINGS + (block.kind == "label")
        found.append(replace(block, kind="heading", text=tidy(question), rank=rank))
        if answer := block.text[len(question) :].strip():
            found.append(Block("paragraph", block.line, answer))
    return found


def _question(block: Block, *, bold: bool, plain: bool) -> str:
    """The question that a paragraph opens with, if any."""
    first = block.text.partition("\n")[0]
    if QUESTION_LABEL.match(first):
        return first
    if bold and block.bold:
        numbered = not block.depth and _NUMBER.match(block.marker + first) and not _NUMBER.fullmatch(first)
        if block.text[len(block.bold) :].startswith("?"):
            return f"{block.bold}?"
        if block.bold.endswith("?") or (block.bold == first and (asks(first) or numbered)):
            return block.bold
    return first if plain and first.endswith("?") and len(first) <= _LONGEST_QUESTION else ""


def _cut_at_labels(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        first, *rest = _BEFORE_LABEL.split(block.text) if block.kind == "paragraph" else [block.text]
        yield replace(block, text=first, bold=block.bold[: len(first)]) if rest else block
        yield from (Block("paragraph", block.line, text) for text in rest)
