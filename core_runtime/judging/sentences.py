"""Cuts any text into sentences, and tells those that claim something from those that only frame an answer."""

import re
from collections.abc import Iterator

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, NEGATIONS, closed
from core_runtime.judging.claim import TextSpan

# Text that was scraped or pasted often lacks the space after a full stop.
_END = re.compile(r"""(?<![.!?…])[.!?…]++["”’')\]*_]*+(?=\s|$|(?<=[a-z]{2}[.!?])(?:\*?[A-Z][a-z\s]|\d+ ))|\n""")
_NO_END_AFTER = re.compile(
    r"(?:\b(?i:mrs?|ms|dr|prof|st|vs|approx|e\.g|i\.e|cf|fig|incl|excl)|(?<![\w°])[A-Z]|(?:^|[.:>“]\s?)\s*\d{1,2})\.\Z"
)
_SHORTENED = re.compile(r"(?:\b[A-Z]\w{0,3}|\betc|\.\w)\. +[a-z]|\bNo\. \d")
_WRAPPED = re.compile(r"\n[ \t]*(?:[a-z]{2}|a |\d+ [a-z])")
_LONG_LINE = 60
_MARKER = re.compile(
    r"(?:[\s#]|>\s|[-*+•–]\s|\(?\d{1,2}[.)]\s|\d{1,2} +(?=[A-Z][a-z]+ |STEP)|\(?[a-z]\)\s"
    r"|\**(?i:step|passage) \d{1,2}\**\s?[:.)-]\**)*+"
)
TAG = re.compile(
    r"\b(?:pack|teaching|curriculum)-grounded \([a-z0-9_]+\)\.?|\[lens\([a-z0-9_]+\):[^\]\n]*\]"
    r"|\[approximate\]|\[draft: these packs are not ratified\]|\(not authoritative\)"
    r"|\[\d{1,2}\]|(?i:\((?:(?:see|from|source:?|according to|as (?:\w+ )?in) )?(?:passage|source)s? \d[\d, &and-]*\))"
)
"""Marks of provenance and citations, which say nothing of the subject."""
# Words about the conversation itself. A sentence made of these and function words alone claims nothing.
_TALK = closed(
    "absolutely additional answer answers ask asked asking assist assistance away based brief certainly clarification "
    "context correct course details else enquiry feel follow following follows free further given glad good great "
    "happy have hello help helpful helps here hesitate hi hope information know let like look luck need okay passage "
    "passages please provided question questions reach reply response right steps summary sure thank thanks true "
    "closest match welcome yes d ll m re s ve"
)
_VERDICTS = ("no", "that is so", "the packs say otherwise")
_FRAMING = (FUNCTION_WORDS | _TALK) - NEGATIONS - closed("must shall cannot may only unless")


def sentences_of(text: str) -> Iterator[TextSpan]:
    """Where each sentence or line of a list is. Only white space lies between them."""
    start = 0
    for end in _END.finditer(text):
        if _is_an_end(text, start, end):
            yield from _trimmed(text, start, end.end())
            start = end.end()
    yield from _trimmed(text, start, len(text))


def _is_an_end(text: str, start: int, end: re.Match[str]) -> bool:
    at = end.start()
    if end[0] == "\n":
        line = text[max(at - _LONG_LINE, 0) : at]
        is_full = len(line) == _LONG_LINE and "\n" not in line and not line.rstrip().endswith((":", "|"))
        return not (is_full and _WRAPPED.match(text, at))
    shortened = _SHORTENED.search(text, max(at - 4, 0), at + 3)
    return not (
        _NO_END_AFTER.search(text[max(start, at - 12) : end.end()]) or (shortened and shortened.end() == at + 3)
    )


def _trimmed(text: str, start: int, end: int) -> Iterator[TextSpan]:
    piece = text[start:end]
    if stripped := piece.strip():
        start += len(piece) - len(piece.lstrip())
        yield start, start + len(stripped)


def bare(sentence: str) -> str:
    """The sentence with its list marker and tags blanked, so that places within it stay the same."""
    sentence = TAG.sub(lambda found: " " * len(found[0]), sentence)
    marker = _MARKER.match(sentence)
    return " " * marker.end() + sentence[marker.end() :] if marker else sentence


def is_framing(sentence: str) -> bool:
    """Whether a sentence is only a courtesy, a tag, or a "yes" or "no" that means nothing without its question."""
    words = re.findall(r"[^\W_]+", bare(sentence).lower())
    return " ".join(words) in _VERDICTS or (_FRAMING.issuperset(words) and (not words or not _TALK.isdisjoint(words)))
