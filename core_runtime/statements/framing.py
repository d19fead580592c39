"""Tells what a sentence claims from what only frames an answer."""

import re

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, closed
from core_runtime.text.negation import NEGATIONS
from core_runtime.text.sentences import blanked
from core_runtime.text.tokens import words_of

_MARKER = re.compile(
    r"^(?:[\s#]|>\s|[-*+•–]\s|\(?\d{1,2}[.)]\s|\d{1,2} +(?=[A-Z][a-z]+ |STEP)|\(?[a-z]\)\s"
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


ADDRESS = re.compile(r" \(https?://\S+\)")
"""Where a link leads, which an import writes after its words."""


def bare(sentence: str) -> str:
    """The sentence with its list marker and tags blanked, so that places within it stay the same."""
    return blanked(_MARKER, blanked(TAG, sentence))


def is_framing(sentence: str) -> bool:
    """Whether a sentence is only a courtesy, a tag, or a "yes" or "no" that means nothing without its question."""
    words = words_of(bare(sentence))
    return " ".join(words) in _VERDICTS or (_FRAMING.issuperset(words) and (not words or not _TALK.isdisjoint(words)))
