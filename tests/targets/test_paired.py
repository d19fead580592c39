"""The paired test's error rates, by simulation."""

from itertools import product

import numpy as np
import pytest

from core_runtime.evaluation.outside.paired_test import paired_test

CASES, TRIALS = 200, 1000


def run(draw, rates, repeats, *, alike=False):
    """With `alike`, a case's repeats all agree, as when the target caches."""
    passed = np.broadcast_to(draw.random((CASES, 1 if alike else repeats)) < rates[:, None], (CASES, repeats))
    return {str(at): "".join(row) for at, row in enumerate(np.where(passed, "1", "0").tolist())}


def share_stopped(rates, drop, repeats, **options):
    draw = np.random.default_rng(0)
    lowered = rates * (1 - drop / rates.mean())
    runs = ((run(draw, rates, repeats, **options), run(draw, lowered, repeats, **options)) for _ in range(TRIALS))
    return sum(paired_test(*pair).is_worse for pair in runs) / TRIALS


NOISY = {"each 90%": np.full(CASES, 0.9), "each 75%": np.full(CASES, 0.75), "mixed": np.resize([1, 1, 0.7, 0.3], CASES)}


@pytest.mark.parametrize("name", NOISY)
@pytest.mark.parametrize(("repeats", "alike"), [(1, False), (3, False), (3, True)])
def test_unchanged_noisy_target_is_stopped_in_at_most_one_run_of_twenty(name, repeats, alike):
    assert share_stopped(NOISY[name], 0, repeats, alike=alike) <= 0.05


@pytest.mark.parametrize("name", NOISY)
@pytest.mark.parametrize("repeats", [1, 3])
def test_drop_of_fifteen_points_is_caught_in_four_runs_of_five(name, repeats):
    assert share_stopped(NOISY[name], 0.15, repeats) >= 0.8


def test_chance_is_that_of_every_way_to_flip_the_signs():
    before = dict(enumerate(["111", "110", "111", "000", "101", "111"]))
    after = dict(enumerate(["000", "100", "100", "010", "101", "011"])) | {"new": "000"}
    gains = [-3, -1, -2, 1, 0, -1]
    totals = [sum(sign * gain for sign, gain in zip(signs, gains, strict=True)) for signs in product((1, -1), repeat=6)]
    assert paired_test(before, after) == (6, 4, 1, sum(total <= sum(gains) for total in totals) / 64)
