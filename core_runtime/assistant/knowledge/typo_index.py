"""Finds the keys that are a few slips of the keyboard from a given one, without comparing it with them all."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from core_runtime.assistant.english.terms import without_marks


class TypoIndex:
    """A slip changes a key's length by at most one, and adds and removes at most one letter from its set of letters.

    Those tests are quick and pass every key that is near enough, so the result is that of a full search.
    """

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = list(keys)
        self._bare = [key if key.isascii() else without_marks(key) for key in self._keys]
        self._lengths, self._letters = _outlines(self._bare)

    def near(self, bare_key: str, slips: int, limit: int) -> list[str]:
        """The nearest keys, marks aside. Of those equally near, the earlier come first."""
        letters = _outlines([bare_key])[1][0]
        places = np.flatnonzero(np.bitwise_count(self._letters & ~letters) <= slips)
        places = places[np.bitwise_count(letters & ~self._letters[places]) <= slips]
        candidates = places[np.abs(self._lengths[places] - len(bare_key)) <= slips].tolist()
        spellings = [self._bare[place] for place in candidates]
        found = extract(bare_key, spellings, scorer=OSA.distance, score_cutoff=slips, limit=limit)
        return [self._keys[candidates[at]] for _, _, at in found]


def _outlines(keys: list[str]) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """The length of each key, and its letters as bits. A space ends each key, so that none is empty."""
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    codes = np.frombuffer(" ".join([*keys, ""]).encode("utf-32-le", "surrogatepass"), "<u4")
    starts = np.cumsum(lengths + 1) - lengths - 1
    return lengths, np.bitwise_or.reduceat(np.uint32(1) << (codes & 31), starts)
