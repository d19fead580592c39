"""The texts that claims are checked against, cut into sentences that can be found by their words."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from core_runtime.judging.framing import bare
from core_runtime.judging.words import ClaimWord, Role, claim_words, plain_words
from core_runtime.text.sentences import sentences_of

_PRONOUN = re.compile(r"(?i)\b(?:it|its|they|them|their|this|these)\b")
_CANDIDATES, _POOL, _LONGEST_KEPT = 8, 400, 20_000


class SourceText(NamedTuple):
    """`id` is a row's, or the number of a text that was given. A claim may borrow the words of `heading`."""

    id: str
    source: str
    text: str
    heading: str = ""


class SourceSentence(NamedTuple):
    """`near` has the keys of the heading and of what a pronoun may stand for, and `whole` those of all the source.

    `lead_in` is the line above a list, if it holds a negation, a modal or a condition that governs this item.
    """

    of: SourceText
    text: str
    plain: tuple[str, ...]
    words: tuple[ClaimWord, ...]
    near: frozenset[str]
    whole: frozenset[str]
    lead_in: str


class SourceIndex:
    def __init__(self, sources: Iterable[SourceText] = ()) -> None:
        self._added: set[SourceText] = set()
        self._sentences: list[SourceSentence] = []
        self._keys: list[set[object]] = []
        self._quoted: dict[tuple[str, ...], list[SourceSentence]] = {}
        self._holders: dict[object, list[int]] = {}
        self.add(sources)

    def add(self, sources: Iterable[SourceText]) -> None:
        for source in sources:
            if source not in self._added:
                self._added.add(source)
                for sentence in (_cut if len(source.text) <= _LONGEST_KEPT else _cut.__wrapped__)(source):
                    self._quoted.setdefault(sentence.plain, []).append(sentence)
                    self._keys.append({word.key for word in sentence.words if word.role is not Role.LINK})
                    self._keys[-1].update(word.value.meaning for word in sentence.words if word.value)
                    for key in self._keys[-1]:
                        self._holders.setdefault(key, []).append(len(self._sentences))
                    self._sentences.append(sentence)

    def quoting(self, plain: tuple[str, ...]) -> Sequence[SourceSentence]:
        return self._quoted.get(plain, ())

    def near(self, words: Sequence[ClaimWord]) -> list[SourceSentence]:
        """The sentences that share the most words, and at least two. A question asserts nothing, so none is one.

        Only a pool of those with the rarest words is ranked, so that a claim costs the same in any size of source.
        """
        keys = dict.fromkeys(self._key(word) for word in words if word.role is not Role.LINK).keys()
        holders = sorted((self._holders.get(key, []) for key in keys), key=len)
        shared = {at: len(self._keys[at].intersection(keys)) for at in islice(chain(*holders), _POOL)}
        best = sorted(shared, key=lambda at: (-shared[at], len(self._sentences[at].words), at))[:_CANDIDATES]
        return [one for at in best if shared[at] > 1 and not (one := self._sentences[at]).text.endswith("?")]

    def _key(self, word: ClaimWord) -> object:
        """A value is found in any spelling."""
        is_held = word.value and word.role is Role.NUMBER and word.value.meaning in self._holders
        return word.value.meaning if word.value and is_held else word.key


@lru_cache(maxsize=4096)
def _cut(source: SourceText) -> tuple[SourceSentence, ...]:
    spans = list(sentences_of(source.text))
    texts = [source.text[start:end] for start, end in spans]
    words = [tuple(claim_words(bare(text))) for text in texts]
    heading = frozenset(word.key for word in claim_words(source.heading))
    whole = heading.union(word.key for own in words for word in own)
    sentences, lead_in = [], ""
    for at, text in enumerate(texts):
        follows_a_gap = at and source.text.count("\n", spans[at - 1][1], spans[at][0]) > 1
        if follows_a_gap and texts[at - 1] != lead_in and bare(text)[:1].strip():
            lead_in = ""
        near = heading.union(word.key for word in words[at - 1]) if at and _PRONOUN.search(text) else heading
        sentences.append(SourceSentence(source, text, plain_words(bare(text)), words[at], near, whole, lead_in))
        if text.endswith(":") and text.removesuffix(":") != source.heading:
            governs = any(word.role in (Role.NEGATION, Role.MODAL, Role.CONDITION) for word in words[at])
            lead_in = text if governs else ""
    return tuple(sentences)
