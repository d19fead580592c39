"""What a run leaves in the warehouse, however it ends, and what `status` makes of it."""

import re

import pytest

from core_runtime.errors import BlockedError, InputError, RegisterPackError
from core_runtime.lifecycle import Run, status
from core_runtime.lifecycle.failed_runs import block_reasons
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.lifecycle.steps import take_steps
from core_runtime.packs.families import REGISTER, SAFETY
from core_runtime.warehouse.query import saved_query
from core_runtime.warehouse.tables import TABLES
from core_runtime.workspace.lock import is_busy
from tests.builders import RIVERS, entry, fact, knowledge
from tests.lifecycle.steps import edit_register, evaluate, ratify, release, select, slim, turn_knobs_off, write_pack

AFFIRMING = {"openings": ["Yes —"], "transitions": [], "closings": []}


@pytest.fixture
def small(bare_workspace, monkeypatch):
    return slim(bare_workspace, monkeypatch)


def test_every_row_has_its_run_and_candidate(small):
    run = evaluate(small)
    assert run.reasons == ()
    for name in TABLES.keys() - {"blocks", "releases", "band_summaries", "turns", "approvals", "conflicts"}:
        assert select(small, f"select distinct run_id, candidate from {name}") == [(run.run_id, run.digest)], name
    total = sum(lane.tally.total for lane in run.lanes)
    assert select(small, "select count(*) from case_results") == [(total,)]
    by_origin = "select sum(written_total + derived_total + generated_total) from lane_summaries"
    assert select(small, by_origin) == [(total,)]


def test_step_asked_for_twice_runs_once(small):
    ratify(small)
    with Run(small, "test") as run:
        assert run.lane("refusal") is run.lane("refusal")
    assert select(small, "select count(*) from lane_summaries") == [(1,)]


def test_failed_gate_is_stored_at_once_and_blocks_the_candidate(small):
    edit_register(small, discourse_markers=AFFIRMING)
    with Run(small, "test") as run:
        run.ratify(SAFETY)
        run.ratify(REGISTER)
        [(candidate, gate, detail)] = select(small, "select candidate, gate, detail from gate_results where not passed")
        assert (candidate, gate) == (None, "no_marker_affirms_or_denies")
        assert "Yes" in detail
        with pytest.raises(BlockedError, match="no_marker_affirms_or_denies"):
            run.candidate()
    assert select(small, "select count(*) from ratifications where family = 'safety'") == [(1,)]
    assert select(small, "select passed from runs") == [(False,)]
    assert select(small, "select step from blocks where reason like '%no_marker%'") == [("ratify register",)]


def test_run_stopped_by_a_malformed_pack_is_recorded(small):
    (small.packs / "register" / "terse_v1.json").write_text('{\n"pack_id" "terse_v1"}')
    with pytest.raises(RegisterPackError), Run(small, "test") as run:
        run.ratify(SAFETY)
        run.ratify(REGISTER)
    [(reason,)] = select(small, "select reason from blocks")
    assert "terse_v1.json:2" in reason
    assert select(small, "select pack_id from ratifications where not ratified") == [("terse_v1",)]
    assert select(small, "select count(*) from ratifications where ratified") == [(4,)]
    assert select(small, "select gate, detail from gate_results where not passed") == [("schema", reason)]


def test_malformed_knowledge_pack_fails_alone_and_those_that_refer_to_it_wait(small):
    write_pack(small, RIVERS)
    write_pack(small, knowledge(fact("terms:boat", "is_a", "terms:barrier"), pack_id="notes", relations={}))
    write_pack(small, knowledge(entry("moat", "a ditch"), pack_id="castles", relations={}))
    (small.packs / "knowledge/terms/facts.jsonl").write_text("{")
    with Run(small, "test") as run:
        take_steps(run, last="lanes")
    assert re.fullmatch(r".*terms/facts.jsonl:1: .*\n.*their gates were not run: notes.", str(run.unusable_input))
    assert select(small, "select pack_id, ratified from ratifications where family = 'knowledge' order by 1") == [
        ("castles", True),
        ("terms", False),
    ]
    assert select(small, "select count(distinct family) from ratifications") == [(7,)]


def test_gate_that_was_not_run_is_no_failure(small):
    write_pack(small, knowledge(fact("nothing", "is_a", "nowhere")))
    ratify(small)
    assert select(small, "select gate from gate_results where not passed") == [("references",)]
    assert select(small, "select count(*) from gate_results where passed is null") == [(6,)]


def test_one_pack_is_ratified_alone(small):
    with Run(small, "test") as run:
        assert [one.pack.id for one in run.ratify(REGISTER, ["terse_v1"])] == ["terse_v1"]
        assert {path.name for path in (small.ratified / "register").iterdir()} == {
            "terse_v1.json",
            "terse_v1.mastery_report.json",
        }
        assert len(run.ratify(REGISTER)) == 4
    assert select(small, "select count(*) from ratifications") == [(4,)]


def test_malformed_case_is_reported_at_its_source_path(small):
    (small.cases / "mine").mkdir(parents=True)
    (small.cases / "mine" / "cases.jsonl").write_text("\n{oops\n")
    with pytest.raises(InputError) as raised:
        evaluate(small)
    assert str(raised.value).startswith(f"{small.cases}/mine/cases.jsonl:2")


def test_crash_fails_the_run_and_releases_the_lock(small):
    with pytest.raises(ZeroDivisionError), Run(small, "test"):
        assert is_busy(small)
        raise ZeroDivisionError
    assert not is_busy(small)
    assert select(small, "select passed, reason from runs join blocks using (run_id)") == [
        (False, "run stopped: ZeroDivisionError()")
    ]


def test_killed_run_is_recorded_exactly_once(small):
    for _ in range(2):
        assert block_reasons(small, "dead", None, "sensor", "full", "killed") == ["killed"]
    assert select(small, "select passed, reason from runs join blocks using (run_id)") == [(False, "killed")]


def test_each_nightly_run_records_a_new_seed(small):
    ratify(small)
    seeds = set()
    for _ in range(2):
        with Run(small, "test", scope="nightly") as run:
            seeds.add((run.eval_context().seed,))
    assert len(seeds) == 2
    assert set(select(small, "select seed from runs where seed > 0")) == seeds


def test_nightly_run_that_leaves_out_a_lane_is_no_passed_nightly(small):
    runs = [evaluate(small, "nightly", skip).run_id for skip in (["deduction"], [])]
    stored = dict(select(small, "select run_id, scope from runs where passed"))
    assert [stored[one] for one in runs] == ["partial", "nightly"]


def test_saved_queries_show_failures_trends_and_lineage(small):
    live = release(small).candidate
    turn_knobs_off(small)
    failed = evaluate(small)
    failures = select(small, saved_query(small, "latest_failures"))
    assert {(kind, place) for _, kind, place, _, _ in failures} == {
        ("invariant", "register"),
        ("block", "lane register"),
    }
    trends = select(small, saved_query(small, "lane_trends"))
    assert [row[3] for row in trends if row[0] == "register"] == ["failed", "passed"]
    lineage = select(small, saved_query(small, "pack_lineage"))
    assert [row[5:7] for row in lineage if row[1] == "terse_v1"] == [(failed.digest, None), (live, 1)]


def test_status_is_read_only_and_tracks_each_run(small):
    before = sorted(small.root.rglob("*"))
    fresh = status(small)
    assert sorted(small.root.rglob("*")) == before
    assert (fresh.live, fresh.candidate) == (None, None)
    assert "not been ratified" in fresh.blockers[0]

    live = release(small).candidate
    found = status(small)
    assert (found.live, found.candidate, found.blockers, found.changed) == (live, live, (), ())

    turn_knobs_off(small)
    failed = evaluate(small)
    found = status(small)
    assert (found.live, found.candidate, found.blockers) == (live, failed.digest, failed.reasons)
    assert found.changed == (("register", "terse_v1", "changed"),)


def test_inputs_digest_changes_only_with_the_inputs(small):
    before = inputs_digest(small)
    ratify(small)
    (small.packs / "register" / ".terse_v1.json.swp").write_text("x")
    assert inputs_digest(small) == before
    (small.root / "core.toml").write_text("not = toml = at all")
    assert inputs_digest(small) != before
