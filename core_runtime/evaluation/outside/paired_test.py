"""An exact test of whether a run did worse than a baseline on the same cases."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

LEVEL = 0.05
Passes = Mapping[str, str]
"""For each case's key, a 1 for each repeat that was correct and a 0 for each other."""


class Paired(NamedTuple):
    """`chance` is the one-sided p-value."""

    cases: int
    worse: int
    better: int
    chance: float

    @property
    def is_worse(self) -> bool:
        return self.chance <= LEVEL


def paired_test(before: Passes, after: Passes) -> Paired:
    """A sign-flip test over cases, which with one repeat is McNemar's.

    If nothing has changed, each case's difference is as likely to have had the other sign, however alike its repeats
    are. That holds only between equal numbers of repeats, so the longer run's last ones are left out.
    """
    gains = [
        sum(int(new) - int(old) for old, new in zip(before[key], after[key], strict=False))
        for key in before.keys() & after.keys()
    ]
    # The chance of each total of the sizes that come out as gains.
    chances = np.ones(1)
    for size in sorted(abs(gain) for gain in gains if gain):
        chances = np.convolve(chances, [0.5, *[0] * (size - 1), 0.5])
    chance = float(chances[: sum(gain for gain in gains if gain > 0) + 1].sum())
    return Paired(len(gains), sum(gain < 0 for gain in gains), sum(gain > 0 for gain in gains), min(chance, 1.0))
