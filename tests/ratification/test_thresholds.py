"""The statistics of a licence to match."""

import math
import random

import pytest

from core_runtime.ratification import thresholds
from core_runtime.ratification.binomial import at_most, upper_bound
from core_runtime.ratification.thresholds import Trial, choose, labels_needed

SCALE, TRIALS = 10_000, 400


@pytest.mark.parametrize(("wrong", "trials", "rate"), [(0, 59, 0.05), (3, 40, 0.2), (17, 400, 0.05), (5, 5, 0.5)])
def test_tail_is_the_sum_of_the_binomial_terms(wrong, trials, rate):
    exact = sum(math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(wrong + 1))
    assert at_most(wrong, trials, rate) == pytest.approx(exact)


def test_bound_with_nothing_wrong_has_its_closed_form():
    assert upper_bound(0, 100) == pytest.approx(1 - 0.05 ** (1 / 100))


@pytest.mark.parametrize(("max_wrong", "fewest"), [(0.01, 299), (0.05, 59)])
def test_fewest_labels_that_can_earn_a_licence(max_wrong, fewest):
    right = [Trial(1 + at, False) for at in range(fewest)]
    assert choose(right, max_wrong).passed and not choose(right[1:], max_wrong).passed
    assert labels_needed([], max_wrong) == labels_needed(right[1:], max_wrong) == fewest


def test_no_number_of_labels_helps_a_ranker_that_is_often_wrong():
    assert labels_needed([Trial(1 + at, at % 2 == 1) for at in range(200)], 0.05) is None


def simulate(at_zero, at_one, labels):
    """The shares of trials with a licence, and with one whose true wrong rate is over 5%.

    Confidence is uniform, and the chance of a wrong match is linear in it, so that the true rate is known.
    """
    draw, licensed, broken = random.Random(0), 0, 0
    for _ in range(TRIALS):
        shares = [draw.random() for _ in range(labels)]
        trials = [Trial(math.ceil(one * SCALE), draw.random() < at_zero + (at_one - at_zero) * one) for one in shares]
        if (choice := choose(trials, 0.05)).passed:
            licensed += 1
            broken += at_zero + (at_one - at_zero) * (1 + choice.cut.threshold / SCALE) / 2 > 0.05
    return licensed / TRIALS, broken / TRIALS


@pytest.mark.parametrize("labels", [100, 1000])
@pytest.mark.parametrize(("at_zero", "at_one"), [(0.0501, 0.0501), (0.12, 0.0), (0.07, 0.04), (0.02, 0.09)])
def test_bound_is_broken_in_at_most_one_trial_in_twenty(at_zero, at_one, labels):
    assert simulate(at_zero, at_one, labels)[1] <= 0.05


def test_good_ranker_earns_its_licence():
    assert simulate(0.04, 0.0, 1000)[0] > 0.95


def test_simulation_catches_a_procedure_that_ignores_how_many_it_tried(monkeypatch):
    monkeypatch.setattr(thresholds, "RISK", 0.05 * thresholds._how_many(1000, 0.05))
    assert simulate(0.0501, 0.0501, 1000)[1] > 0.05
