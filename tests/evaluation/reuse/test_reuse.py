"""A run that reuses results finds what a fresh one does, and says what it reused."""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime.assistant.conversation import memory
from core_runtime.errors import BlockedError
from core_runtime.evaluation.invariant import Observation
from core_runtime.evaluation.lanes import LANES
from core_runtime.evaluation.reuse import cache
from core_runtime.release_format.release import live_folder
from core_runtime.warehouse import tables
from core_runtime.workspace.paths import Workspace
from tests.builders import ROOT
from tests.evaluation.reuse.findings import evaluate, findings, ran, stored
from tests.lifecycle.steps import edit_register, promote
from tests.ratification import injections as bugs

pytestmark = pytest.mark.slow

ENTRIES, FACTS = "packs/knowledge/terms/entries.jsonl", "packs/knowledge/terms/facts.jsonl"


def swap(name, one, other):
    """An edit that puts one text for another, and undoes that the next time."""

    def edit(root):
        text = (root / name).read_text(encoding="utf-8")
        assert one in text or other in text
        (root / name).write_text(text.replace(other, one) if other in text else text.replace(one, other), "utf-8")

    return edit


def toggle(name):
    """An edit that adds a starter pack, or removes it."""

    def edit(root):
        source, path = ROOT / "packs" / name, root / "packs" / name
        if path.exists():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        else:
            shutil.copytree(source, path) if source.is_dir() else shutil.copy(source, path)

    return edit


EDITS = {
    "knob": swap("packs/register/terse_v1.json", '"drop_articles": true', '"drop_articles":false'),
    "null register": swap("packs/register/default_neutral_v1.json", '"standard"', '"pedagogical"'),
    "register": toggle("register/formal_v1.json"),
    "hedge": swap("packs/identity/default_general_v1.json", '"Perhaps"', '"Maybe"'),
    "identity": toggle("identity/precision_first_v1.json"),
    "anchor": swap("packs/anchor_lens/grc_logos_v1.json", '"lemma": "light"', '"lemma": "weir"'),
    "style": toggle("rhetorical_style/en_technical_v1"),
    "ethics": toggle("ethics/medical_ethics_v1.json"),
    "gloss": swap(ENTRIES, "a low dam built", "a short dam built"),
    "lemma": swap(ENTRIES, '"lemma":"navigable"', '"lemma":"zzyzx"'),
    "cycle": swap(FACTS, '"object":"barrier","relation":"is_a"', '"object":"weir","relation":"is_a"'),
    "wording": swap("packs/knowledge/terms/manifest.json", '"depends on"', '"relies on"'),
    "knowledge": toggle("knowledge/en_physics_curriculum_v1"),
    "case": swap("packs/cases/mine/cases.jsonl", "a zzyzx", "a weir"),
    "default": swap("core.toml", 'register_pack_id = "default_neutral_v1"', 'register_pack_id = "terse_v1"'),
    "mounted": swap("core.toml", '# knowledge_pack_ids = ["my_glossary"]', "knowledge_pack_ids = []"),
    "floor": swap("core.toml", "coverage_floor = 0.99", "coverage_floor = 1.0"),
}


def assert_agrees_with_a_fresh_run(workspace, run):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(workspace.packs, Path(folder) / "packs")
        shutil.copy(workspace.root / "core.toml", folder)
        fresh = evaluate(Workspace.at(Path(folder)))
        assert not any(lane.reused for lane in fresh.lanes)
        assert findings(run) == findings(fresh)


# The workspace and its cache go on from one example to the next, so that the edits pile up.
@settings(max_examples=12, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(sorted(EDITS)), min_size=1, max_size=3, unique=True))
def test_cached_run_matches_a_fresh_one_after_random_edits(small, names):
    for name in names:
        EDITS[name](small.root)
    run = evaluate(small)
    assert_agrees_with_a_fresh_run(small, run)
    if not run.lanes:
        for name in names:
            EDITS[name](small.root)


def test_unchanged_packs_are_reused_and_marked_as_reused(small):
    first, second = evaluate(small), evaluate(small)
    assert set(ran(first).values()) == {"no earlier result is kept"}
    assert (ran(second), findings(second)) == ({}, findings(first))
    for table in (tables.CASE_RESULTS, tables.GATE_RESULTS, tables.RATIFICATIONS):
        assert [{row["reused_from"] for row in stored(run, table)} for run in (first, second)] == [
            {None},
            {first.run_id},
        ]
    assert all(row["reused"] == row["checked"] for row in stored(second, tables.INVARIANT_RESULTS))
    promote(small)
    evidence = json.loads((live_folder(small) / "evidence.json").read_text())["lanes"]["mine"]
    assert (evidence["run_id"], evidence["reused"], evidence["reused_from"]) == (second.run_id, 1, [first.run_id])
    assert set(ran(evaluate(small, ["mine"], fresh=True)).values()) == {"a fresh run was asked for"}


def test_edit_reruns_only_what_depends_on_it(small):
    evaluate(small)
    edit_register(small, version=2)
    found = ran(evaluate(small))
    assert set(found.values()) == {"register/terse_v1 changed"}
    assert {("ratify register", "terse_v1"), ("lane orthogonality", "probes under terse_v1")} <= found.keys()
    assert not [step for step, part in found if "default_neutral_v1" in part or step == "lane deduction"]
    EDITS["gloss"](small.root)
    found = ran(evaluate(small))
    assert set(found.values()) == {"knowledge/terms changed"}
    assert not [part for step, part in found if part.startswith("probes") or step == "lane deduction"]


def test_shards_rerun_when_an_input_of_their_shared_setup_changes(small):
    evaluate(small, ["deduction"])
    EDITS["hedge"](small.root)
    found = ran(evaluate(small, ["deduction"]))
    assert {("lane deduction", f"made cases {at}/4") for at in range(1, 5)} <= found.keys()


def test_change_of_library_or_check_invalidates_cached_results(small, monkeypatch):
    evaluate(small, ["refusal"])
    lane = LANES["refusal"]
    stricter = replace(lane.invariants[0], on_context=lambda _: [Observation("stricter now")])
    monkeypatch.setitem(LANES, "refusal", replace(lane, invariants=(stricter,)))
    run = evaluate(small, ["refusal"])
    assert set(ran(run).values()) == {"the check's definition changed"}
    assert "stricter now" in run.reasons[0]
    assert set(ran(evaluate(small, ["refusal"])).values()) == {"it failed last time"}
    monkeypatch.setattr(cache, "running_library", lambda: "another")
    run = evaluate(small, ["refusal"])
    assert set(ran(run).values()) == {"the library changed"}
    assert len(ran(run)) == len(stored(run, tables.REUSE))


def test_damaged_cache_entry_is_recomputed(small):
    first = evaluate(small, ["mine"])
    for path in (small.state / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes().replace(b'"correct": 1', b'"correct": 2').replace(b"0 failed", b"1"))
    second = evaluate(small, ["mine"])
    assert set(ran(second).values()) == {"its kept result is damaged"}
    assert findings(second) == findings(first)


def test_full_run_reuses_nothing_from_a_smoke_run(small):
    evaluate(small, ["register"], scope="smoke")
    assert evaluate(small, ["register"]).lanes[0].reused == 0


def test_nightly_run_reruns_everything_and_fails_on_a_stale_cache(small, monkeypatch):
    lanes = ["mine", "refusal", "register"]
    with monkeypatch.context() as patch:
        bugs.after(memory, "take_turn", lambda said, *_: replace(said, surface=f"{said.surface} "))(patch)
        stale = evaluate(small, ["mine"])
    evaluate(small)
    nightly = evaluate(small, lanes, scope="nightly")
    assert set(ran(nightly).values()) == {"the nightly run reuses nothing"}
    assert [lane.passed for lane in nightly.lanes] == [False, True, True]
    assert f"'written cases' disagrees with what was cached from run {stale.run_id[:8]}" in nightly.reasons[0]
    assert ran(evaluate(small, lanes)) == {("lane mine", "written cases"): "it failed last time"}
    with pytest.raises(BlockedError, match="disagrees with what was cached"):
        promote(small)
    assert evaluate(small, scope="nightly").passed
    assert promote(small).changed


def test_nightly_run_catches_a_stale_cached_gate(small, monkeypatch):
    evaluate(small, ["mine"])
    bugs.loses_the_grounding_everywhere(monkeypatch)
    bugs.definitions_cite_nothing(monkeypatch)
    assert evaluate(small, ["mine"]).passed
    reasons = evaluate(small, ["mine"], scope="nightly").reasons
    assert any("every_entry_answers_its_question of knowledge pack 'terms' disagrees" in one for one in reasons)


def test_eval_command_reports_what_it_reused(small):
    def last_lines():
        return CliRunner().invoke(app, ["-C", str(small.root), "eval", "mine"]).stdout.splitlines()[-2:]

    assert last_lines()[1] == "Reused nothing, because no earlier result is kept."
    assert last_lines() == [
        "ok   mine             people's questions: 1 correct, 0 refused, 0 wrong, 0 error (1 of 1 reused)",
        "Reused 1 of 1 result from earlier runs.",
    ]
