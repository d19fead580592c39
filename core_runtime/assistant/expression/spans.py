"""Typed pieces of text. An answer stays as spans until it is rendered, so that each step can act on their kinds."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from core_runtime.assistant.english.terms import quoted


class Kind(StrEnum):
    WORD = "word"
    VERB = "verb"
    LEAD = "lead"  # what opens a defined term or its gloss: an article, or "the term"
    ARTICLE = "article"  # an article that a register may drop
    COPULA = "copula"  # the verb that joins a term to its gloss
    NOUN = "noun"  # a term that takes a capital at the start of a sentence
    NAME = "name"  # a term that is never altered
    QUOTATION = "quotation"
    LINES = "lines"  # quoted text that keeps its line breaks, such as a list
    DOMAINS = "domains"  # a list, one item a line, of which the register shows the first few
    PROVENANCE = "provenance"
    MARKER = "marker"
    STOP = "stop"  # punctuation, printed with no space before it


class Span(NamedTuple):
    kind: Kind
    text: str


Spans = tuple[Span, ...]

COMMA, COLON = (Span(Kind.STOP, mark) for mark in ",:")
_ENDED = re.compile(r"[.!?…:][\"”’)]*$")
# A pack's text can hold line breaks and terminal codes as escapes. Only `LINES` may break an answer's line.
_BREAK, _CONTROL = re.compile(r"[\t-\r]+"), re.compile(r"[\x00-\x1f\x7f-\x9f]")
_KEEPS_CASE = (Kind.NAME, Kind.QUOTATION, Kind.PROVENANCE)
_SET_APART = frozenset({Kind.DOMAINS, Kind.STOP})


def say(text: str) -> Span:
    return Span(Kind.WORD, text)


def quote(text: str) -> Span:
    return Span(Kind.QUOTATION, quoted(text))


def joined(clauses: Iterable[Spans]) -> Spans:
    """Clauses as one series: "a, b, and c"."""
    series = list(clauses)
    spans = series[0]
    for at, clause in enumerate(series[1:], start=2):
        spans = (*spans, COMMA, *([say("and")] if at == len(series) else []), *clause)
    return spans


def phrase(spans: Spans) -> str:
    """Spans as running text, with no capital and no full stop added."""
    parts = []
    for kind, text in spans:
        if kind not in _SET_APART and text.isprintable():
            parts.append(" " + text)
            continue
        if kind is Kind.DOMAINS:
            head, _, last = text.rpartition("\n")
            text = head.replace("\n", ", ") + " and " + last if head else last
        if not text.isprintable():
            text = "\n".join(map(_printable, text.split("\n"))) if kind is Kind.LINES else _printable(text)
        parts.append(text if kind is Kind.STOP or text[:1] == "\n" else " " + text)
    return "".join(parts)[1:]


def _printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", _BREAK.sub(" ", text))


def sentence(spans: Spans, *, capital: bool = True) -> str:
    text = phrase(spans)
    if capital and spans[0].kind not in _KEEPS_CASE and text.partition(" ")[0].partition("-")[0].islower():
        text = text[0].upper() + text[1:]
    is_ended = not text[-1:].isalnum() and _ENDED.search(text[-4:])
    return text if is_ended or spans[-1].kind is Kind.LINES else text + "."
