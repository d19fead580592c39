"""A sentence as the words that carry its meaning, each with the part that it plays in a comparison."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import ARTICLES, FUNCTION_WORDS, PREPOSITIONS, closed, is_adverb
from core_runtime.assistant.english.verbs import base_of_participle, base_of_past
from core_runtime.assistant.matching.words import stem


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
    + r"|(?P<number>(?:(?<![\w)%])[-−])?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*|[¼-¾⅐-⅞])"
    + r"|(?P<word>[^\W\d_]+(?:['’][^\W\d_]+)?(?:\+\+|#)?)"
    + r"|(?P<sign>[$€£¥°<>≤≥=≠+×]|(?<=\d)[-–](?=\d))|(?P<stop>[,;:()—|]|\s[-–]+\s|\.)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"(?:(?<![\w)%])-)?(?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*|[^\W\d_]+|[$€£¥°<>≤≥=≠+×%#?]")
# In these symbols the case of a letter is the meaning: Mb and MB, mW and MW.
_CASED_UNIT = re.compile(r"(?:(?<=\d)|(?<=\d ))(?:([kKMGT])([bB])(?=ps\b|\b)|([mM])(?=(?:Wh?|V|Ah?|Hz|Pa|J)\b))")
_SPELT = {"k": "kilo", "K": "kilo", "m": "milli", "M": "mega", "G": "giga", "T": "tera", "b": "bit", "B": "byte"}
_LETTER_A = re.compile(r"(?<=\w )A\b")
_NUMBERS = {
    word: str(value)
    for words, values in (
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety hundred", range(20, 101, 10)),
    )
    for word, value in zip(words.split(), values, strict=True)
}
_SAME = {
    "can": "may",
    "could": "might",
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
        (Role.NEGATION, closed("not nor neither none nobody nothing without non")),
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
_ATTRIBUTION = re.compile(
    r"(?i)\W*(?:(?:yes|no|sure|correct|right|well|first|second|third|next|also|however|additionally|furthermore)[,!]\s*"
    r"|(?:according to|based on|as (?:stated|mentioned|noted|described) in|as per|per) (?:the|our|this|these|passage)"
    r"[^,]{0,60},\s*"
    r"|(?:the )?(?:passages?|sources?|polic(?:y|ies)|handbook|manual|documents?|glossary|faq)(?: \d)? (?:also )?"
    r"(?:says?|states?|notes?|mentions?|explains?|indicates?|suggests?) that\s*"
    r"|(?:please )?(?:note|remember|keep in mind) that\s*"
    r"|it(?: is|['’]s) (?:also )?(?:important to note|worth noting) that\s*)*+"
)


def plain_words(sentence: str) -> tuple[str, ...]:
    """What a quotation must keep: every word but the articles, and every number and sign, in order."""
    cased = _CASED_UNIT.sub(_spelt, _LETTER_A.sub("aa", unicodedata.normalize("NFKC", sentence)))
    folded = cased.casefold().replace("’", "'").replace("−", "-")
    return tuple(word for word in _PLAIN.findall(folded) if word not in ARTICLES)


def _spelt(unit: re.Match[str]) -> str:
    return "".join(_SPELT[letter] for letter in unit[0])


def claim_words(sentence: str) -> list[ClaimWord]:
    """An opening such as "According to the handbook," is left out."""
    opening = _ATTRIBUTION.match(sentence)
    words, clause = [], 0
    for found in _TOKEN.finditer(sentence, opening.end() if opening else 0):
        group = found.lastgroup or ""
        if group == "number":
            number = re.sub(r",(?=\d{3}\b)", "", unicodedata.normalize("NFKC", found[0])).replace("−", "-")
            words.append(ClaimWord(number.replace("⁄", "/"), Role.NUMBER, *found.span(), clause))
            continue
        text = list(_PHRASES)[int(group[1:])] if group[1:].isdigit() else found[0].casefold()
        if group == "word" and (unit := _CASED_UNIT.match(sentence, found.start())):
            text = _spelt(unit) + text[len(unit[0]) :]
        if (
            group == "word"
            and text in _NAMES_TOO
            and found[0].istitle()
            and _IN_A_CLAUSE.match(sentence, found.start())
        ):
            words.append(ClaimWord(found[0], Role.CONTENT, *found.span(), clause))
            continue
        clause += group == "stop" or text in _NEW_CLAUSE
        if text and group != "stop":
            words += [
                ClaimWord(key, role, *found.span(), clause, role is Role.CONTENT and is_adverb(text))
                for key, role in _read(text)
            ]
    return words


@lru_cache(maxsize=1 << 16)
def _read(text: str) -> tuple[tuple[str, Role], ...]:
    return tuple(filter(None, map(_keyed, _opened(unicodedata.normalize("NFKC", text).replace("’", "'")))))


def _opened(word: str) -> Iterator[str]:
    """The words of a contraction."""
    if word == "cannot" or word.endswith("n't"):
        yield {"cannot": "can", "can't": "can", "won't": "will", "shan't": "must"}.get(word, word[:-3])
        yield "not"
    else:
        word, _, ending = word.partition("'")
        yield word
        if ending in ("re", "m") or (ending == "s" and word in FUNCTION_WORDS):
            yield "is"
        elif len(ending) > 2:
            yield ending


def _keyed(word: str) -> tuple[str, Role] | None:
    word = _SAME.get(word, word)
    if word in _NUMBERS:
        return _NUMBERS[word], Role.NUMBER
    if role := _ROLES.get(word):
        return word, role
    if word in _IDLE:
        return None
    return stem(base_of_past(word) or base_of_participle(word) or word), Role.CONTENT
