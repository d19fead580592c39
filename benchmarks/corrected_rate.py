"""How often the corrected rate's interval holds, and its width against the same interval from verdicts alone."""

import argparse
from typing import NamedTuple

import numpy as np

from core_runtime.evaluation.outside.corrected_rate import corrected_rate

ANSWERS = 1_000
# The share of answers that are unfaithful, of those that the judge catches, and of the others that it flags.
SCENES = [(0.05, 0.8, 0.1), (0.15, 0.8, 0.1), (0.3, 0.8, 0.1), (0.15, 0.95, 0.02), (0.3, 0.95, 0.02), (0.15, 0.3, 0.3)]


class Simulated(NamedTuple):
    """`covered` is the share of runs in which the interval held at every stop. The widths are means, at the last."""

    covered: float
    width: float
    width_alone: float


def simulate(rate: float, caught: float, false_alarms: float, stops: range, runs: int) -> Simulated:
    random, found = np.random.default_rng(0), []
    for _ in range(runs):
        truth = random.random(ANSWERS) < rate
        flags = (random.random(ANSWERS) < np.where(truth, caught, false_alarms)).tolist()
        seen = [corrected_rate(flags, truth[:stop].tolist()) for stop in stops]
        alone = corrected_rate([False] * ANSWERS, truth[: stops[-1]].tolist())
        holds = all(one.low <= truth.mean() <= one.high for one in seen)
        found.append((holds, seen[-1].high - seen[-1].low, alone.high - alone.low))
    return Simulated(*np.mean(found, axis=0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=400)
    runs = parser.parse_args().runs
    for scene in SCENES:
        found = simulate(*scene, range(1, 201), runs)
        print("|", " | ".join([*(f"{one:.0%}" for one in scene), *(f"{one:.1%}" for one in found)]), "|", flush=True)
