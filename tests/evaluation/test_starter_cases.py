"""The cases that `core init` copies are self-tests, until a team makes one its own."""

import json
from pathlib import Path

from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.case_files import load_cases
from core_runtime.evaluation.lanes import run_cases
from core_runtime.evaluation.outcomes import Tally
from core_runtime.lifecycle.evaluation import Request, evaluate
from core_runtime.releases.sides import working_side
from core_runtime.warehouse.query import query


def test_every_case_that_init_copies_is_known_as_a_starter():
    lanes = load_cases(Path(__file__).parents[2] / "packs" / "cases")
    assert lanes and [case.place for cases in lanes.values() for case in cases if not case.is_starter] == []


def test_only_a_case_that_the_team_adds_or_edits_counts_as_its_own(bare_workspace):
    path = bare_workspace.cases / "refusal" / "refusals.jsonl"
    first, *rest = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    rows = [first | {"may_refuse": True}, *rest, rest[0] | {"id": "ours"}]
    path.write_text("".join(json.dumps(dict(reversed(row.items()))) + "\r\n" for row in rows))
    for reused in (False, True):
        [lane] = evaluate(Request(bare_workspace, "eval", lanes=["refusal"])).lanes
        assert (lane.passed, bool(lane.reused), lane.origins["written"]) == (True, reused, Tally(correct=2))
        assert sum(lane.origins.values(), Tally()) == lane.tally and set(lane.origins) == {"written", "generated"}
    own = query(bare_workspace, "select distinct case_id from case_results where origin = 'written'")[1]
    assert set(own) == {(first["id"],), ("ours",)}


def test_a_starter_case_that_is_refused_still_fails_its_lane(bare_workspace):
    case = Case("one", "What is a quoll?", Expectation(contains=("marsupial",)), is_starter=True)
    lane = run_cases("own", [case], working_side(bare_workspace).context)
    assert (lane.status, lane.origins) == ("failed", {"generated": Tally(refused=1)})
    assert "1 case ended refused" in lane.reasons[0]
