"""Splits a sentence into tokens and gives each every class that it could have.

A word that could change the logic and is not modelled (a modal, a numeral, "most", an adverb) gets no class, so no
rule can take it, and the sentence is refused there.
"""

import re
from collections.abc import Callable
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from core_runtime.assistant.english.lexicon import (
    FUNCTION_WORDS,
    NUMBERS,
    PREPOSITIONS,
    closed,
    is_adverb,
    is_noun,
    table,
)
from core_runtime.assistant.english.nouns import is_known_noun, looks_plural, singulars
from core_runtime.assistant.english.verbs import base_of, base_of_participle, base_of_past, is_third_person
from core_runtime.assistant.reading.logic.chart import Token
from core_runtime.text.sentences import TITLES

_PIECE = re.compile(
    rf"(?i:\b(?:{TITLES})\.(?=\s))|<[-=]+>|[-=]+>|&&|\|\||/\\|\\/|n['’]t\b|['’]s\b|(?<=s)['’](?!\w)"
    r"|\b[A-Z]\.(?= ?[A-Z])"
    r"|(?:(?!n['’]t\b)[\w\u0300-\u036f]|(?<=\w)-(?=\w)|(?<=\b[OD])['’](?=[A-Z]))+|\S"
)
_SPELLINGS = {
    spelling: word
    for word, spellings in {
        "~": "~ ¬ ! ∼",
        "&": "& && ∧ ^ /\\",
        "∨": "| || ∨ \\/",
        "→": "-> --> => ==> → ⇒ ⊃ ⟹",
        "↔": "<-> <--> <=> <==> ↔ ⇔ ≡ ⟺",
        "not": "n't n’t",
        "in": "inside",
        "'s": "'s ’s ' ’",
        "(": "( [",
        ")": ") ]",
    }.items()
    for spelling in spellings.split()
}
_RELATING = PREPOSITIONS - closed(
    "as besides despite during except excluding minus per plus since than till unlike until versus without"
)
_PLURAL_MODIFIERS = closed("sports sales arts arms systems operations human-rights savings customs")
_STATES = closed("on off up down in out inside outside here home away present even")
_GRAMMATICAL = (
    FUNCTION_WORDS
    | NUMBERS
    | closed("certain wo ca implies true false whose let given suppose assume numerous various multiple enough")
)


class SentenceOptions(NamedTuple):
    """How a sentence is to be read. `start` is the grammar's symbol: sentence, question, or run for comma splices.

    In a `conversation`, "a dog is ..." is about every dog, and fewer words are guessed at. This is apart from the
    grammar, which a question about a term never loads.
    """

    start: str = "sentence"
    people_means_anything: bool = False
    conversation: bool = False
    symbolic: bool = False
    is_term: Callable[[str], bool] | None = None


class TokenOptions(IntEnum):
    """Which extra class a known word may take, beyond those in the word tables. Unknown words may take any."""

    NONE = auto()
    AS_NOUN = auto()
    AS_VERB = auto()


def tokenize(sentence: str, is_term: Callable[[str], bool] | None, token_options: TokenOptions) -> tuple[Token, ...]:
    """With `is_term`, a run of words that the packs know as one term becomes one noun."""
    pieces = [(found[0], found.start(), found.end()) for found in _PIECE.finditer(sentence)]
    tokens, at = [], 0
    while at < len(pieces):
        text, start, end = pieces[at]
        length = _term_length(sentence, pieces[at : at + 8], is_term) if is_term else 1
        if length > 1:
            end = pieces[at + length - 1][2]
            text = sentence[start:end]
            classes = frozenset({"NOUN", *(["NAME"] if text[0].isupper() else [])})
            tokens.append(Token(text, " ".join(text.lower().split()), start, end, classes))
        else:
            word = _SPELLINGS.get(text) or text.lower()
            word = "inside" if text == "inside" and at + 1 == len(pieces) else word
            word = "will" if word == "wo" and sentence[end : end + 1] == "n" else word
            tokens.append(Token(text, word, start, end, _classes(text, word, not tokens, token_options)))
        at += length
    return tuple(tokens)


def _term_length(sentence: str, pieces: list[tuple[str, int, int]], is_term: Callable[[str], bool]) -> int:
    if pieces[0][0].lower() in FUNCTION_WORDS or not pieces[0][0][0].isalnum():
        return 1
    lengths = range(len(pieces), 1, -1)
    ends = ((length, pieces[length - 1]) for length in lengths if pieces[length - 1][0][-1].isalnum())
    return next((length for length, last in ends if is_term(sentence[pieces[0][1] : last[2]])), 1)


@lru_cache(maxsize=20_000)
def _classes(text: str, word: str, first: bool, token_options: TokenOptions) -> frozenset[str]:
    """Every word class that the token could have.

    The word itself is included only if grammar rules may name it, so that other words have equal sets and share the
    parser's caches.
    """
    if re.fullmatch(r"[A-Z]\.", text):
        return frozenset({"NAME"})
    classes = set()
    if re.fullmatch(r"[^\W\d_]\d*", text) and text != "I":
        classes |= {"LETTER", *(["NOUN", "NAME"] if text.isupper() else [])}
        return frozenset(classes | ({"a"} if text == "a" or (text == "A" and first) else set()))
    if word in _RELATING:
        classes.add("PREP")
    if word in table("manner_adverbs") and word not in table("adjectives"):
        classes.add("MANNER")
    if word == "being":
        classes.add("NOUN")
    if word in _STATES:
        classes.add("STATE")
    if word in _GRAMMATICAL or not word[0].isalnum():
        named = text.istitle() and word in ("will", "may")
        return frozenset({word, *classes, *(["NAME"] if named else []), *(["BASE"] if word == "own" else [])})
    if word[0].isdigit():
        return frozenset({"NUMERAL"} if word.isdigit() else ())
    if word in ("case", "follow", "follows", "conclude", "exists", "exist", "kind", "kinds", "type", "types", "sort"):
        classes.add(word)
    described, noun = word in table("adjectives"), is_known_noun(word)
    verb = bool(word in table("verbs") or is_third_person(word) or base_of_past(word) or base_of_participle(word))
    only_opens = first and (word in table("adverbs") or (described and token_options is TokenOptions.AS_VERB))
    capitalised = text[0].isupper() and not first
    if text[0].isupper() and not only_opens:
        classes.add("NAME")
    if is_adverb(word.rpartition("-")[2]) and not (described or noun or verb) and (first or text.islower()):
        return frozenset(classes)
    classes |= {"WORD", "ADJECTIVE"} if not is_plural(word) else set()
    if noun or token_options is TokenOptions.AS_NOUN or not (described or verb) or capitalised:
        classes.add("NOUN")
    only_a_verb = token_options is TokenOptions.NONE and verb and not (noun or described or base_of_participle(word))
    if word in _PLURAL_MODIFIERS or capitalised or not (is_plural(word) or only_a_verb):
        classes.add("MODIFIER")
    if text.islower():
        classes |= _verb_classes(word, guess=token_options is TokenOptions.AS_VERB or not (noun or described or verb))
    return frozenset(classes)


def _verb_classes(word: str, *, guess: bool) -> set[str]:
    third = is_third_person(word) or (guess and base_of(word) != word and word not in table("verbs"))
    past = bool(base_of_past(word)) or (guess and word.endswith("ed") and word not in table("verbs"))
    participle = bool(base_of_participle(word)) or (guess and word.endswith("ed"))
    base = word in table("verbs") or (guess and not (third or past or participle or word.endswith("ing")))
    flags = {"THIRD": third, "PAST": past, "BASE": base, "PARTICIPLE": participle or word.endswith("ing")}
    return {name for name, holds in flags.items() if holds}


@lru_cache(maxsize=20_000)
def is_plural(word: str) -> bool:
    last = word.rpartition(" ")[2]
    if last in ("people", "things"):
        return True
    return not is_noun(last) and (looks_plural(last) or any(one != last and is_noun(one) for one in singulars(last)))
