"""Finds where a glossary's own text uses its terms."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from core_runtime.assistant.english.nouns import plural_phrase

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
_TOKEN = re.compile(rf"{WORD.pattern}|[^\w\s-]|\n")
_OPENERS = frozenset('.!?:\n"“‘(')
_LONGEST = 12


@dataclass(slots=True)
class Mention:
    """One use of a term in the definition at index `gloss`.

    `before` and `after` are the tokens beside it. `before` is empty at the start of a sentence, quotation or bracket,
    where a capital letter says nothing about the term.
    """

    gloss: int
    words: tuple[str, ...]
    before: str
    after: str
    pluralised: bool


class Mentions:
    """An index of where the definitions use each term. `inside` counts each spelling of a word in mid-sentence."""

    def __init__(self, lemmas: Sequence[str], glosses: Sequence[str]) -> None:
        self.inside: Counter[str] = Counter()
        self._keys = {lemma: _key(lemma) for lemma in dict.fromkeys(lemmas)}
        self._found: dict[str, list[Mention]] = {}
        # Maps each singular or plural form to {term: is plural}. A prefix of a form maps to {}, so the scan goes on.
        self._forms: dict[str, dict[str, bool]] = {}
        for lemma, key in self._keys.items():
            if key and key.count(" ") < _LONGEST:
                self._forms.setdefault(_key(plural_phrase(lemma)), {})[key] = True
                self._forms.setdefault(key, {})[key] = False
        for form in list(self._forms):
            while (form := form.rpartition(" ")[0]) and form not in self._forms:
                self._forms[form] = {}
        for number, gloss in enumerate(glosses):
            self._scan(number, gloss)

    def of(self, lemma: str) -> list[Mention]:
        """The mentions of one of the lemmas."""
        return self._found.get(self._keys[lemma], [])

    def _scan(self, number: int, gloss: str) -> None:
        tokens = ["\n", *_TOKEN.findall(gloss), "\n"]
        self.inside.update([token for before, token in pairwise(tokens[:-1]) if before not in _OPENERS])
        forms, last = self._forms, len(tokens) - 1
        for start in range(1, last):
            if (terms := forms.get(form := tokens[start].lower())) is None:
                continue
            before = "" if tokens[start - 1] in _OPENERS else tokens[start - 1]
            if before == "A" and tokens[start - 2] in _OPENERS:
                before = "a"
            end = start + 1
            while terms is not None and end <= last:
                for key, pluralised in terms.items():
                    words = tuple([token for token in tokens[start:end] if token[0].isalnum()])
                    self._found.setdefault(key, []).append(Mention(number, words, before, tokens[end], pluralised))
                terms = forms.get(form := f"{form} {tokens[end].lower()}")
                end += 1


def _key(lemma: str) -> str:
    return " ".join(_TOKEN.findall(lemma)).lower()
