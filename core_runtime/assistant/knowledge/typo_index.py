"""Finds the keys within a small edit distance of a given one, without computing the distance to every key."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from core_runtime.text.tokens import without_marks


class TypoIndex:
    """Filters keys by length and by set of letters, then computes the edit distance for those that remain.

    One edit changes the length by at most one, and adds and removes at most one letter from the set. So the filter
    never drops a match, and the result equals that of a full search.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = list(keys)
        self._bare = [key if key.isascii() else without_marks(key) for key in self._keys]
        self._lengths, self._letters = _fingerprints(self._bare)

    def near(self, bare_key: str, max_edits: int, limit: int) -> list[str]:
        """Up to `limit` keys within `max_edits`, ignoring diacritics. Nearest first, and ties keep their order."""
        letters = _fingerprints([bare_key])[1][0]
        places = np.flatnonzero(np.bitwise_count(self._letters & ~letters) <= max_edits)
        places = places[np.bitwise_count(letters & ~self._letters[places]) <= max_edits]
        candidates = places[np.abs(self._lengths[places] - len(bare_key)) <= max_edits].tolist()
        spellings = [self._bare[place] for place in candidates]
        found = extract(bare_key, spellings, scorer=OSA.distance, score_cutoff=max_edits, limit=limit)
        return [self._keys[candidates[at]] for _, _, at in found]


def _fingerprints(keys: list[str]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """The length of each key, and its letters as bits. A space ends each key, so that none is empty."""
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    codes = np.frombuffer(" ".join([*keys, ""]).encode("utf-32-le", "surrogatepass"), "<u4")
    starts = np.cumsum(lengths + 1) - lengths - 1
    return lengths, np.bitwise_or.reduceat(np.uint32(1) << (codes & 31), starts)
