"""The baselines: stemmed BM25 from `bm25s` or, for a pack with an encoder, the cosine of its nearest text."""

import bm25s
import numpy as np
from Stemmer import Stemmer

from core_runtime.assistant.matching.documents import documents_of
from core_runtime.assistant.matching.encoder import open_encoder
from core_runtime.assistant.matching.vectors import stored_vectors, vector_key


class PlainSearch:
    def __init__(self, pack):
        documents, pin = documents_of(pack), pack.model.encoder
        self._ids, self._stemmer = [one.id for one in documents], Stemmer("english")
        self.name, self._encoder = ("The plain encoder", open_encoder(pin)) if pin else ("Plain BM25", None)
        if pin:
            stored, texts = stored_vectors(pack), [one.encoded_texts() for one in documents]
            rows = np.array(
                [stored[vector_key(pin, text, is_passage=True)] for own in texts for text in own], np.float32
            )
            self._rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
            self._starts = np.cumsum([0, *map(len, texts)])[:-1]
        else:
            self._index = bm25s.BM25()
            texts = [" ".join((*one.headings, one.title, *one.wordings, one.text)) for one in documents]
            self._index.index(self._tokens(texts), show_progress=False)

    def _tokens(self, texts):
        return bm25s.tokenize(texts, stopwords="en", stemmer=self._stemmer, show_progress=False)

    def top(self, prompt, most):
        """The ids and scores of the best rows."""
        if not self._encoder:
            places, scores = self._index.retrieve(self._tokens([prompt]), k=most, show_progress=False)
            return [(self._ids[at], score) for at, score in zip(places[0], scores[0], strict=True) if score > 0]
        vector = self._encoder.encode(prompt).astype(np.float32)
        scores = np.maximum.reduceat(self._rows @ (vector / np.linalg.norm(vector)), self._starts)
        best = np.argpartition(-scores, most)[:most]
        return [(self._ids[at], scores[at]) for at in best[np.argsort(-scores[best])]]
