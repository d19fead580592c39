"""Changes a part of an entry and keeps the rest: some words of its definition, or what its acronym stands for."""

import re
from typing import NamedTuple

from core_runtime.assistant.english.terms import quoted
from core_runtime.assistant.expression.acronyms import spells
from core_runtime.assistant.knowledge.rows import Sense

_PIECE_ENDS = re.compile(r"[.;:,()\n—–]|\s-\s|\b(?i:stands for|short for|is|means)\b")


class Amended(NamedTuple):
    """`names` is the lemma and the aliases, or empty if none of them changes."""

    gloss: str
    names: tuple[str, ...] = ()


def with_words_replaced(sense: Sense, old: str, new: str) -> Amended | str:
    """The entry with the one place that says `old` changed, or else why it cannot be."""
    places = list(_pattern(old).finditer(sense.gloss))
    if len(places) == 1:
        return Amended(sense.gloss[: places[0].start()] + new + sense.gloss[places[0].end() :])
    said = f"the definition of {quoted(sense.lemma)}"
    if places:
        return f"{said} says {quoted(old, 80)} {len(places)} times. Quote more of the words around it."
    return f"{said} does not say {quoted(old, 80)}. Quote its words as they stand."


def with_expansion(sense: Sense, acronym: str, expansion: str) -> Amended:
    """The entry with the new expansion wherever the old one stood, in a name or in the definition."""
    pieces = [piece.strip() for text in (*sense.names, sense.gloss) for piece in _PIECE_ENDS.split(text)]
    olds = [re.sub(r"(?i)^(?:the|an?) ", "", one) for one in pieces if one != acronym and spells(one, acronym)]
    if not olds and acronym not in sense.lemma:
        olds = [sense.lemma]
    if not olds:
        is_only_an_expansion = len(sense.gloss.split()) <= len(acronym) + 2
        kept = f"{acronym} stands for {expansion}. {sense.gloss[:1].upper()}{sense.gloss[1:]}"
        return Amended(expansion if is_only_an_expansion else kept)
    old = re.compile("|".join(_pattern(one).pattern for one in sorted(olds, key=len, reverse=True)), re.IGNORECASE)
    gloss, *names = (old.sub(lambda _: expansion, text) for text in (sense.gloss, *sense.names))
    return Amended(gloss, tuple(dict.fromkeys(names)) if tuple(names) != sense.names else ())


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, words.split())) + r"(?!\w)", re.IGNORECASE)
