"""The promotion rule, on evidence made up in memory."""

from datetime import datetime

import pytest

from core_runtime.releases.evidence import InvariantEvidence, LaneEvidence, blockers

NONE = {"correct": 0, "refused": 0, "wrong": 0, "error": 0}
TEN = NONE | {"correct": 10}


def invariant(status="passed", checked=3, counterexample=None):
    return {"holds": InvariantEvidence(status=status, checked=checked, counterexample=counterexample)}


def lane(**changes):
    passing = {"status": "passed", "reasons": (), "outcomes": TEN, "stored_outcomes": TEN, "invariants": invariant()}
    return LaneEvidence(run_id="r", recorded_at=datetime(2026, 1, 1), scope="full", seed=0, **passing | changes)


def test_sound_evidence_passes():
    absent = lane(
        status="not_applicable", outcomes=NONE, stored_outcomes=NONE, invariants=invariant("not_applicable", 0)
    )
    assert blockers({"a": ["holds"], "b": ["holds"]}, {"a": lane(), "b": absent}) == []


def test_missing_lane_blocks_promotion():
    assert blockers({"a": [], "b": []}, {"a": lane()}) == [
        "this candidate has no full result for b. Run `core run` or `core test`."
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"status": "failed", "reasons": ("1 case ended wrong",)}, "1 case ended wrong"),
        ({"status": "unheard_of"}, "its status is unheard_of"),
        ({"stored_outcomes": NONE | {"correct": 9}}, "do not add up"),
        ({"outcomes": TEN | {"wrong": 1}, "stored_outcomes": TEN | {"wrong": 1}}, "wrong answers"),
        ({"outcomes": NONE, "stored_outcomes": NONE, "invariants": invariant("not_applicable", 0)}, "measured nothing"),
        ({"invariants": {}}, "holds has no result"),
        ({"invariants": invariant("failed", 1, "this one")}, "holds failed: this one"),
        ({"invariants": invariant(checked=0)}, "holds checked nothing"),
    ],
)
def test_unsound_evidence_blocks_promotion(changes, reason):
    [found] = blockers({"a": ["holds"]}, {"a": lane(**changes)})
    assert found.startswith("lane a: ")
    assert reason in found
