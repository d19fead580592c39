"""Computes alignment: a score from 0 to 1 for an answer's evidence, which decides how much it is hedged."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from core_runtime.assistant.knowledge.rows import Evidence
from core_runtime.packs.models.identity import Identity


class Shortfall(NamedTuple):
    """How weak one piece of evidence is on each of three dimensions, from 0 (no weakness) to 1."""

    truthfulness: float = 0.0
    coherence: float = 0.0
    attestation: float = 0.0

    @staticmethod
    def of(evidence: Evidence) -> "Shortfall":
        """Low confidence costs truthfulness, each dispute halves coherence, and being unreviewed costs attestation."""
        if evidence.confidence == 1.0 and not evidence.disputed_by and not evidence.unreviewed:
            return _NO_SHORTFALL
        return Shortfall(1.0 - evidence.confidence, 1.0 - 0.5 ** len(evidence.disputed_by), float(evidence.unreviewed))

    def describe(self) -> str:
        return ", ".join(f"{name} -{value:.2f}" for name, value in zip(self._fields, self, strict=True) if value)


_NO_SHORTFALL = Shortfall()


class PersonaMotor:
    """Weights a shortfall by an identity's value axes, and turns it into a translation in three dimensions.

    No direction or weight is negative, so one step can never cancel another.
    """

    def __init__(self, identity: Identity) -> None:
        self._axes = [
            (axis.weight, [share / math.hypot(*axis.direction) for share in axis.direction])
            for axis in identity.value_axes
        ]

    def offset(self, shortfall: Shortfall) -> tuple[float, float, float]:
        pushes = [
            (weight * sum(share * amount for share, amount in zip(unit, shortfall, strict=True)), unit)
            for weight, unit in self._axes
        ]
        x, y, z = (sum(push * unit[axis] for push, unit in pushes) for axis in range(3))
        return x, y, z


@dataclass(frozen=True, slots=True)
class IdentityScore:
    alignment: float
    versor_condition: float


_CERTAIN = IdentityScore(1.0, 0.0)


class IdentityCheck:
    """Scores walks for one identity: alignment is exp(−d), where d is how far the field moves the origin."""

    def __init__(self, identity: Identity) -> None:
        self.motor = PersonaMotor(identity)
        self._remembered = lru_cache(maxsize=1024)(self.score)

    def check(self, walk: Sequence[Evidence]) -> IdentityScore:
        """Score an answer's evidence. With no shortfall the score is 1, so most answers never need to import NumPy."""
        steps = tuple(map(Shortfall.of, walk))
        return self._remembered(steps) if any(map(any, steps)) else _CERTAIN

    def score(self, walk: tuple[Shortfall, ...]) -> IdentityScore:
        """The field is the product of the walk's translators, never renormalised.

        Translators only add their offsets, so alignment equals exp(−‖Σ offsets‖): the algebra adds nothing to that sum.
        """
        from core_runtime.assistant.field import algebra

        field, translator = algebra.ONE, cache(lambda shortfall: algebra.translator(self.motor.offset(shortfall)))
        for shortfall in walk:
            field = algebra.product(translator(shortfall), field)
        # Rounding keeps the last bit of a platform's exp() from moving an answer across a band's edge.
        return IdentityScore(round(math.exp(-algebra.displacement(field)), 9), algebra.versor_condition(field))
