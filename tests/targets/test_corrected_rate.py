"""Verdicts on the random sample correct the judge's rate, and the gate goes by that."""

from datetime import UTC, datetime

import pytest

from benchmarks.corrected_rate import simulate
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.corrected_rate import corrected_rate
from core_runtime.evaluation.outside.gate import gate
from core_runtime.evaluation.outside.last_word import VerdictFile, measured, overruled, sample_order
from core_runtime.targets.outside.kinds.recorded import RecordedSettings


@pytest.mark.parametrize(
    ("caught", "false_alarms", "most_width"), [(0.8, 0.1, 0.9), (0.95, 0.02, 0.7), (0.1, 0.6, 1.05)]
)
def test_interval_holds_at_every_stop_and_narrows_with_a_better_judge(caught, false_alarms, most_width):
    found = simulate(0.2, caught, false_alarms, range(5, 151, 5), runs=60)
    assert found.covered >= 0.95
    assert found.width <= most_width * found.width_alone


def test_reading_everything_gives_the_exact_rate_and_passing_over_only_widens():
    flags, truth = [True, False, False, False] * 10, [True, False, True, False] * 10
    whole = corrected_rate(flags, truth)
    assert (whole.low, whole.rate, whole.high) == (0.5, 0.5, 0.5)
    hidden = corrected_rate(flags, [None if one else one for one in truth])
    assert (hidden.low, hidden.high) == (0, 0.5)


def answers(**counts):
    """Each outcome is the judge's. Those that are `missed` are unfaithful, though it passed them."""
    kinds = [kind for kind, count in counts.items() for _ in range(count)]
    return [
        CaseResult("a", "", "", "", kind, kind.replace("missed", "correct"), False, "", "", "answered")._replace(
            case_key=str(at), answer_id=str(at), answerable=True
        )
        for at, kind in enumerate(kinds)
    ]


def read(every, some):
    about = dict.fromkeys(("reviewer", "case_key", "target", "fingerprint", "candidate"), "x") | {
        "at": datetime.now(UTC)
    }
    said = {one.answer_id: "unfaithful" if one.prompt == "missed" else "faithful" for one in some}
    return overruled(every, [VerdictFile(id=key, verdict=verdict, **about) for key, verdict in said.items()])


def test_verdicts_that_were_picked_or_follow_a_skipped_one_measure_nothing():
    every = answers(correct=200, suspect=50, missed=20)
    order = sample_order(every)
    assert sample_order(read(every, order[5:40])[::-1])[60] == order[60]
    assert measured(read(every, [one for one in every if one.outcome == "suspect"])) is None
    assert measured(read(every, order[1:])) is None
    found, kinds = measured(read(every, order[:30] + order[31:])), [one.prompt for one in order[:30]]
    assert (found.read, found.agreed, found.false_alarms, found.missed) == (
        30,
        *map(kinds.count, ("correct", "suspect", "missed")),
    )


@pytest.mark.parametrize(
    ("counts", "results"),
    [
        ({"correct": 300, "suspect": 200}, ["failed", "undecided", "passed"]),
        ({"unverified": 500}, ["undecided", "undecided", "passed"]),
        ({"correct": 330, "missed": 170}, ["passed", "failed", "failed"]),
        ({"correct": 405, "missed": 95}, ["passed", "passed", "undecided"]),
        ({"correct": 490, "suspect": 10}, ["passed", "passed", "passed"]),
    ],
)
def test_gate_goes_by_the_corrected_rate_as_the_sample_grows(counts, results):
    every, settings = (
        answers(**counts),
        RecordedSettings(kind="recorded", file="a.jsonl", max_wrong=0.1, max_suspect=0.14),
    )
    found = [gate(read(every, sample_order(every)[:count]), settings, None, whole=True) for count in (0, 12, 80)]
    assert [one.result for one in found] == results
