"""Search by words alone: BM25 over stems and pairs of neighbouring stems, with typos allowed for."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from core_runtime.assistant.english.lexicon import is_noun, table
from core_runtime.assistant.knowledge.typo_index import TypoIndex
from core_runtime.assistant.matching.documents import SearchDocument
from core_runtime.assistant.matching.words import is_searched, stem
from core_runtime.text.tokens import words_in

Scores = NDArray[np.float64]
K1, B = 1.5, 0.4
TITLE, HEADING, WORDING, INITIALS, KEYWORD = 3.0, 1.0, 2.0, 1.0, 0.7
PAIR, RESPELT, PAGE = 0.3, 0.8, 0.6
_MOST_RESPELT, _SHORT_PROMPT, _SHORT_WORD = 20, 3, 5


class _Postings:
    """For each key, the documents that hold it and how strongly, from 0 to 1."""

    def __init__(self, keys: NDArray[np.int64], documents: NDArray[np.int32], weights: NDArray[np.float32]) -> None:
        order = np.argsort(keys, kind="stable")
        keys, documents = keys[order], documents[order]
        is_first = np.ones(len(keys), bool)
        is_first[1:] = (keys[1:] != keys[:-1]) | (documents[1:] != documents[:-1])
        firsts = np.flatnonzero(is_first)
        counts = np.add.reduceat(weights[order], firsts) if len(keys) else weights
        self._documents, self._strengths = documents[firsts], (counts / (counts + K1)).astype(np.float32)
        self._keys, starts = np.unique(keys[firsts], return_index=True)
        self._starts = np.append(starts, len(firsts))

    def of(self, key: int) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        at = int(self._keys.searchsorted(key))
        start, end = self._starts[at : at + 2] if at < len(self._keys) and self._keys[at] == key else (0, 0)
        return self._documents[start:end], self._strengths[start:end]


class WordIndex:
    """Scores each document by the share of a prompt's words that it holds, rare words counting for more."""

    def __init__(self, documents: Sequence[SearchDocument]) -> None:
        self._size = len(documents)
        pages: dict[str, int] = defaultdict(count().__next__)
        self._pages = np.array([pages[document.page] for document in documents])
        on_page = np.bincount(self._pages)
        self._page_weights = np.where(on_page > 1, PAGE / on_page, 0)
        spellings: dict[str, int] = defaultdict(count().__next__)
        tokens, lengths, owners, field_weights = array("i"), array("i"), array("i"), array("f")
        for at, document in enumerate(documents):
            for weight, words in _fields(document):
                tokens.extend(map(spellings.__getitem__, words))
                lengths.append(len(words))
                owners.append(at)
                field_weights.append(weight)
        self._spellings = dict(spellings)
        self._stems: dict[str, int] = {}
        stem_of = [self._stems.setdefault(stem(one), len(self._stems)) if is_searched(one) else -1 for one in spellings]
        stems = np.array(stem_of, np.int32)[np.asarray(tokens)]
        fields = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)[stems >= 0]
        stems = stems[stems >= 0].astype(np.int64)

        # A text, which has the weight 0 so far, counts for less the longer it is.
        weight_of, sizes = np.array(field_weights), np.bincount(fields, minlength=len(lengths))
        texts = weight_of == 0
        weight_of[texts] = 1 / (1 - B + B * sizes[texts] / max(sizes[texts].mean(), 1))
        holders, weights = np.asarray(owners)[fields], weight_of[fields]
        self._words = _Postings(stems, holders, weights)
        paired = np.flatnonzero(fields[1:] == fields[:-1])
        self._pairs = _Postings(stems[paired] * len(self._stems) + stems[paired + 1], holders[paired], weights[paired])

    def read(self, prompt: str) -> list[tuple[str, float]]:
        """The prompt's words, each with a weight. One that the pack never uses is put right, if a near one is there."""
        words, read, respelt = words_in(prompt), [], 0
        for word, following in zip(words, (*words[1:], ""), strict=False):
            if not is_searched(word) or stem(word) in self._stems or (respelt := respelt + 1) > _MOST_RESPELT:
                read.append((word, 1.0))
            else:
                meant = self._meant(word)
                read += [(one, RESPELT) for one in meant] if meant else [(word, 1.0)]
            if following and is_searched(word) and len(following) > 1 and word + following in self._spellings:
                read.append((word + following, RESPELT))
        return read

    def closeness(self, read: Sequence[tuple[str, float]]) -> Scores:
        """From 0, for a document with none of the words, to about 1. A page's mean score is added to its sections'."""
        terms = [(stem(word), weight) for word, weight in read if is_searched(word)]
        found: list[tuple[NDArray[np.int32], NDArray[np.float32]]] = []
        whole = 0.0
        for term, weight in dict(terms).items():
            holders, strengths = self._words.of(self._stems.get(term, -1))
            whole += (rarity := self._rarity(len(holders)))
            found.append((holders, strengths * (rarity * weight)))
        for (one, _), (other, _) in dict.fromkeys(pairwise(terms)):
            if one in self._stems and other in self._stems:
                holders, strengths = self._pairs.of(self._stems[one] * len(self._stems) + self._stems[other])
                found.append((holders, strengths * (PAIR * self._rarity(len(holders)))))
        if not found:
            return np.zeros(self._size)
        holders, strengths = (np.concatenate(column) for column in zip(*found, strict=True))
        # Most of a long prompt is its story, so it is not held to as large a share.
        whole = min(whole, math.sqrt(whole * _SHORT_PROMPT * self._rarity(1)))
        own: Scores = np.bincount(holders, strengths, self._size) / whole
        of_pages = np.bincount(self._pages, own) * self._page_weights
        own += of_pages[self._pages] * (own > 0)
        return own

    def weights(self, read: Sequence[tuple[str, float]]) -> dict[str, float]:
        """How much each searched stem of a prompt counts."""
        terms = {stem(word): weight for word, weight in read if is_searched(word)}
        holders = {term: len(self._words.of(self._stems[term])[0]) for term in terms if term in self._stems}
        return {term: terms[term] * self._rarity(count) for term, count in holders.items()}

    def _rarity(self, holders: int) -> float:
        """A word that no document holds counts as the rarest that one could."""
        holders = max(holders, 1)
        return math.log(1 + (self._size - holders + 0.5) / (holders + 0.5))

    def _meant(self, word: str) -> tuple[str, ...]:
        """A word within an edit or two that has the same first letter, or two words that were run together."""
        if not 4 <= len(word) <= 40 or not word.isalpha() or is_noun(word) or word in table("verbs"):
            return ()
        near = self._typo_index.near(word, 1 if len(word) < 8 else 2, limit=5)
        # A short word is near too many others, so none of its letters may be wrong: "chek", but not "helm".
        if close := [one for one in near if one[0] == word[0] and (len(word) > _SHORT_WORD or set(word) <= set(one))]:
            return (close[0],)
        halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
        return next((pair for pair in halves if all(half in self._spellings for half in pair)), ())

    @cached_property
    def _typo_index(self) -> TypoIndex:
        return TypoIndex(self._spellings)


def _fields(document: SearchDocument) -> Iterator[tuple[float, list[str]]]:
    name, headings = document.title, document.headings
    if document.group != document.id and headings:
        # A section of an entry, such as "How it helps", is about that entry.
        name, headings = headings[0], (*headings[1:], name)
    title = words_in(name)
    yield TITLE, title
    if 1 < len(title) < 6:
        yield INITIALS, ["".join(word[0] for word in title)]
    if document.keywords:
        yield KEYWORD, list(dict.fromkeys(words_in(" ".join(document.keywords))))
    for weight, texts in ((HEADING, headings), (WORDING, document.wordings), (0.0, (document.text,))):
        yield from ((weight, words_in(text)) for text in texts)
