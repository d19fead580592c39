"""Picks the confidence above which matches are served, by Learn-then-Test. It reads no pack.

Each candidate threshold lets through a fixed share of the labels: all, 95%, 90% and so on. The labels above such a
threshold are a fair sample of the traffic above it, so an exact binomial test of them is valid. The 5% risk is divided
among the candidates (Bonferroni), so the bound holds for whichever is chosen. How many there are depends only on the
number of labels: those too strict to pass even with no wrong match are not tried.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from core_runtime.ratification.binomial import at_most, upper_bound

RISK = 0.05
_SHARES, _MOST_LABELS = 20, 1_000_000


class Trial(NamedTuple):
    """One label: the confidence of its best match, which is 0 if it has none, and whether that match is wrong."""

    confidence: int
    wrong: bool


class Cut(NamedTuple):
    """A threshold, the labels whose confidence is above it, and how many of those are wrong."""

    threshold: int
    matched: int
    wrong: int


class Choice(NamedTuple):
    """`cut` is the loosest that passed or, if none did, the one that came nearest."""

    passed: bool
    cut: Cut
    tried: int
    bound: float


def cuts(trials: Sequence[Trial]) -> list[Cut]:
    """The candidate thresholds, loosest first. Labels that tie with a threshold are not above it."""
    ordered = sorted((trial.confidence for trial in trials), reverse=True)
    ranks = (len(ordered) * share // _SHARES for share in range(_SHARES, 0, -1))
    thresholds = (max(ordered[rank], 0) if rank < len(ordered) else 0 for rank in ranks)
    found = ((threshold, [one.wrong for one in trials if one.confidence > threshold]) for threshold in thresholds)
    return [Cut(threshold, len(above), sum(above)) for threshold, above in found]


def choose(trials: Sequence[Trial], max_wrong: float) -> Choice:
    tried = _how_many(len(trials), max_wrong)
    chances = {cut: at_most(cut.wrong, cut.matched, max_wrong) for cut in cuts(trials)[:tried]}
    passing = next((cut for cut, chance in chances.items() if chance <= RISK / tried), None)
    cut = passing or min(chances, key=chances.__getitem__)
    return Choice(passing is not None, cut, tried, upper_bound(cut.wrong, cut.matched, RISK / tried))


def labels_needed(trials: Sequence[Trial], max_wrong: float) -> int | None:
    """How many labels in all would pass, if the rest went as these did. None if no number would."""
    fewest = math.ceil(math.log(RISK) / math.log1p(-max_wrong))
    if not trials:
        return fewest
    hopeful = [(at, cut) for at, cut in enumerate(cuts(trials)) if cut.wrong < max_wrong * cut.matched]
    total = max(fewest, len(trials) + 1)
    while hopeful and total < _MOST_LABELS:
        tried, scale = _how_many(total, max_wrong), total / len(trials)
        for at, cut in hopeful:
            if at < tried and at_most(round(cut.wrong * scale), round(cut.matched * scale), max_wrong) <= RISK / tried:
                return total
        total += total // 20 + 1
    return None


def _how_many(labels: int, max_wrong: float) -> int:
    could_pass = (
        tried
        for tried in range(_SHARES, 1, -1)
        if at_most(0, labels * (_SHARES - tried + 1) // _SHARES, max_wrong) <= RISK / tried
    )
    return next(could_pass, 1)
