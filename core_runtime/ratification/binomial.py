"""Exact binomial tails and bounds."""

import math


def at_most(wrong: int, trials: int, rate: float) -> float:
    """The chance of no more than `wrong` failures in so many trials, each of which fails at `rate`."""
    hit, miss, whole = math.log(rate), math.log1p(-rate), math.lgamma(trials + 1)
    return sum(
        math.exp(whole - math.lgamma(k + 1) - math.lgamma(trials - k + 1) + k * hit + (trials - k) * miss)
        for k in range(wrong + 1)
    )


def upper_bound(wrong: int, trials: int, risk: float = 0.05) -> float:
    """The exact one-sided (Clopper–Pearson) bound on the rate of failure, which is too low with a chance of `risk`."""
    if wrong == trials:
        return 1.0
    low, high = wrong / trials, 1.0
    for _ in range(40):
        rate = (low + high) / 2
        low, high = (rate, high) if at_most(wrong, trials, rate) > risk else (low, rate)
    return high
