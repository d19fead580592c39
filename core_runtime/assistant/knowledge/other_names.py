"""The names that an entry answers to beyond its lemma and aliases. They are tried only for a term that is unknown."""

import re
from collections.abc import Iterator, Sequence

from core_runtime.assistant.english.lexicon import FUNCTION_WORDS, is_noun
from core_runtime.assistant.english.nouns import singulars
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.rows import Sense

_GROUPED = re.compile(r"(.+?)\s+:\s+(.+)|(.+?):\s+(.+)")
_SHORT_FORM = r"[\"“'‘]?((?=[\w/+-]*[A-Z0-9])[A-Za-z][\w/+-]{1,11})[\"”'’]?"
_INTRODUCED = (
    r"(?:(?:is|are|also|often|commonly|usually|sometimes|or|simply|just)\s+)*"
    r"(?:(?:abbreviated|shortened|known|referred to)(?:\s+(?:as|to))?|called|a\.?k\.?a\.?|or)"
)
# What follows a term to give its short form: "(VM)", ", often abbreviated as K8s," or ", or SLA for short,".
_GIVES = re.compile(
    rf"s?(?:\s*\((?:{_INTRODUCED}\s+)?{_SHORT_FORM}(?: for short)?\)"
    rf"|,?\s+{_INTRODUCED}\s+{_SHORT_FORM}(?: for short)?[,.;])"
)
_OPENS_WITH_IT = re.compile(rf"(?i:abbreviated(?: as| to)?|abbr\.|abbreviation:)\s+{_SHORT_FORM}[,.;]")
_OPENING = 400
# Endings that make another part of speech with the same meaning.
_SAME_IDEA = (
    ("ent", "ence", "ency"),
    ("ant", "ance", "ancy"),
    ("able", "ability"),
    ("ible", "ibility"),
    ("ize", "ized", "izing", "ization", "ise", "ised", "ising", "isation"),
)
# Endings that may or may not: "balancing" is what a balancer does, but "computing" is more than what a computer does.
_IF_THE_ENTRY_USES_IT = (("ing", "er", "ed", "e", ""), ("ate", "ated", "ating", "ation"))


class OtherNames:
    def __init__(self, senses: Sequence[Sense]) -> None:
        self._closed_up: dict[str, list[Sense]] = {}
        self._given: dict[str, list[Sense]] = {}
        self._filed: dict[str, tuple[str, list[Sense]]] = {}
        for sense in senses:
            for key in dict.fromkeys(map(_closed_up, sense.names)):
                self._closed_up.setdefault(key, []).append(sense)
            group, term = _halves(sense.lemma)
            for key in dict.fromkeys(map(_closed_up, filter(None, (term, *_short_forms(sense, term))))):
                self._given.setdefault(key, []).append(sense)
            for key, name in {term_key(one): one for one in (*sense.domains, group) if one}.items():
                self._filed.setdefault(key, (name, []))[1].append(sense)

    def find(self, text: str, *, counted: bool) -> Sequence[Sense]:
        """The senses that the text names with other spacing, as a short form or half, or as another part of speech."""
        words = term_key(text).replace("/", " ").split()
        if not words or FUNCTION_WORDS.issuperset(words) or words[0] in FUNCTION_WORDS:
            return ()
        front = "".join(words[:-1])
        for last in (words[-1], *singulars(words[-1])):
            if found := self._closed_up.get(front + last) or self._given.get(front + last):
                return found
        if counted or is_noun(words[-1]):
            return ()
        for form in _forms(words[-1], _SAME_IDEA):
            if found := self._closed_up.get(front + form):
                return found
        used = f" {' '.join(words)} "
        related = (
            sense
            for form in _forms(words[-1], _IF_THE_ENTRY_USES_IT)
            for sense in self._closed_up.get(front + form, ())
        )
        return [sense for sense in related if used in f" {term_key(sense.gloss)} "]

    def filed_under(self, text: str) -> tuple[str, Sequence[Sense]] | None:
        """A domain, or the group of some "Group : Term" entries, as it is written, with its entries."""
        key = term_key(text)
        return next(filter(None, map(self._filed.get, (key, *singulars(key), f"{key}s"))), None)


def _closed_up(name: str) -> str:
    return term_key(name).replace(" ", "").replace("/", "")


def _halves(lemma: str) -> tuple[str, str]:
    found = _GROUPED.fullmatch(lemma) if ":" in lemma else None
    return (found[1] or found[3], found[2] or found[4]) if found else ("", "")


def _short_forms(sense: Sense, half: str) -> Iterator[str]:
    """The short forms that a gloss gives straight after its own term. Each must begin with the term's first letter."""
    opening, term = sense.gloss[:_OPENING], (half or sense.lemma).lower()
    at = opening.lower().find(term)
    for found in (_GIVES.match(opening, at + len(term)) if at >= 0 else None, _OPENS_WITH_IT.match(opening)):
        short = next(filter(None, found.groups())) if found else ""
        if short and short[0].lower() == term[0] and len(short) < len(term) and _letters_in_order(short, term):
            yield short


def _letters_in_order(short: str, term: str) -> bool:
    letters = iter(term)
    return all(letter in letters for letter in short.lower().removesuffix("s") if letter.isalpha())


def _forms(word: str, families: Sequence[Sequence[str]]) -> Iterator[str]:
    for endings in families:
        for ending in endings:
            if word.endswith(ending) and len(root := word[: len(word) - len(ending)]) > 3:
                yield from (root + other for other in endings if other != ending)
