"""Plurals, the indefinite article, and whether a noun takes one."""

import re
import unicodedata
from functools import cache, lru_cache

from core_runtime.assistant.english.lexicon import closed, is_noun, paradigms, table
from core_runtime.packs.models.grammar import NounClass

_AFTER_HEAD = closed("as at by for from in of on per to under with without")
_MASS_ENDINGS = ("ness", "ism", "ology", "ics", "ware", "bility", "ization", "isation", "graphy", "osis", "itis")
_FIRST_WORD = re.compile(r"\W*(\d+|[^\W\d_]*)")
_SILENT_H = re.compile(r"hour|honest|honou?r|heir")
_SOUNDS_Y_OR_W = re.compile(r"eu|ewe|one\b|once|ouija|uni(?![mnd]|ron)|unid[i]|unanim|unary|u[bfgklrstv][aeiouy]|ukr")
_SPOKEN_AS_WORDS = closed("fifo lan lifo ram rest rom sim sin faq fat man mac nat mime")


@cache
def _irregular() -> tuple[dict[str, str], dict[str, str]]:
    rows = paradigms("irregular_nouns")
    return {row[0]: row[1] for row in reversed(rows)}, {many: one for one, many in rows}


def add_s(word: str) -> str:
    """The regular -s form of a noun or a verb."""
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    if len(word) > 1 and word.endswith("y") and word[-2] not in "aeiou":
        return word[:-1] + "ies"
    return word + "s"


@lru_cache(maxsize=20_000)
def plural(word: str) -> str:
    """The plural of one word."""
    if is_acronym(word):
        return word + "s"
    if known := _irregular()[0].get(word.lower()):
        return word[0] + known[1:]
    return word[:-2] + "es" if word.endswith("sis") else add_s(word)


@lru_cache(maxsize=20_000)
def singulars(word: str) -> tuple[str, ...]:
    """Each lower-case word of which `word` could be the plural. The caller knows which of them exist."""
    found = [one] if (one := _irregular()[1].get(word)) else []
    if word.endswith("s") and word not in table("singular_in_s"):
        stems = (word[:-1], word[:-2], word[:-3] + "y", word[:-2] + "is")
        found += [stem for stem in stems if stem and word in (add_s(stem), plural(stem))]
    if word.endswith("men"):
        found.append(word[:-3] + "man")
    return tuple(found)


@lru_cache(maxsize=20_000)
def is_known_noun(word: str) -> bool:
    """Whether the word tables have a lower-case word as a noun, in either number."""
    return is_noun(word) or any(map(is_noun, singulars(word)))


def looks_plural(word: str) -> bool:
    """Whether a lower-case word is, by its form, a plural."""
    if (one := _irregular()[1].get(word)) and word not in table("mass_nouns"):
        return one != word
    return (
        len(word) > 3
        and word.endswith("s")
        and not word.endswith(("ss", "us", "is", "ics", "'s"))
        and word not in table("singular_in_s")
    )


def head_position(words: list[str]) -> int:
    """Where the head noun of a phrase stands: last, or before its first preposition."""
    return next((at - 1 for at, word in enumerate(words) if at and word.lower() in _AFTER_HEAD), len(words) - 1)


def head_of(phrase: str) -> str:
    words = phrase.partition(" (")[0].split() or [phrase]
    return words[head_position(words)].strip(",")


def plural_phrase(phrase: str) -> str:
    words = phrase.split()
    at = head_position(words)
    return " ".join([*words[:at], plural(words[at]), *words[at + 1 :]])


def is_acronym(word: str) -> bool:
    """Whether a word is written as an abbreviation: SLA, IaaS, gRPC, CO2."""
    if " " in word or word.islower():
        return False
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and 2 * capitals >= sum(map(str.isalpha, word))


def indefinite_article(phrase: str) -> str:
    """Choose "a" or "an" by the sound that the phrase starts with."""
    first = _FIRST_WORD.match(unicodedata.normalize("NFD", phrase).replace("\u0301", ""))
    return _article_before(first[1] if first else "")


@lru_cache(maxsize=4096)
def _article_before(word: str) -> str:
    lower = word.lower()
    if word.isdigit():
        vowel = word[0] == "8" or (word[:2] in ("11", "18") and len(word) in (2, 4, 5))
    elif _is_spelled_out(word):
        vowel = lower[0] in "aefhilmnorsx"
    else:
        vowel = bool(_SILENT_H.match(lower)) or (lower[:1] in tuple("aeiou") and not _SOUNDS_Y_OR_W.match(lower))
    return "an" if vowel else "a"


def _is_spelled_out(word: str) -> bool:
    lower = word.lower()
    if len(word) == 1 or (word and not re.search("[aeiouy]", lower)) or (word[1:2].isupper() and word[0].islower()):
        return True
    if not word.isupper() or lower in _SPOKEN_AS_WORDS:
        return False
    return len(word) <= 3 or not re.match(r"([^aeiou]|s[chklmnptw]|f[lr])?[aeiou][^aeiou]", lower)


def known_class(term: str) -> NounClass | None:
    """The class that the word tables give a term, or None where they leave it open."""
    head = head_of(term)
    lower = head.lower()
    if is_acronym(head):
        return None
    count, mass = lower in table("count_nouns") or lower in table("person_nouns"), lower in table("mass_nouns")
    if count or mass:
        return None if count and mass else NounClass.COUNT if count else NounClass.MASS
    if lower.endswith(_MASS_ENDINGS) or (lower.endswith("ing") and len(lower) > 5):
        return NounClass.MASS
    if looks_plural(lower) and (head == lower or any(stem in table("count_nouns") for stem in singulars(lower))):
        return NounClass.PLURAL
    return None
