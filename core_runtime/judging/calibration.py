"""Turns an entailment model's probabilities into verdicts. No I/O.

Such a model doubts much that is only reworded, so its doubt counts with the words and values that no source has. The
weights were fitted on the tuning halves of the sets in `benchmarks/judge.py`, and on model-written support answers.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from core_runtime.judging.claim import ClaimVerdict

SETTLED = 0.7
"""With this much support from the closest sentences, a claim needs no wider look."""
FALSE_ALARMS = 0.11
"""The share of unseen faithful answers to questions that these thresholds flagged, which a gate allows for."""
_LEAST_DOUBT, _MOST_INVENTED, _SUREST = 3.2, 8, 0.001


class Signals(NamedTuple):
    """`words` counts the claim's content words. The new words, values and names are those that its evidence lacks.

    `unheard_words` are in no source at all. `has_a_rival` says that the evidence gives another amount in place of one
    of the claim's, and `overreaches` that the claim says "all" or "always" where the evidence does not.
    """

    support: float
    contradiction: float
    new_words: int
    new_values: int
    new_names: int
    words: int
    unheard_words: int
    has_a_rival: bool = False
    overreaches: bool = False


def verdicts_of(claims: Sequence[Signals], *, among: int, is_an_answer: bool) -> list[ClaimVerdict]:
    """A claim falls by its own doubt, as a plain invention, or as a large part of a text that invents much in all.

    Each claim that it stands `among` is another chance of a false alarm, so those of a long text are given more room.
    So are those of an answer to a question, which rewords and applies its sources more freely than a summary does.
    """
    room = 3.1 * math.log(max(among, 1))
    bar = _LEAST_DOUBT + (room if is_an_answer else max(room - 3.5, 0))
    invented = [(1 - claim.support) * claim.unheard_words for claim in claims]
    least = max(invented) / 2 if sum(invented) > _MOST_INVENTED else math.inf
    return [
        ("contradicted" if claim.contradiction > 0.5 else "unsupported")
        if _doubt(claim) > bar or _is_invented(claim) or _is_altered(claim, among) or share >= least
        else "supported"
        for claim, share in zip(claims, invented, strict=True)
    ]


def _doubt(claim: Signals) -> float:
    if claim.words <= 2 and not (claim.new_words or claim.new_values) and claim.contradiction < 0.9:
        return -math.inf  # A name in a list is no sentence, and a model cannot read it as one.
    odds_against = max(1 - claim.support, _SUREST) / max(claim.support, _SUREST)
    novelty = 1.8 * math.log1p(claim.new_words) + 2.3 * bool(claim.new_names) * (1 - claim.support)
    return 0.9 * math.log(odds_against) + 1.2 * claim.contradiction + novelty


def _is_invented(claim: Signals) -> bool:
    """No length of faithful text around it hides a made-up figure or name, or a sentence that is largely new."""
    is_largely_new = claim.unheard_words >= 3 and claim.unheard_words > 0.35 * (claim.words + 2)
    has_a_new_fact = claim.unheard_words and (claim.new_values or claim.new_names)
    return claim.support < (0.15 if has_a_new_fact else 0.03 if is_largely_new else 0)


def _is_altered(claim: Signals, among: int) -> bool:
    """A small edit brings few new words, and the model alone often misses it."""
    is_denied = among <= 3 and claim.words > 2 and claim.contradiction > 0.8
    return is_denied or claim.support < (0.95 if claim.has_a_rival else 0.6 if claim.overreaches else 0)
