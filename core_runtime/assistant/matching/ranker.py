"""Ranks one pack's entries and passages for a prompt. The result depends on that pack alone, as its licence must."""

import math
from functools import cached_property
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from core_runtime.assistant.matching.documents import SearchDocument, documents_of
from core_runtime.assistant.matching.encoder import Encoder, open_encoder
from core_runtime.assistant.matching.highlight import LONGEST, best_sentences
from core_runtime.assistant.matching.vectors import Vector, VectorTable, stored_vectors, vector_key
from core_runtime.assistant.matching.word_index import Scores, WordIndex
from core_runtime.assistant.matching.wording_model import WordingModel, has_enough_wordings
from core_runtime.packs.loader import Pack
from core_runtime.text.sentences import TextSpan

SCALE = 10_000
"""Scores are whole numbers of ten-thousandths, so that the last bits of a float decide nothing."""
CLOSE = 1_300
MEANING, WORDS, UNRELATED = 1.0, 0.35, 0.15
BESIDE_THE_MODEL = 0.1


class Hit(NamedTuple):
    """`closeness` is comparable between packs."""

    id: str
    closeness: int


class RankedRows(NamedTuple):
    """The rows that are close, best first, and how far the best stands clear of its nearest rival."""

    hits: tuple[Hit, ...]
    confidence: int


class _Query(NamedTuple):
    prompt: str
    read: list[tuple[str, float]]
    vector: Vector | None


class Ranker:
    def __init__(self, pack: Pack) -> None:
        self._documents, self._pin = documents_of(pack), pack.model.encoder
        self._encoder: Encoder | None = open_encoder(self._pin) if self._pin else None
        self._stored = stored_vectors(pack) if self._pin else {}
        self._unrelated = self._pin.unrelated if self._pin else 0
        self._index = WordIndex(self._documents) if self._documents else None
        self._last: _Query | None = None
        fits = has_enough_wordings(self._documents)
        self._model = (
            WordingModel(self._documents, self._vector if self._pin else None, self._unrelated) if fits else None
        )

    def rank(self, prompt: str, most: int) -> RankedRows:
        """Of an entry and its sections only the best is a hit, but the first entry may have two."""
        if self._index is None:
            return RankedRows((), 0)
        _, read, vector = self._query(prompt)
        closeness = self._index.closeness(read)
        if vector is not None:
            table, starts = self._meanings
            closeness = MEANING * (np.maximum.reduceat(table.cosines(vector), starts) - UNRELATED) + WORDS * closeness
        scores = closeness
        if self._model:
            fitted = self._model.scores([word for word, _ in read], vector)
            scores = fitted + BESIDE_THE_MODEL * closeness
            closeness = np.maximum(closeness, fitted)
        best = self._best(scores, max(most, 3))
        near = sorted((round(closeness[at] * SCALE) for at in best), reverse=True)
        hits = [
            Hit(self._documents[at].id, near[place])
            for place, at in enumerate(best[:most])
            if round(closeness[at] * SCALE) >= CLOSE
        ]
        if not hits or hits[0].id != self._documents[best[0]].id:
            return RankedRows(tuple(hits), 0)
        first, group = float(scores[best[0]]), self._documents[best[0]].group
        second = next((float(scores[at]) for at in best if self._documents[at].group != group), 0.0)
        return RankedRows(tuple(hits), round((first - max(second, 0)) / math.sqrt(first) * SCALE))

    def highlight(self, prompt: str, row_id: str, text: str) -> TextSpan | None:
        """The best sentences of a row's text. Its paragraphs' vectors are at hand, so nothing more is encoded."""
        assert self._index
        _, read, vector = self._query(prompt)
        document, meanings = self._by_id[row_id], []
        if vector is not None and document.text == text and len(text) > LONGEST:
            ends, paragraphs = zip(*document.paragraphs(), strict=True)
            table = VectorTable([self._vector(one, is_passage=True) for one in paragraphs], self._unrelated)
            meanings = list(zip(ends, table.cosines(vector).tolist(), strict=True))
        return best_sentences(text, self._index.weights(read), meanings)

    def _query(self, prompt: str) -> _Query:
        """The last is kept, because a prompt is ranked and then has its offers marked."""
        assert self._index
        if not (query := self._last) or query.prompt != prompt:
            query = self._last = _Query(prompt, self._index.read(prompt), self._vector(prompt) if self._pin else None)
        return query

    @cached_property
    def _by_id(self) -> dict[str, SearchDocument]:
        return {document.id: document for document in self._documents}

    def _best(self, scores: Scores, most: int) -> list[int]:
        """The places of the best documents that score at all. Ties go to the earlier row."""
        best: list[int] = []
        groups: list[str] = []
        left = np.rint(scores * SCALE)
        while len(best) < most and left[at := int(left.argmax())] > 0:
            left[at] = 0
            if (group := self._documents[at].group) not in groups[1:]:
                groups.append(group)
                best.append(at)
        return best

    def _vector(self, text: str, *, is_passage: bool = False) -> Vector:
        assert self._pin and self._encoder
        stored = self._stored.get(vector_key(self._pin, text, is_passage=is_passage))
        return self._encoder.encode(text, is_passage=is_passage) if stored is None else stored

    @cached_property
    def _meanings(self) -> tuple[VectorTable, list[int]]:
        """The vectors of all the documents' texts, and where each document's begin."""
        vectors: list[Vector] = []
        starts = []
        for document in self._documents:
            starts.append(len(vectors))
            vectors += (self._vector(text, is_passage=True) for text in document.encoded_texts())
        return VectorTable(vectors, self._unrelated), starts


_in_use: WeakValueDictionary[str, Ranker] = WeakValueDictionary()


def ranker_of(pack: Pack) -> Ranker:
    """One ranker serves every mount and release that holds the same pack."""
    if (ranker := _in_use.get(pack.digest)) is None:
        ranker = _in_use[pack.digest] = Ranker(pack)
    return ranker
