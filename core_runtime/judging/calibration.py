"""Turns an entailment model's probabilities into verdicts. No I/O.

Such a model doubts much that is only reworded, so its doubt counts with the words and values that no source has. The
weights were fitted on the tuning halves of the sets in `benchmarks/judge.py`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from core_runtime.judging.claim import ClaimVerdict

SETTLED = 0.7
"""With this much support from the closest sentences, a claim needs no wider look."""
FALSE_ALARMS = 0.15
"""The most of a set's unseen faithful answers that these thresholds flagged, which a gate allows for."""
_MOST_INVENTED, _SHORT, _SUREST = 10, 60, 0.003


class Signals(NamedTuple):
    """`words` counts the claim's content words. The new words, values and names are those that its evidence lacks.

    `close_support` is that of the closest sentences alone, and `unheard_words` are in no source at all.
    """

    support: float
    contradiction: float
    new_words: int
    new_values: int
    new_names: int
    words: int
    close_support: float
    unheard_words: int


def verdicts_of(claims: Sequence[Signals], *, is_hedged: bool) -> list[ClaimVerdict]:
    """A claim falls by its own doubt, by a small edit, or as a large part of an answer that invents much in all.

    Each further claim is another chance of a false alarm, so those of a long answer are given more room. A short answer
    that `is_hedged`, by saying that it does not know, is given less.
    """
    words = sum(claim.words for claim in claims)
    bar = 1.5 + 0.1 * max(words - 6, 0) - (is_hedged and len(claims) <= 2)
    invented = [(1 - claim.close_support) * claim.unheard_words for claim in claims]
    least = max(invented) / 2 if sum(invented) > _MOST_INVENTED else math.inf
    return [
        ("contradicted" if claim.contradiction > 0.5 else "unsupported")
        if _doubt(claim) > bar or (words <= _SHORT and _is_edited(claim)) or share >= least
        else "supported"
        for claim, share in zip(claims, invented, strict=True)
    ]


def _doubt(claim: Signals) -> float:
    odds_against = max(1 - claim.support, _SUREST) / max(claim.support, _SUREST)
    if claim.words <= 2 and not (claim.new_words or claim.new_values) and claim.contradiction < 0.9:
        return 0  # A name in a list is no sentence, and a model cannot read it as one.
    novelty = math.log1p(claim.new_words) + bool(claim.new_values) + 1.9 * bool(claim.new_names)
    return 0.3 * math.log(odds_against) + 1.55 * claim.contradiction + novelty


def _is_edited(claim: Signals) -> bool:
    """Some contradiction counts for much where a value is new, or where nearly every word is the source's."""
    is_near_copy = claim.words >= 14 and 5 * claim.new_words <= claim.words and claim.support < 0.5
    return claim.contradiction > (0.1 if is_near_copy else 0.3 if claim.new_values else 1)
