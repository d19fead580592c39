"""The rate of unfaithful answers in a run, from a judge's flags on all and a person's verdicts on some. No I/O.

Each verdict, less what the judge's flag predicted of it, is an unbiased guess at the rate among the answers that were
still unread (prediction-powered inference). The better the judge, the less those guesses vary. Against each rate a
stake is bet on them, at odds that are fair if that rate is true, so the chance that the true rate's stake ever grows
fortyfold is at most 2.5% on each side, whenever one stops (Ville's inequality).
A bad judge costs width, never coverage.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from core_runtime.ratification.thresholds import RISK

# The shares of the stake that one verdict may lose. Each gets an equal part of it.
_BETS = np.array([[0.1], [0.2], [0.35], [0.55], [0.8]])
_Bits = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class CorrectedRate:
    """`read` of `total` answers were sampled. The judge `agreed` on some, `missed` some, and raised `false_alarms`.

    The rest of those were unverified or set aside.
    """

    rate: float
    low: float
    high: float
    read: int
    total: int
    agreed: int = 0
    missed: int = 0
    false_alarms: int = 0

    def __str__(self) -> str:
        return (
            f"By a random sample of {self.read:,} of the {self.total:,} answers that claim something, {self.rate:.1%} "
            f"are unfaithful (95% interval {self.low:.1%} to {self.high:.1%})."
        )

    @property
    def agreement(self) -> str:
        judged = self.agreed + self.missed + self.false_alarms
        return (
            f"The judge agreed with the reviewers on {self.agreed:,} of {judged:,}. "
            f"False alarms: {self.false_alarms:,}. Missed: {self.missed:,}."
        )


def corrected_rate(flags: Sequence[bool], unfaithful: Sequence[bool | None]) -> CorrectedRate:
    """`flags` are in random order, and `unfaithful` is the truth of the first of them.

    None is an answer that was passed over, which counts against each end of the interval.
    """
    flagged, read, total = np.array(flags, float), len(unfaithful), len(flags)
    at_most = np.array([one is not False for one in unfaithful], float)
    at_least = np.array([one is True for one in unfaithful], float)
    low, high = (total - _most(1 - flagged, 1 - at_least)) / total, _most(flagged, at_most) / total
    truth = np.maximum(at_least, at_most * flagged[:read])
    rate = truth.mean() + _trust(flagged[:read], truth)[-1] * (flagged.mean() - flagged[:read].mean())
    return CorrectedRate(float(np.clip(rate, low, high)), low, high, read, total)


def _trust(flagged: _Bits, truth: _Bits) -> _Bits:
    """How much likelier a flagged answer is to be unfaithful, as known before each verdict and after the last."""

    def share(among: _Bits, first_guess: float) -> _Bits:
        return (_before(among * truth) + 2 * first_guess) / (_before(among) + 2)

    return np.clip(share(flagged, 0.8) - share(1 - flagged, 0.2), 0, 1)


def _before(values: _Bits) -> _Bits:
    return np.concatenate(([0], np.cumsum(values)))


def _most(flagged: _Bits, truth: _Bits) -> int:
    """The most answers of which `truth` can hold, before the bet that they are fewer has won."""
    read, total, found = len(truth), len(flagged), int(truth.sum())
    unread, trust = total - np.arange(read), _trust(flagged[:read], truth)[:-1]
    expected = (flagged.sum() - _before(flagged[:read])[:-1]) / unread
    guess, top = truth - trust * (flagged[:read] - expected), 1 + trust * expected * (expected < 1)

    def is_refuted(count: int) -> bool:
        room = np.maximum(top - (count - _before(truth)[:-1]) / unread, 1e-9)
        winnings = np.log(1 - _BETS + _BETS * (top - guess) / room).sum(axis=1)
        return bool(np.logaddexp.reduce(winnings) >= np.log(len(_BETS) * 2 / RISK))

    return found + bisect_left(range(found + 1, found + total - read + 1), True, key=is_refuted)
