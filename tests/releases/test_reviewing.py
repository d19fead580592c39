"""Regressions, `core diff` and `core report` on a workspace with a live release."""

import json
import re
import shutil
from functools import partial

import pytest
from bs4 import BeautifulSoup
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_pipelines.orchestration.assets.diff_metadata import candidate_changes
from core_pipelines.orchestration.launch import run_lifecycle
from core_pipelines.scaffold import init_workspace
from core_runtime.errors import BlockedError, InputError, IntegrityError
from core_runtime.lifecycle import Run, status
from core_runtime.release_format.release import open_live
from core_runtime.workspace.paths import Workspace
from tests.builders import entry, fact
from tests.lifecycle import steps

pytestmark = pytest.mark.slow

DAM, WEIR = entry("dam", "a barrier that holds back water"), entry("weir", "a low dam")
CASE = {"id": "weir", "prompt": "What is a weir?", "expect": {"contains": ["low"]}, "may_refuse": True}
KEPT = {"id": "told", "setup": ["Rex is a dog."], "prompt": "Is Rex a dog?", "expect": {"verdict": "entailed"}}


def write(path, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def know(workspace, *entries):
    write(workspace.packs / "knowledge/water/manifest.json", {"pack_id": "water", "version": 1, "source": "A book"})
    write(workspace.packs / "knowledge/water/entries.jsonl", *entries)


def core(workspace, *arguments, code=0):
    result = CliRunner().invoke(app, ["-C", str(workspace.root), *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


def report(workspace):
    core(workspace, "report", "--out", workspace.root / "out/report.html")
    return BeautifulSoup((workspace.root / "out/report.html").read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        workspace = steps.slim(init_workspace(tmp_path_factory.mktemp("released"), bare=True), patch)
        for name in ("convivial_v1", "formal_v1"):
            (workspace.packs / "register" / f"{name}.json").unlink()
        know(workspace, DAM, WEIR)
        write(workspace.cases / "own/cases.jsonl", CASE, KEPT)
        steps.release(workspace)
        yield workspace


@pytest.fixture
def live(released, tmp_path):
    return Workspace.at(shutil.copytree(released.root, tmp_path / "copy"))


def test_regression_blocks_promotion_despite_may_refuse_until_the_case_is_deleted(live):
    know(live, DAM)
    outcome = run_lifecycle(Run(live, "cli"), promote=False)
    assert all(lane.passed for lane in outcome.lanes)
    with pytest.raises(BlockedError, match=r"own/weir was correct on live release 1 .* and is now refused") as blocked:
        steps.promote(live)
    assert (status(live).number, status(live).blockers) == (1, blocked.value.reasons)
    assert (outcome.passed, outcome.reasons) == (False, blocked.value.reasons)

    write(live.cases / "own/cases.jsonl", KEPT)
    first = open_live(live)
    assert steps.release(live).number == 2
    for name in (1, first.candidate[:8], first.folder):
        assert json.loads(core(live, "diff", name, 2, "--json"))["counts"]["newly_refused"] == 3
    metadata = candidate_changes(live, first)
    assert (metadata["newly_answered"], metadata["changed_answers"].records[0].data["prompt"]) == (3, "What is a weir?")


def test_diff_needs_no_ratification_and_fails_only_when_asked_to_check(live, released):
    know(live, DAM)
    assert "Newly refused (3)" in core(live, "diff")
    assert "### Blocks promotion" in core(live, "diff", released.root, "--markdown", "--check", code=1)


def test_diff_rejects_an_unknown_release(live):
    with pytest.raises(InputError, match=r"no release '7'.*1 to 1"):
        core(live, "diff", 7)


def test_diff_rejects_a_release_with_an_edited_case(live):
    write(open_live(live).folder / "cases/own/cases.jsonl", KEPT)
    with pytest.raises(IntegrityError, match=r"cases\.jsonl"):
        core(live, "diff")


def test_report_of_a_live_release_has_every_section(live):
    page = report(live)
    assert page.select_one("#verdict h2").text == "The working packs are live"
    own = next(row for row in page.select("#lanes tr") if row.th.text == "own")
    assert [cell.text for cell in own.select("td")] == ["passed", "people's questions", "2", "0", "0", "0", "≤ 77.64%"]
    assert page.select_one("#lanes .tiles .written b").text == "2 of 2"
    assert [item.text for item in page.select("#reach li")] == ["dam"]
    assert (len(page.select("#grid td.passed")), page.select("#grid td.failed")) == (2, [])
    assert page.select_one("#trend .interval title").text.endswith("100% correct (34% to 100%)")


def test_report_keeps_users_text_as_text_and_loads_nothing(live):
    know(live, DAM, entry("weir", "a <script>alert(1)</script> <img src=x> dam"))
    page = report(live)
    assert "<script>alert(1)</script>" in page.select_one("#diff ins").text
    assert page.select("script, img, link, [src]") == []
    assert "own/weir was correct" in page.select_one("#verdict.blocked").text
    assert "have no results" in page.select_one("#lanes").text and not page.select("#lanes .passed")


def test_report_renders_before_any_run_and_with_a_malformed_pack(bare_workspace):
    assert "no run yet" in report(bare_workspace).select_one("#history").text
    (bare_workspace.packs / "register/terse_v1.json").write_text("{")
    page = report(bare_workspace)
    assert "terse_v1.json" in page.select_one("#verdict.blocked").text
    assert "terse_v1.json" in page.select_one("#diff .notice").text


def states(workspace, code=0):
    reported = json.loads(core(workspace, "report", "--out", workspace.root / "out/report.html", "--json"))
    return json.loads(core(workspace, "status", "--json", code=code))["state"], reported["state"], reported["verdict"]


def reword(workspace):
    know(workspace, entry("dam", "a wall that holds back water"), WEIR)


@pytest.mark.parametrize(
    "step",
    [lambda _: None, steps.ratify, partial(steps.evaluate, scope="smoke"), partial(steps.evaluate, skip=["own"])],
)
def test_edit_without_full_results_is_not_evaluated_rather_than_blocked(live, step):
    reword(live)
    step(live)
    assert states(live) == ("not_evaluated", "not_evaluated", "blocked")
    for text in (core(live, "status").replace("`", ""), report(live).select_one("#verdict").text):
        assert "Not evaluated yet" in text
        assert "Run core test to evaluate the working packs. core run also publishes them" in text
        assert ("Blocked" in text, text.count("core run")) == (False, 1)


def test_run_is_not_said_to_publish_when_promotion_is_manual(live):
    settings = live.root / "core.toml"
    settings.write_text(settings.read_text().replace('mode = "automatic"', 'mode = "manual"'))
    assert core(live, "status").endswith("Run `core test` to evaluate the working packs.\n")


def test_failed_lane_is_blocked_though_others_have_not_run(live):
    steps.write_case(live, "failing", contains=["anything"])
    steps.evaluate(live, skip=["own"])
    assert states(live) == ("blocked", "blocked", "blocked")


def test_rolled_back_candidate_is_not_called_ready_and_history_shows_every_kind_of_run(live):
    reword(live)
    steps.evaluate(live)
    assert states(live) == ("ready", "ready", "ready")
    with Run(live, "sensor") as run:
        run.promote()
    assert states(live) == ("live", "live", "live")
    core(live, "rollback")
    with Run(live, "cli") as run:
        run.cancel()
    assert states(live) == ("rolled_back", "rolled_back", "ready")
    page = report(live)
    for text in (core(live, "status"), page.select_one("#verdict").text):
        assert ("Ready" in text, "rolled back in entry 3" in text, "--accept-revert" in text) == (False, True, True)
    assert [[cell.text for cell in row.select("td")[1:4]] for row in page.select("#history tr")[1:5]] == [
        ["cancelled", "", "cli"],
        ["rolled back", "3, restoring 1", "rollback"],
        ["promoted", "2", "sensor"],
        ["passed", "", "test"],
    ]


def test_report_gives_the_live_releases_alarms_whatever_the_working_packs_are(live):
    with Run(live, "schedule", scope="nightly") as run:
        run.adopt_live()
        run.block("webhook", "it <b>failed</b>")
    assert states(live, code=1) == ("needs_attention", "needs_attention", "blocked")
    reword(live)
    steps.evaluate(live)
    page = report(live)
    assert page.select_one("#verdict h2").text == "Ready to promote"
    assert page.select_one("#verdict .alarm li").text.endswith("failed: it <b>failed</b>")


def test_invariant_that_is_not_applicable_is_counted_apart(live):
    counts = [one.text for one in report(live).select("#lanes summary .soft")]
    assert any("not applicable" in text for text in counts)
    assert all(passed == of for text in counts for passed, of in re.findall(r"(\d+) of (\d+) passed", text))


@pytest.mark.parametrize(
    ("file", "text", "named"),
    [
        ("packs/knowledge/water/facts.jsonl", json.dumps(fact("weir", "is_a", "wall")), "'wall' names no entry"),
        ("packs/register/terse_v1.json", "{", "terse_v1.json"),
        ("packs/register/My Notes.json", "", "My Notes.json"),
        ("packs/cases/own/cases.jsonl", "{", "cases.jsonl"),
        ("core.toml", '[mount]\nregister_pack_id = "gone"', "no register pack 'gone'"),
        ("core.toml", "[mount]\nregister = 1", "core.toml"),
    ],
)
def test_fault_in_one_file_leaves_the_other_edits_listed(live, file, text, named):
    reword(live)
    (live.root / file).write_text(text + "\n")
    edit = "entry water:dam (gloss)"
    for shown in (core(live, "diff", "--markdown", code=2), report(live).select_one("#diff").text):
        assert (edit in shown, named in shown, "removed" in shown, "None of" in shown) == (True, True, False, False)
    assert edit in core(live, "diff", code=2)
    document = json.loads(core(live, "diff", "--json", code=2))
    assert (named in document["error"], document["blocked"], document["entries"][0]["name"]) == (
        True,
        True,
        "water:dam",
    )
    assert report(live).select_one("#verdict.blocked").text.count(named) == 1


def test_report_opens_the_authors_edit_and_folds_a_new_registers_samples(live):
    reword(live)
    terse = (live.packs / "register/terse_v1.json").read_text()
    (live.packs / "register/brief_v1.json").write_text(terse.replace("terse_v1", "brief_v1"))
    assert [(one.summary.contents[0].strip(), one.has_attr("open")) for one in report(live).select(".answers")] == [
        ("Changed in substance", True),
        ("Samples under a new pack", False),
    ]
    assert core(live, "diff", "--all").count("under brief_v1") > core(live, "diff").count("under brief_v1") == 3


def test_heading_names_the_folder_compared_with(live, monkeypatch):
    monkeypatch.chdir(live.root)
    assert core(live, "diff", "../copy", "--markdown").startswith("## Changes since ../copy\n")
