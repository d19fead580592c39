"""The statistics of a licence to match."""

import math
import random

import pytest

from core_runtime.ratification import thresholds
from core_runtime.ratification.binomial import at_most, upper_bound
from core_runtime.ratification.thresholds import Trial, cuts, labels_needed
from core_runtime.ratification.tried_labels import rounds_of
from tests.ratification import labelling_habits as habits
from tests.ratification.labelling_habits import BAD, GOOD, JUST_OVER, SCALE, SLOPED, Desk, Ranker, shares


@pytest.mark.parametrize(("wrong", "trials", "rate"), [(0, 59, 0.05), (3, 40, 0.2), (17, 400, 0.05), (5, 5, 0.5)])
def test_tail_is_the_sum_of_the_binomial_terms(wrong, trials, rate):
    exact = sum(math.comb(trials, k) * rate**k * (1 - rate) ** (trials - k) for k in range(wrong + 1))
    assert at_most(wrong, trials, rate) == pytest.approx(exact)


def test_bound_with_nothing_wrong_has_its_closed_form():
    assert upper_bound(0, 100) == pytest.approx(1 - 0.05 ** (1 / 100))


def labelled(ranker, labels):
    desk = Desk(ranker, random.Random(0))
    desk.label(labels)
    return desk, desk.ratify()


@pytest.mark.parametrize(("max_wrong", "fewest"), [(0.01, 462), (0.05, 90)])
def test_fewest_labels_that_can_earn_a_licence(max_wrong, fewest):
    for count in (fewest - 1, fewest):
        desk = Desk(GOOD, None)
        desk.trials = {str(at): Trial(SCALE, False) for at in range(count)}
        assert desk.ratify(max_wrong).passed == (count == fewest)
    assert labels_needed([], cuts([]), 0, max_wrong) == fewest


def test_no_number_of_labels_helps_a_ranker_that_is_often_wrong():
    desk, _ = labelled(BAD, 200)
    assert labels_needed(rounds_of(desk.record), cuts(desk.trials.values()), 200, 0.05) is None


@pytest.mark.parametrize(
    ("habit", "ranker", "labels", "runs"),
    [
        (habits.labels_once, JUST_OVER, 1000, 200),
        (habits.labels_once, SLOPED, 1000, 200),
        (habits.labels_once, Ranker(0.0, 0.0, common=0.0501), 1000, 200),
        (habits.looks_every_ten, JUST_OVER, 400, 60),
        (habits.edits_fifty_times, JUST_OVER, 200, 20),
        (habits.spoils_a_good_pack, JUST_OVER, 200, 20),
        (habits.suits_the_labels, BAD, 500, 40),
        (habits.suits_the_labels, JUST_OVER, 500, 40),
        (habits.tries_ten_limits, SLOPED, 500, 60),
    ],
)
def test_at_most_one_run_in_twenty_is_shown_a_false_licence(habit, ranker, labels, runs):
    assert shares(habit, ranker, labels, runs)[1] <= 0.05


@pytest.mark.parametrize(("habit", "ranker"), [(habits.edits_fifty_times, JUST_OVER), (habits.suits_the_labels, BAD)])
def test_simulation_catches_a_procedure_that_forgets_what_was_tried(habit, ranker):
    assert shares(habit, ranker, 200, 30, forgets=True)[1] > 0.05


def test_simulation_catches_a_procedure_that_asks_too_little(monkeypatch):
    monkeypatch.setattr(thresholds, "RISK", 0.5)
    assert shares(habits.looks_every_ten, JUST_OVER, 400, 20)[1] > 0.05


def test_good_ranker_earns_its_licence():
    assert shares(habits.labels_once, GOOD, 1000, 100)[0] > 0.95


def test_labels_add_up_across_edits():
    desk = Desk(GOOD, random.Random(0))
    for _ in range(20):
        desk.label(50)
        choice = desk.ratify()
        desk.edit(lambda trial: trial)
    assert choice == labelled(GOOD, 1000)[1] and choice.passed


@pytest.mark.parametrize(
    "change",
    [lambda trial: trial._replace(wrong=False), lambda trial: trial._replace(confidence=trial.confidence + 1500)],
    ids=["all right", "all surer"],
)
def test_edit_that_flatters_the_labels_keeps_the_licence_and_matches_no_more(change):
    desk, earned = labelled(Ranker(0.1, -0.05), 2000)
    desk.edit(change)
    kept = desk.ratify()
    assert earned.passed and kept.passed and kept.cut.matched == earned.cut.matched < 2000


def test_lost_licence_comes_back_by_undoing_the_edit_and_not_by_another():
    desk, earned = labelled(GOOD, 1000)
    trials = desk.trials
    desk.edit(lambda _: BAD.trial(desk.draw))
    assert not desk.ratify().passed
    desk.trials, desk.version = trials, 2
    assert not desk.ratify().passed
    desk.version = 0
    assert desk.ratify() == earned and earned.passed


def test_mended_pack_earns_its_licence_on_new_labels():
    desk, _ = labelled(BAD, 1000)
    desk.ranker = GOOD
    desk.edit(lambda _: GOOD.trial(desk.draw))
    assert not desk.ratify().passed
    assert 100 < labels_needed(rounds_of(desk.record), cuts(desk.trials.values()), 1000, 0.05) < 1000
    desk.label(1000)
    assert desk.ratify().passed


def test_deleting_the_wrong_labels_wins_nothing():
    desk, _ = labelled(BAD, 1000)
    desk.trials = {name: trial for name, trial in desk.trials.items() if not trial.wrong}
    assert not desk.ratify().passed
