"""Finds where a glossary's own text uses its terms."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core_runtime.english.nouns import plural_phrase

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_TOKEN = re.compile(rf"{WORD.pattern}|[^\w\s-]|\n")
_OPENERS = frozenset('.!?:\n"“‘(')
_LONGEST = 12


@dataclass(frozen=True, slots=True)
class Mention:
    """A term in the gloss of sense number `gloss`. `before` is empty where a capital would tell nothing."""

    gloss: int
    words: tuple[str, ...]
    before: str
    after: str
    pluralised: bool


class Mentions:
    """One pass over the glosses. `inside` counts each spelling of a word, away from the start of a sentence."""

    def __init__(self, lemmas: Sequence[str], glosses: Sequence[str]) -> None:
        self.inside: Counter[str] = Counter()
        self._found: dict[tuple[str, ...], list[Mention]] = {}
        self._forms: dict[tuple[str, ...], dict[tuple[str, ...], bool]] = {}
        for lemma in lemmas:
            if 0 < len(key := _key(lemma)) <= _LONGEST:
                self._forms.setdefault(_key(plural_phrase(lemma)), {})[key] = True
                self._forms.setdefault(key, {})[key] = False
        self._prefixes = {form[:end] for form in self._forms for end in range(1, len(form) + 1)}
        for number, gloss in enumerate(glosses):
            self._scan(number, gloss)

    def of(self, lemma: str) -> list[Mention]:
        return self._found.get(_key(lemma), [])

    def _scan(self, number: int, gloss: str) -> None:
        tokens = ["\n", *_TOKEN.findall(gloss), "\n"]
        lower = [token.lower() for token in tokens]
        for start in range(1, len(tokens) - 1):
            before = "" if tokens[start - 1] in _OPENERS else tokens[start - 1]
            if before == "A" and tokens[start - 2] in _OPENERS:
                before = "a"
            if before:
                self.inside[tokens[start]] += 1
            end = start + 1
            while end < len(tokens) and (form := tuple(lower[start:end])) in self._prefixes:
                for key, pluralised in self._forms.get(form, {}).items():
                    words = tuple(token for token in tokens[start:end] if token[0].isalnum())
                    self._found.setdefault(key, []).append(Mention(number, words, before, tokens[end], pluralised))
                end += 1


def _key(lemma: str) -> tuple[str, ...]:
    return tuple(token.lower() for token in _TOKEN.findall(lemma))
