"""What `core run` and the top of the report say of the team's content and its targets."""

import json
from datetime import datetime, timedelta

import pytest
from bs4 import BeautifulSoup

from core_pipelines.report.report_metrics import reach
from core_pipelines.report.trends import trends
from core_runtime.evaluation.case_files import load_cases
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.packs.pack_set import PackSet
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import CASE_RESULTS, LANE_SUMMARIES
from tests.serving.steps import core
from tests.targets.bot import GLOSSARY
from tests.targets.steps import point_at, tried

MONDAY = datetime(2026, 1, 5, 9)


def report(team):
    core(team, "report", "--out", str(team.root / "report.html"))
    return BeautifulSoup((team.root / "report.html").read_text(encoding="utf-8"), "html.parser")


def edit(team, old, new):
    path = team.root / "terms.csv"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def store_run(workspace, name, at, rows, target="bot", scope="full"):
    store, stamp = TableStore(workspace), Stamp(name, "c" * 64, target)
    case = {"lane": "ours", "origin": "written", "outcome": "correct", "prompt": "?", "document": None}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core_runtime.warehouse.store.now", lambda: at)
        store.append(CASE_RESULTS, stamp, [case | {"case_id": str(number)} | row for number, row in enumerate(rows)])
        store.append(LANE_SUMMARIES, stamp, [{"lane": "ours", "scope": scope, "written_total": len(rows)}])


def test_monday_stays_comparable_after_many_runs_and_the_fallen_document_is_named(bare_workspace):
    leave, pay, wrong = {"document": "leave.md"}, {"document": "pay.md"}, {"outcome": "wrong"}
    store_run(bare_workspace, "monday", MONDAY, [leave, leave | wrong, pay, pay])
    for hour in range(9):
        rows = [leave, leave | wrong, pay, pay | wrong]
        store_run(bare_workspace, f"friday{hour}", MONDAY + timedelta(days=4, hours=hour), rows)
    store_run(bare_workspace, "one lane", MONDAY + timedelta(days=5), [pay], scope="partial")
    [trend] = trends(bare_workspace, ["bot"])
    first, *_, last = trend.compared
    assert [(run["run_id"], run["correct_rate"]) for run in (first, last)] == [("monday", 0.75), ("friday8", 0.5)]
    assert {name: (own["monday"], own["friday8"]) for name, own in trend.fallen.items()} == {"pay.md": ((2, 2), (1, 2))}


def test_starter_cases_that_an_earlier_version_stored_as_written_leave_the_trend(bare_workspace):
    bare, pinned = {"knowledge_pack_ids": []}, {"knowledge_pack_ids": ["starter"]}
    store_run(bare_workspace, "old", MONDAY, [bare, pinned, pinned], "builtin")
    assert [run["cases"] for run in trends(bare_workspace, ["builtin"])[0].runs] == [2]
    rows = [bare, pinned | {"origin": "generated"}, pinned | {"document": "leave.md"}]
    store_run(bare_workspace, "new", MONDAY + timedelta(days=1), rows, "builtin")
    assert [run["cases"] for run in trends(bare_workspace, ["builtin"])[0].runs] == [1, 2]


def test_report_never_says_passed_of_other_packs_and_leads_with_question_answer_and_truth(team, bot):
    (team.root / "golden.csv").write_text(f"question,reference\nWhat does “weir” mean?,{GLOSSARY['weir']}\n")
    point_at(team, bot, questions="golden.csv")
    tried(team)
    assert report(team).select_one("#glance .tag").text == "passed"
    edit(team, "2 metres", "7 metres")
    core(team, "import", "--all")
    assert [one.text for one in report(team).select("#glance .tag, #targets .passed")] == ["not checked"]
    tried(team, code=1)
    page = report(team)
    assert (page.select_one("#glance .tag").text, page.select_one("#trend .fallen td").text) == ("failed", "terms.csv")
    assert [one.text for one in page.select(".cases th")[:3]] == ["Question", "Answer", "Truth"]
    _, answer, truth, _ = page.select_one(".cases td").parent.select("td")
    assert "2 metres" in answer.text and "7 metres" in truth.text and "2 metres" not in truth.text
    assert "do not pass on the working packs: bot" in page.select_one("#verdict.doubted").text


@pytest.mark.slow
def test_passing_run_is_short_and_about_the_teams_content(team, bot):
    for number in range(9):
        point_at(team, bot, f"bot{number}", run="manual" if number else "on_change")
    (folder := team.cases / "ours").mkdir(parents=True)
    (folder / "one.jsonl").write_text(
        json.dumps({"id": "a", "prompt": "What is a weir?", "expect": {"contains": ["a"]}})
    )
    edit(team, "2 metres", "7 metres")
    with (team.root / "terms.csv").open("a") as file:
        file.writelines(f"blank{number},\n" for number in range(20))
    said = core(team, "run").stdout
    assert len(said.splitlines()) <= 15 and "orthogonality" not in said
    for part in (
        "skipped “blank0”",
        "Since release 1: 1 changed, 1 added",
        "Your questions: 1 of 1 correct",
        "is live",
    ):
        assert part in said
    assert "your questions miss 5 of 6" in said and "Target bot0 failed" in said and "7 not checked" in said
    assert "Each passage, term and fact can be asked for" in core(team, "run", "--verbose").stdout


def test_starter_cases_reach_nothing_on_behalf_of_the_team(workspace):
    packs, cases = PackSet.from_sources(workspace.packs), load_cases(workspace.cases)
    found = reach(EvalContext(packs, workspace.settings(), cases, workspace.root))
    assert found and [len(pack.unreached) for pack in found] == [pack.rows for pack in found]
