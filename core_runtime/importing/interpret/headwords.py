"""Derives a lemma and aliases from a term that has brackets or an acronym, or starts with "the"."""

import re
from itertools import pairwise

from core_runtime.assistant.english.lexicon import closed
from core_runtime.assistant.english.nouns import is_acronym
from core_runtime.text.negation import NEGATIVE_WORDS

_BRACKETED = re.compile(r"([^()]*[^()\s]) ?\(([^()]+)\)")
_BETWEEN_NAMES = re.compile(r"[,;:] |/| [-–—=|] | or ")
_LONGEST_PAIR = 300
_DESIGNATOR = re.compile(r".{1,2}|[IVXivx]+|.*\d.*")
_EXCLUDING = NEGATIVE_WORDS | closed("except excluding excl")
_OF_A_PAIR = closed("both either pair ratio respectively versus vs")


def split_acronym(term: str) -> tuple[str, tuple[str, ...]]:
    """The lemma and its aliases: the long form and the acronym, in either order, in brackets or side by side."""
    if found := _BRACKETED.fullmatch(term):
        outside, inside = found[1], found[2].strip()
        for long, short in ((outside, inside), (inside, outside)):
            if _abbreviates(short, long):
                return long, (short,)
        if _is_symbol_of(inside, outside):
            return outside, (inside,)
    for mark in _BETWEEN_NAMES.finditer(term[:_LONGEST_PAIR]):
        left, right = term[: mark.start()].strip(), term[mark.end() :].strip()
        for long, short in ((left, right), (right, left)):
            if " " not in short and short not in re.findall(r"\w+", long) and _abbreviates(short, long):
                return long, (short,)
    return term, ()


def bare_term(lemma: str) -> str | None:
    """The lemma without its bracketed qualifier: "bank" for "bank (river)".

    None if it has no qualifier, or if dropping it changes the meaning, as in "Schedule (B)" or "cost (non-cash)".
    """
    if not (found := _BRACKETED.fullmatch(lemma)):
        return None
    if found[2] in ("s", "es"):
        return found[1]
    qualifies = " (" in lemma and _EXCLUDING.isdisjoint(re.findall(r"\w+", found[2].lower()))
    return found[1] if qualifies and not _DESIGNATOR.fullmatch(found[2]) else None


def slashed_names(term: str, definition: str) -> tuple[str, ...]:
    """The names in "quay / wharf", where the definition shows that they name one thing. Otherwise none.

    It must describe one thing ("A ...") without using the names or speaking of a pair. The names must be words, as many
    on each side ("gross / net income" shares one), and not a pair such as "input / output" or "lessor / lessee".
    """
    names = tuple(term.split(" / "))
    if len(names) < 2 or not definition.lower().startswith(("a ", "an ")):
        return ()
    sides = [re.split(r"[ -]", name) for name in names]
    words = [word for side in sides for word in side]
    if len(set(map(len, sides))) > 1 or not all(word.isalpha() and word[1:].islower() for word in words):
        return ()
    said = set(re.findall(r"\w+", definition.lower()))
    lower = [name.lower() for name in names]
    mentioned = any(said.issuperset(re.split(r"[ -]", name + ending)) for name in lower for ending in ("", "s"))
    paired = any(one[:3] == other[:3] or one[-3:] == other[-3:] for one, other in pairwise(lower))
    return () if mentioned or paired or not _OF_A_PAIR.isdisjoint(said) else names


def without_the(name: str) -> str | None:
    """The name without its leading "the", or None. Questions are looked up without the article."""
    return name[4:] if name.startswith(("the ", "The ")) else None


def _abbreviates(short: str, long: str) -> bool:
    """Whether the letters of an acronym occur in order in the long form, from its start."""
    if not short or not is_acronym(short.split()[0]) or len(short) >= len(long) or is_acronym(long):
        return False
    letters = [letter for letter in short.removesuffix("s").lower() if letter.isalpha()]
    text = long.lower().removeprefix("the ")
    remaining = iter(text)
    return text.startswith((letters[0], "e" + letters[0])) and all(letter in remaining for letter in letters)


def _is_symbol_of(short: str, long: str) -> bool:
    """Whether two letters shorten one word, as in "Calcium (Ca)". One letter could as well number it: "Block (B)"."""
    return (
        bool(re.fullmatch(r"[A-Z][a-z]", short))
        and " " not in long
        and long[0].upper() == short[0]
        and short[1] in long[1:]
    )
