"""Looks up the senses of a term by name. A close misspelling is only suggested, and never treated as a match."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from core_runtime.assistant.english.nouns import head_position, is_acronym, known_class, plural, singulars
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.knowledge.rows import Sense
from core_runtime.packs.models.grammar import NounClass
from core_runtime.text.tokens import without_marks

if TYPE_CHECKING:
    from core_runtime.assistant.knowledge.typo_index import TypoIndex

_AFTER_THEIR_NOUN = ("general", "public", "martial", "apparent", "designate", "elect", "payable", "receivable")


def _rank(sense: Sense, named: Sequence[Sense]) -> int:
    """The index in `named` at which to insert a sense that has this name as an alias.

    Normally that is the end. A sense with a part of speech is taken to come from a dictionary, where file order ranks
    the senses, so it keeps that order within its pack.
    """
    if sense.pos:
        for at, other in enumerate(named):
            if other.position > sense.position and other.pack_id == sense.pack_id:
                return at
    return len(named)


class Names:
    """Senses by lemma, alias and plural."""

    def __init__(self, senses: Sequence[Sense]) -> None:
        self._senses: dict[str, list[Sense]] = {}
        for sense in senses:
            self._senses.setdefault(term_key(sense.lemma), []).append(sense)
        for sense in senses:
            for name in (*sense.aliases, sense.plural) if sense.plural else sense.aliases:
                named = self._senses.setdefault(term_key(name), [])
                if not named:
                    named.append(sense)
                elif sense not in named:
                    named.insert(_rank(sense, named) if name != sense.plural else len(named), sense)

    def find(self, text: str) -> Sequence[Sense]:
        """The senses of a term as it was typed, whether singular or plural."""
        if not self._senses:
            return ()
        key = term_key(text)
        senses = self._senses.get(key) or self._other_number(key) or self._other_hyphens(text, key)
        if len(senses) > 1 and (spelled := [sense for sense in senses if text in sense.names]):
            # Case tells acronyms apart, and so does punctuation; elsewhere it only orders the senses.
            return spelled if is_acronym(text) or not key else list(dict.fromkeys((*spelled, *senses)))
        if not key:
            return [sense for sense in senses if text in sense.names]
        return senses

    def _other_number(self, key: str) -> Sequence[Sense]:
        if not (words := key.split()):
            return ()
        places = (len(words) - 1, head_position(words), *([0] if words[-1] in _AFTER_THEIR_NOUN else []))
        for at in dict.fromkeys(places):
            ones = (sense for word in singulars(words[at]) for sense in self._with_word(words, at, word))
            found = [sense for sense in ones if sense.pos in (None, "noun")]
            if not found:
                many = self._with_word(words, at, plural(words[at]))
                found = [one for one in many if (one.noun_class or known_class(one.lemma)) == NounClass.PLURAL]
            if found:
                return list(dict.fromkeys(found))
        return ()

    def _with_word(self, words: list[str], at: int, word: str) -> Sequence[Sense]:
        return self._senses.get(" ".join([*words[:at], word, *words[at + 1 :]]), ())

    def _other_hyphens(self, text: str, key: str) -> Sequence[Sense]:
        """The senses of the term with a hyphen added or removed: "e-mail" for "email", and the reverse."""
        if "-" in text:
            closed_up = term_key(text.replace("-", ""))
            return self._senses.get(closed_up) or self._other_number(closed_up)
        for word in (key, *singulars(key)) if " " not in key and len(key) < 30 else ():
            for at in range(1, len(word)):
                front, back = word[:at], word[at:]
                senses = self._senses.get(f"{front} {back}", ())
                if found := [one for one in senses if f"{front}-{back}" in map(str.lower, one.names)]:
                    return found
        return ()

    def spelling(self, text: str, sense: Sense) -> str:
        """The name of the sense that `text` matched: an alias if it matched one, and otherwise the lemma."""
        if text == sense.lemma or not sense.aliases:
            return sense.lemma
        key = term_key(text)
        words = key.split() or [key]
        keys = [key, *(" ".join([*words[:-1], word]) for word in singulars(words[-1]))]
        return next((name for wanted in keys for name in sense.names if term_key(name) == wanted), sense.lemma)

    def within(self, text: str, limit: int = 3) -> list[str]:
        """The known terms that a text mentions, longest first."""
        words, found = term_key(text).split()[:60] if self._senses else [], []
        taken: set[int] = set()
        for length in range(min(6, len(words)), 0, -1):
            for start in range(len(words) - length + 1):
                span, phrase = set(range(start, start + length)), " ".join(words[start : start + length])
                if len(phrase) > 3 and not span & taken and (senses := self.find(phrase)):
                    found.append(self.spelling(phrase, senses[0]))
                    taken |= span
        return list(dict.fromkeys(found))[:limit]

    def suggest(self, text: str) -> list[str]:
        """Up to three known terms within a small edit distance or, failing that, that the text contains."""
        key = without_marks(term_key(text))[:200]
        max_edits = 1 if len(key) < 7 else 2 if len(key) < 14 else 3
        near = self._typo_index.near(key, max_edits, limit=3) if len(key) > 2 else []
        names = [self.spelling(found, self._senses[found][0]) for found in near]
        return list(dict.fromkeys(names or self.within(text)))

    @cached_property
    def _typo_index(self) -> "TypoIndex":
        from core_runtime.assistant.knowledge.typo_index import TypoIndex

        return TypoIndex(self._senses)
