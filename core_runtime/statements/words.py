"""A sentence as the words that carry its meaning, each with the part that it plays in a comparison."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import ARTICLES, FUNCTION_WORDS, PREPOSITIONS, closed, is_adverb
from core_runtime.assistant.english.verbs import base_of_participle, base_of_past
from core_runtime.assistant.matching.words import stem
from core_runtime.text.negation import NEGATIVE_WORDS
from core_runtime.text.sentences import TextSpan
from core_runtime.text.tokens import open_contractions
from core_runtime.text.units import Unit, units_named
from core_runtime.text.values import TextValue, values_in

Keys = frozenset[str]


class Role(Enum):
    CONTENT = auto()
    NUMBER = auto()
    NEGATION = auto()
    MODAL = auto()
    CONDITION = auto()
    LIMIT = auto()
    """A quantifier, a comparison, or a word of time or degree: "all", "before", "usually"."""
    LINK = auto()
    """A preposition, "and", "or" or "is"."""


class ClaimWord(NamedTuple):
    """`key` is the same for every form of a word. `clause` counts the commas and conjunctions before it."""

    key: str
    role: Role
    start: int
    end: int
    clause: int
    is_adverb: bool = False
    value: TextValue | None = None
    """What a number, or its unit, is part of."""
    units: tuple[Unit, ...] = ()
    """What the word may mean as a unit with no number, as in "per month"."""

    @property
    def span(self) -> TextSpan:
        return self.start, self.end


_PHRASES = {
    "must": "have to|has to|had to|need to|needs to|(?:is|are) required to|(?:is|are) obliged to|shall",
    "may": "(?:is|are) (?:allowed|permitted|able) to",
    "should": "ought to",
    "if": "as long as|so long as|provid(?:ed|ing) that"
    "|provided(?= (?:the|an?|you|your|it|they) .*\\b(?:is|are|has|have)\\b)"
    "|(?<=, )provid(?:ed|ing)|assuming|on condition that|in case|in the event that",
    "except": "apart from|other than|excluding|with the exception of",
    "subject_to": "subject to|depending (?:up)?on|depends? (?:up)?on",
    "at_most": r"at most|up to(?= \W?\d)|no more than|not more than|a maximum of",
    "at_least": "at least|no less than|no fewer than|a minimum of",
    "over": r"more than|greater than|above(?= \W?\d)|over(?= \W?\d)",
    "under": r"less than|fewer than|below(?= \W?\d)|under(?= \W?\d)",
    "before": "prior to",
    "and": "as well as|&",
    "percent": "per cent|%",
    "": r"not only|for (?:example|instance)|in (?:addition|order|summary|conclusion|general|other words)|e\.g\.|i\.e\.",
}
_TOKEN = re.compile(
    "|".join(rf"(?P<p{at}>(?<![^\W\d])(?:{phrases})(?![^\W\d]))" for at, phrases in enumerate(_PHRASES.values()))
    + r"|(?P<value>10*)"
    + r"|(?P<word>[^\W\d_]+(?:['’][^\W\d_]+)?(?:\+\+|#)?)"
    + r"|(?P<sign>[$£¥¢฿₠-₿°<>≤≥=≠+×]|(?<=\d)[-–](?=\d))|(?P<stop>[,;:()—|]|\s[-–]+\s|\.)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"(?:(?<![\w)%])-)?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*|[^\W\d_]+|[$£¥¢฿₠-₿°<>≤≥=≠+×%#?]")
_SAME = {
    "can": "may",
    "could": "might",
    "shall": "must",
    "never": "not",
    "no": "not",
    "fewer": "less",
    "each": "every",
    "-": "to",
    "–": "to",
}
_SAME |= {"when": "if", "whenever": "if", "into": "in", "onto": "on", "upon": "on"}
_SAME |= dict.fromkeys(closed("am are be been being was were"), "is")
_ROLES = {
    word: role
    for role, words in (
        (Role.LINK, PREPOSITIONS | closed("and or is because")),
        (Role.NEGATION, NEGATIVE_WORDS),
        (Role.MODAL, closed("must may might should would")),
        (Role.CONDITION, closed("if unless except only until subject_to otherwise once while")),
        (
            Role.LIMIT,
            closed(
                "all every always some most many few several more less least at_most at_least over under before after "
                "within usually often sometimes typically generally normally rarely seldom half twice almost nearly "
                "thousand million billion both either above below inside outside off against < > ≤ ≥ ≠"
            ),
        ),
    )
    for word in words
}
_NEW_CLAUSE = closed("and or but which whereas although though because so then while if unless when until except")
# Words that join a sentence to its neighbours, or say where it was read.
_IDLE = (FUNCTION_WORDS - _ROLES.keys()) | closed(
    "actually additionally alternatively finally firstly furthermore have having lastly meanwhile moreover overall "
    "please secondly simply specifically"
)
# With a capital inside a clause these are names: "Plan A", "the Plus tier", "in May".
_NAMES_TOO = closed("a may plus us will")
_IN_A_CLAUSE = re.compile(r"(?<=\w )")
OPENING_MARKS = r"(?:(?![-−+]?[$£¥¢฿₠-₿] ?\d|[-−.]\d)\W)*"
"""Those that open a sentence, up to the sign of an amount such as "£3" or "-5"."""
ATTRIBUTION = re.compile(
    rf"(?i){OPENING_MARKS}(?:(?:yes|no|sure|correct|right|well|first|second|third|next|also|however|additionally|furthermore|overall)[,!]\s*"
    r"|(?:according to|based on|as (?:stated|mentioned|noted|described) in|as per|per) (?:the|our|this|these|passage)"
    r"[^,]{0,60},\s*"
    r"|(?:the |these )?(?:passages?|sources?|polic(?:y|ies)|handbook|manual|documents?|article|glossary|faq)"
    r"(?: \d(?:,? (?:and )?(?:passage )?\d)*)? (?:also |both |all )?"
    r"(?:says?|states?|notes?|mentions?|explains?|indicates?|suggests?) that\s*"
    r"|(?:please )?(?:note|remember|keep in mind) that\s*"
    r"|it(?: is|['’]s) (?:also )?(?:important to note|worth noting) that\s*)*+"
)


def plain_words(sentence: str) -> tuple[str, ...]:
    """What a quotation must keep: every word but the articles, and every number and sign, in order."""
    words = _PLAIN.findall(unicodedata.normalize("NFKC", sentence).replace("−", "-"))
    folded = (
        word
        if (word == "A" and before[-1:].isalnum()) or (before[-1:].isdigit() and _is_cased(word))
        else word.casefold()
        for before, word in pairwise(("", *words))
    )
    return tuple(word for word in folded if word not in ARTICLES)


def _is_cased(unit: str) -> bool:
    """Whether the case of a letter is the meaning: Mb and MB, mW and MW."""
    return len(unit) > 1 and units_named(unit) != units_named(unit.lower())


def claim_words(sentence: str) -> list[ClaimWord]:
    """An opening such as "According to the handbook," is left out."""
    values = {value.span[0]: value for value in values_in(sentence)}
    # Each value stands as one run of figures, however it is written.
    masked = list(sentence)
    for start, end in (value.span for value in values.values()):
        masked[start:end] = "1".ljust(end - start, "0")
    words: list[ClaimWord] = []
    clause = 0
    skipped = opening.end() if (opening := ATTRIBUTION.match(sentence)) else 0
    for found in _TOKEN.finditer("".join(masked), skipped):
        group = found.lastgroup or ""
        if group == "value":
            words += _value_words(sentence, values[found.start()], clause)
            continue
        text = list(_PHRASES)[int(group[1:])] if group[1:].isdigit() else found[0].casefold()
        is_capitalised = group == "word" and found[0].istitle() and _IN_A_CLAUSE.match(sentence, found.start())
        if is_capitalised and text in _NAMES_TOO:
            words.append(ClaimWord(found[0], Role.CONTENT, *found.span(), clause))
            continue
        clause += group == "stop" or text in _NEW_CLAUSE
        if text and group != "stop":
            units = units_named(found[0]) if len(text) > 1 or group == "sign" else ()
            words += [
                ClaimWord(key, role, *found.span(), clause, role is Role.CONTENT and is_adverb(text), None, units)
                for key, role in _read(text)
            ]
    return words


@lru_cache(maxsize=1 << 14)
def content_keys(text: str) -> Keys:
    """The words and figures that say what a text is about."""
    return frozenset(word.key for word in claim_words(text) if word.role in (Role.CONTENT, Role.NUMBER))


def figures_of(keys: Iterable[str]) -> set[str]:
    return {key for key in keys if any(map(str.isdigit, key))}


def without_links(words: Iterable[ClaimWord]) -> list[ClaimWord]:
    return [word for word in words if word.role is not Role.LINK]


def values_of(words: Iterable[ClaimWord]) -> list[TextValue]:
    return list(dict.fromkeys(word.value for word in words if word.value))


def _value_words(sentence: str, value: TextValue, clause: int) -> Iterator[ClaimWord]:
    """The number and then its unit, wherever that is written."""
    start, end = value.span
    if not value.unit:
        # In a range, the number has the unit of the other end.
        implied = sorted({f" {one.unit}" for one in value.readings if one.unit.kind not in ("number", "code")})
        yield ClaimWord(value.number + "".join(implied), Role.NUMBER, start, end, clause, value=value)
        return
    unit = sentence[slice(*value.unit)]
    if value.unit[1] == end:
        end = start + len(sentence[start : value.unit[0]].rstrip(" -"))
    else:
        start = end - len(sentence[value.unit[1] : end].lstrip(". "))
    yield ClaimWord(value.number, Role.NUMBER, start, end, clause, value=value)
    yield ClaimWord(unit if _is_cased(unit) else stem(unit.lower()), Role.CONTENT, *value.unit, clause, value=value)


@lru_cache(maxsize=1 << 16)
def _read(text: str) -> tuple[tuple[str, Role], ...]:
    """A possessive ending is dropped."""
    opened = open_contractions(unicodedata.normalize("NFKC", text))
    return tuple(filter(None, map(_keyed, re.sub(r"['’](?:\w\w?$)?", " ", opened).split())))


def _keyed(word: str) -> tuple[str, Role] | None:
    word = _SAME.get(word, word)
    if role := _ROLES.get(word):
        return word, role
    if word in _IDLE:
        return None
    return stem(base_of_past(word) or base_of_participle(word) or word), Role.CONTENT
