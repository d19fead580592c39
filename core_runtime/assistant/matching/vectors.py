"""Sentence vectors as whole numbers, and the rows in which a pack stores them."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from core_runtime.assistant.knowledge.linker import VECTORS
from core_runtime.packs.loader import Pack
from core_runtime.packs.models.knowledge import EncoderPin

Vector = NDArray[np.int8]


def quantised(values: NDArray[np.float32]) -> Vector:
    return np.array(np.rint(values * (127 / (np.abs(values).max() or 1))), np.int8)


def vector_key(pin: EncoderPin, text: str, *, is_passage: bool = False) -> str:
    """Names a text under one encoder, so that neither an edit nor another model can find a stale vector."""
    manner = f"{pin.pooling} {pin.most_tokens} " if pin.pooling else ""
    name = f"{pin.sha256}{manner}{pin.prefixed(text, is_passage=is_passage)}"
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]


def vector_row(key: str, vector: Vector) -> dict[str, str]:
    return {"key": key, "vector": b64encode(vector.tobytes()).decode()}


def stored_vectors(pack: Pack) -> dict[str, Vector]:
    return {row["key"]: np.frombuffer(b64decode(row["vector"]), np.int8) for row in pack.each_row(VECTORS)}


class VectorTable:
    """Up to 1,024 dimensions, the products sum exactly in a float32, so the order of summing cannot move a result.

    Cosines are stretched so that a model's `unrelated` is 0. One set of thresholds then suits every model.
    """

    def __init__(self, vectors: Sequence[Vector], unrelated: float) -> None:
        self._unrelated = unrelated
        self._rows = np.array(vectors, np.float32)
        self._norms = np.sqrt(np.einsum("ij,ij->i", self._rows, self._rows).astype(np.float64)).clip(min=1)

    def cosines(self, vector: Vector) -> NDArray[np.float64]:
        query = vector.astype(np.float32)
        cosines: NDArray[np.float64] = (self._rows @ query) / (self._norms * max(float(query @ query) ** 0.5, 1))
        return (cosines - self._unrelated) / (1 - self._unrelated)
