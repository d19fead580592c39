"""Picks the confidence above which matches are served, by a betting test. It reads no pack.

At each threshold, a stake is bet that under `max_wrong` of the matches above it are wrong. It grows with each right
match and shrinks with each wrong one, at odds that are fair at `max_wrong`. Where the claim is false, the chance that
the stake ever grows twentyfold is at most 5%, however often one looks (Ville's inequality). The thresholds are fixed,
for ones that moved with the labels would spoil this.

The stake is split evenly among walks, one from each threshold toward the loosest. A walk is worth the least that it has
passed, and a threshold is licensed if the walks that reach it are worth twenty stakes together. A walk that reaches a
false claim is worth no more than the first false one on its way, so all the thresholds share the one 5%.

A label is bet on once, with the pack as it was when the label was first tried. An edit cuts the winnings to what the
edited pack would have won on the same labels, and never adds to them.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

RISK = 0.05
THRESHOLDS = range(0, 8_000, 200)
# The wrong rates that are bet on, as shares of `max_wrong`. Each gets an equal part of the stake.
_BETS = (0.15, 0.35, 0.45, 0.7)
# Kept back for the rounds after the first, so that a pack that began badly need not first win back its losses.
_RESERVE = 0.1
_MOST_LABELS = 1_000_000
_Winnings = list[list[float]]
"""Logarithms, by threshold and then by bet."""


class Trial(NamedTuple):
    """One label: the confidence of its best match, which is 0 if it has none, and whether that match is wrong."""

    confidence: int
    wrong: bool


class Cut(NamedTuple):
    """A threshold, the labels whose confidence is above it, and how many of those are wrong."""

    threshold: int
    matched: int
    wrong: int


class Round(NamedTuple):
    """How one version of a pack fared at each threshold: on labels that were tried before, and on new ones, if any."""

    retried: Sequence[Cut]
    fresh: Sequence[Cut] | None


class Choice(NamedTuple):
    """`cut` is the loosest that passed or, if none did, the one that came nearest."""

    passed: bool
    cut: Cut


def cuts(trials: Iterable[Trial], thresholds: Iterable[int] = THRESHOLDS) -> list[Cut]:
    """Labels that tie with a threshold are not above it."""
    ordered = sorted(trials)
    wrong = [trial for trial in ordered if trial.wrong]
    return [Cut(one, *(len(own) - bisect_right(own, (one, True)) for own in (ordered, wrong))) for one in thresholds]


def choose(rounds: Sequence[Round], now: Sequence[Cut], max_wrong: float) -> Choice:
    """`now` is how the pack as it stands fares on all the labels that it has."""
    worth = _worth(_least(_winnings(rounds, max_wrong)[0], now, max_wrong))
    passing = next((cut for cut, own in zip(now, worth, strict=True) if own >= 1 / RISK), None)
    return Choice(passing is not None, passing or now[worth.index(max(worth))])


def is_convincing(cut: Cut, max_wrong: float) -> bool:
    return _mean(_growth(cut, max_wrong)) >= 1 / RISK


def labels_needed(rounds: Sequence[Round], now: Sequence[Cut], counted: int, max_wrong: float) -> int | None:
    """How many more labels would pass, if they went as the `counted` ones do now. None if no number would.

    With none counted, they are taken to be all matched and all right.
    """
    held, next_stake = _winnings(rounds, max_wrong)
    if not (rounds and rounds[-1].fresh):
        held = _staked(held, next_stake)
    like = now if counted else cuts([Trial(THRESHOLDS.stop, False)])
    each = [[gain / max(counted, 1) for gain in _growth(cut, max_wrong)] for cut in like]
    held, start = _least(held, now, max_wrong), 1
    while start < _MOST_LABELS and max(map(max, each)) > 0:
        step = range(start, start := start + start // 20 + 1)
        if max(_worth(_grown(held, each, step[-1]))) >= 1 / RISK:
            return step[bisect_left(step, 1 / RISK, key=lambda more: max(_worth(_grown(held, each, more))))]
    return None


def _winnings(rounds: Sequence[Round], max_wrong: float) -> tuple[_Winnings, float]:
    """What the bets hold, and the stake of the next round with new labels. All the stakes together come to 1."""
    held, stake, staked = [[-math.inf] * len(_BETS) for _ in THRESHOLDS], 1 - _RESERVE, 0
    for retried, fresh in rounds:
        held = _least(held, retried, max_wrong)
        if fresh:
            held = _grown(_staked(held, stake), [_growth(cut, max_wrong) for cut in fresh])
            staked += 1
            stake = _RESERVE / (staked * (staked + 1))
    return held, stake


def _growth(cut: Cut, max_wrong: float) -> list[float]:
    right = cut.matched - cut.wrong
    return [cut.wrong * math.log(bet) + right * math.log((1 - bet * max_wrong) / (1 - max_wrong)) for bet in _BETS]


def _staked(held: _Winnings, stake: float) -> _Winnings:
    added = math.log(stake)
    return [[max(one, added) + math.log1p(math.exp(-abs(one - added))) for one in own] for own in held]


def _grown(held: _Winnings, gains: _Winnings, times: int = 1) -> _Winnings:
    return [[one + times * gain for one, gain in zip(*own, strict=True)] for own in zip(held, gains, strict=True)]


def _least(held: _Winnings, replayed: Sequence[Cut], max_wrong: float) -> _Winnings:
    return [list(map(min, own, _growth(cut, max_wrong))) for own, cut in zip(held, replayed, strict=True)]


def _mean(logarithms: Sequence[float]) -> float:
    """The cap is far above what any test needs, and below what overflows."""
    return sum(math.exp(min(one, 100)) for one in logarithms) / len(logarithms)


def _worth(held: _Winnings) -> list[float]:
    """For each threshold, the worth of the walks that reach it."""
    means = list(map(_mean, held))
    return [sum(accumulate(means[at:], min)) / len(means) for at in range(len(means))]
