"""For a pack that lists several wordings for each answer: a kernel ridge classifier fitted to those wordings.

It learns which words and meanings tell near neighbours apart, which the distance to the nearest wording cannot.
"""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from core_runtime.assistant.matching.documents import SearchDocument
from core_runtime.assistant.matching.vectors import Vector, VectorTable
from core_runtime.assistant.matching.word_index import Scores
from core_runtime.assistant.matching.words import stem
from core_runtime.text.tokens import words_in

# Fitting costs the cube of the number of wordings.
_MOST_WORDINGS, _FEWEST_EACH = 3000, 3
_RIDGE, _MEANING = 0.3, 0.8


def has_enough_wordings(documents: Sequence[SearchDocument]) -> bool:
    wordings = sum(1 + len(document.wordings) for document in documents)
    return 1 < len(documents) <= min(wordings, _MOST_WORDINGS) // _FEWEST_EACH


class _Overlap:
    """The cosine between a set of features and each of some fixed sets, with rare features counting for more."""

    def __init__(self, sets: Sequence[Sequence[str]]) -> None:
        self._size = len(sets)
        holders: dict[str, list[int]] = {}
        for at, features in enumerate(sets):
            for feature in dict.fromkeys(features):
                holders.setdefault(feature, []).append(at)
        self._holders = {feature: np.array(places) for feature, places in holders.items()}
        self._norms = np.sqrt([sum(map(self._weight, dict.fromkeys(features))) or 1.0 for features in sets])

    def _weight(self, feature: str) -> float:
        return 1 + math.log((1 + self._size) / (1 + len(self._holders.get(feature, ()))))

    def with_each(self, features: Sequence[str]) -> Scores:
        shared, whole = np.zeros(self._size), 0.0
        for feature in dict.fromkeys(features):
            whole += (weight := self._weight(feature))
            if feature in self._holders:
                shared[self._holders[feature]] += weight
        return shared / (self._norms * math.sqrt(whole or 1.0))


class WordingModel:
    """`vector_of` gives a text's vector, for a pack with an encoder."""

    def __init__(
        self, documents: Sequence[SearchDocument], vector_of: Callable[[str], Vector] | None, unrelated: float
    ) -> None:
        each = max(len(document.wordings) for document in documents) + 1
        while sum(min(each, 1 + len(one.wordings)) for one in documents) > _MOST_WORDINGS:
            each = each * 9 // 10
        pairs = [(at, text) for at, one in enumerate(documents) for text in (one.title, *one.wordings)[:each]]
        stems = [[stem(word) for word in words_in(text)] for _, text in pairs]
        self._words, self._pairs = _Overlap(stems), _Overlap([_neighbours(one) for one in stems])
        vectors = [vector_of(text) for _, text in pairs] if vector_of else None
        self._table = VectorTable(vectors, unrelated) if vectors else None
        kernel = np.array([self._kernel(one, vectors[at] if vectors else None) for at, one in enumerate(stems)])
        answers = np.zeros((len(pairs), len(documents)))
        answers[np.arange(len(pairs)), [at for at, _ in pairs]] = 1
        self._weights = np.linalg.solve(kernel + _RIDGE * np.eye(len(pairs)), answers)

    def scores(self, words: Sequence[str], vector: Vector | None) -> Scores:
        """For each document, about 1 if the prompt is like its wordings and no other's, and about 0 if it is unlike."""
        return self._kernel([stem(word) for word in words], vector) @ self._weights

    def _kernel(self, stems: Sequence[str], vector: Vector | None) -> Scores:
        words = self._words.with_each(stems)
        by_words = 0.35 * words + 0.5 * words**2 + 0.15 * self._pairs.with_each(_neighbours(stems))
        if self._table is None or vector is None:
            return by_words
        return _MEANING * self._table.cosines(vector) ** 2 + (1 - _MEANING) * by_words


def _neighbours(stems: Sequence[str]) -> list[str]:
    return [f"{one} {other}" for one, other in pairwise(stems)]
