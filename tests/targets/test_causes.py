"""Where an answer stands, why a bad one was bad, and how two targets compare."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from core_runtime.errors import InputError
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.causes import Causes, Retrieval
from core_runtime.importing import import_glossary
from core_runtime.releases.sides import working_side
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import lifecycle, small_workspace
from tests.serving.steps import core, document
from tests.targets.bot import GLOSSARY, Raw, faithful, inventive
from tests.targets.steps import configure, point_at, release_glossary, tried

LEAVE = """# Leave

## Annual leave

Employees earn **26 days** of [annual leave](https://example.org/leave) each
year. Contractors do not earn annual leave. Your manager approves every request for leave.

## Plans

| Plan | Notice |
|---|---|
| Sabbatical | 8 weeks |
| Unpaid | 4 weeks |
"""
OLD = LEAVE.replace("26", "20").replace("Your manager", "The director").replace("8 weeks", "4 weeks")
OTHER = "## Meals\n\nThe meal allowance is 26 euros a day. Alcohol is never reimbursed.\n"
DAYS = "How much annual leave do employees earn?", "Staff earn 26 days of annual leave a year."


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        workspace, found = small_workspace(tmp_path_factory.mktemp("handbook"), patch), []
        (folder := workspace.root / "docs").mkdir()
        (folder / "meals.md").write_text(OTHER)
        for text in (OLD, LEAVE):
            (folder / "leave.md").write_text(text)
            with locked(workspace):
                import_glossary(workspace, folder, "docs")
            found.append(working_side(workspace).context.knowledge)
    return found


def explained(editions, question, reference, said, contexts, outcome="wrong", offending=None):
    case = Case("one", question, wanted="reference" if reference else "faithful", truth=reference)
    result = CaseResult("golden", "one", "written", "", question, outcome, True, "", said, offending=offending)
    return Causes(editions[1], editions[:1]).explained(result, case, contexts)


@pytest.mark.parametrize(
    ("asked", "said", "contexts", "retrieved", "cause"),
    [
        (DAYS, "It is 30 days.", [OTHER, LEAVE], True, "generation"),
        (DAYS, "It is 30 days.", ["earn 26 days of annual leave each year. Contr"], True, "generation"),
        (DAYS, "It is 30 days.", ["Employees earn 26 days of", "annual leave each year."], True, "generation"),
        (DAYS, "It is 30 days.", [LEAVE.replace("Your manager", "The director")], True, "generation"),
        (DAYS, "It is 30 days.", [LEAVE, OLD], True, "generation"),
        (DAYS, "It is 30 days.", [OTHER], False, "retrieval"),
        (DAYS, "It is 30 days.", [], False, "retrieval"),
        (DAYS, "It is 30 days.", [LEAVE[LEAVE.index("Contractors") :]], False, "retrieval"),
        (DAYS, "It is 20 days.", [OLD[OLD.index("Contractors") :]], False, "retrieval"),
        (DAYS, "It is 30 days.", [LEAVE.replace("26", "30")], False, "retrieval"),
        (DAYS, "You get twenty days.", [OLD], False, "stale_index"),
        (DAYS, "I don't know.", [OLD], False, "stale_index"),
        (DAYS, "You get twenty days.", [LEAVE, OLD], True, "stale_index"),
        (DAYS, "It is 30 days.", None, None, None),
        ((DAYS[0], "26 days"), "It is 30 days.", [OTHER], False, "retrieval"),
        (("Who approves a request for leave?", "Your manager."), "The director does.", [OLD], False, "stale_index"),
        (("Who approves a request for leave?", "Your manager."), "Nobody does.", [LEAVE], True, "generation"),
        (("What notice does a sabbatical need?", "8 weeks"), "4 weeks.", [OLD], False, "stale_index"),
        (("What notice does a sabbatical need?", "8 weeks"), "4 weeks.", [LEAVE], True, "generation"),
    ],
)
def test_cause_rests_on_the_sentence_that_answers(editions, asked, said, contexts, retrieved, cause):
    found = explained(editions, *asked, said, contexts)
    assert (found.document, found.retrieved, found.cause) == ("docs/leave.md", retrieved, cause)


def test_no_cause_is_given_for_a_good_answer_or_an_unknown_passage(editions):
    good = explained(editions, *DAYS, DAYS[1], [OTHER], "correct")
    assert (good.section, good.retrieved, good.cause) == ("Leave > Annual leave", False, None)
    for reference in ("Visitors park for 26 days behind the annex.", ""):
        unknown = explained(editions, "Where do I park?", reference, "On the roof.", [LEAVE])
        assert (unknown.document, unknown.retrieved, unknown.cause) == (None, None, None)


def test_logged_answer_is_placed_by_its_claims_and_counts_in_no_hit_rate(editions):
    false, extra = "Employees earn 30 days of annual leave each year.", "They get a car too."
    found = [
        explained(editions, DAYS[0], "", false, [LEAVE], offending=[false]),
        explained(editions, DAYS[0], "", false, [OTHER], offending=[false]),
        explained(editions, DAYS[0], "", f"{DAYS[1]} {extra}", [LEAVE], "suspect", [extra]),
    ]
    assert [one.cause for one in found] == ["generation", "retrieval", "generation"]
    assert {one.section for one in found} == {"Leave > Annual leave"} and not Retrieval.of(found).cases
    asks_back = explained(editions, DAYS[0], "", f"{extra} Annual leave each year?", [OTHER], "suspect", [extra])
    assert (asks_back.cause, asks_back.section) == (None, None)


def test_hit_rate_has_an_exact_interval():
    assert Retrieval(7, 10, {}).interval == pytest.approx((0.3475, 0.9333), abs=1e-4)


def test_causes_reach_the_terminal_json_junit_report_and_queries(team, bot, tmp_path):
    now = GLOSSARY | {"weir": "a low dam that holds back 3 metres of water"}
    release_glossary(team, now)

    def answer(prompt, system):
        text = "I don't know." if "sluice" in prompt or "levee" in prompt else faithful(prompt)
        chunks = [f"**{term}**: {gloss}" for term, gloss in GLOSSARY.items() if term != "levee"]
        return Raw(200, json.dumps({"text": text, "found": chunks}))

    bot.answer = answer
    request = {"input": {"user": "{prompt}"}}
    configure(team, kind="http", url=bot.url, request=request, answer_path="text", contexts_path="found")
    shutil.rmtree(team.warehouse / "queries")
    result = tried(team, "--junit", str(tmp_path / "junit.xml"), code=1)
    causes = {one["section"]: one["cause"] for one in result["cases"] if one["lane"] == "cognition"}
    assert causes == dict.fromkeys(now) | {"weir": "stale_index", "sluice": "generation", "levee": "retrieval"}
    assert 0 < result["retrieval"]["hit_rate"] < 1 and all(result["causes"].values())
    core(team, "report", "--out", str(tmp_path / "report.html"))
    junit = "".join(ElementTree.parse(tmp_path / "junit.xml").getroot().itertext())
    for text in (core(team, "test", "--target", "bot", code=1).stdout, junit, (tmp_path / "report.html").read_text()):
        assert "stale_index: the index holds" in text and "terms.csv, under “weir”" in text and "hit rate: " in text
    trend = document(team, "sql", "--saved", "cause_trends")
    assert [{name: row[name] for name in result["causes"]} for row in trend] == [result["causes"]] * 2
    assert trend[0]["hit_rate"] == round(result["retrieval"]["hit_rate"], 3)
    [weakest] = document(team, "sql", "--saved", "weakest_documents")
    assert (weakest["target"], weakest["document"]) == ("bot", "terms.csv") and weakest["bad"] >= 3


def test_runtime_results_name_their_document(team):
    lifecycle(team)
    found = document(team, "sql", "select distinct document, section from case_results where band = 'definition'")
    assert found and all(row["document"] == "terms.csv" and row["section"] in GLOSSARY for row in found)


def test_quality_trend_counts_each_written_case_once(team):
    (folder := team.cases / "ours").mkdir(parents=True)
    cases = [{"id": term, "prompt": f"What does “{term}” mean?", "expect": {"contains": ["a"]}} for term in GLOSSARY]
    cases[0]["expect"] = {"contains": ["fish"]}
    (folder / "cases.jsonl").write_text("".join(json.dumps(one) + "\n" for one in cases))
    (path := team.root / "core.toml").write_text(path.read_text() + "repeats = 3\n")
    tried(team, code=1)
    row, made = [one for one in document(team, "sql", "--saved", "quality_trend") if one["target"] == "bot"]
    assert (row["questions"], made["questions"], made["correct_rate"]) == ("own", "made", 1)
    assert [row[name] for name in ("cases", "correct_rate", "correct_low", "correct_high")] == [6, 0.833, 0.436, 0.97]
    assert (row["unfaithful_rate"], row["unfaithful_low"], row["unfaithful_high"]) == (0.167, 0.03, 0.564)


@pytest.mark.parametrize("name", ["quality_trend", "weakest_documents", "cause_trends"])
def test_new_saved_queries_run_in_a_workspace_of_an_earlier_release(tmp_path, name):
    old = Workspace.at(shutil.copytree(Path(__file__).parents[1] / "formats/v1", tmp_path / "old"))
    assert not (old.warehouse / f"queries/{name}.sql").exists()
    assert core(old, "sql", "--saved", name, "--csv").stdout.startswith("target,")


def test_two_targets_are_compared_on_their_shared_cases(team, bot):
    point_at(team, bot, "other")
    flags = ["diff", "--target", "bot", "--target", "other"]
    tried(team)
    with pytest.raises(InputError, match="'other' has no full run"):
        core(team, *flags)
    bot.answer = inventive
    worse = document(team, "test", "--target", "other", code=1)
    found = document(team, *flags, "--check", code=1)
    assert found["counts"]["newly_wrong"] == worse["wrong"] == found["paired"]["worse"] > 5
    assert found["p_two_sided"] == pytest.approx(2 * 0.5 ** worse["wrong"])
    assert (
        "other is worse" in core(team, *flags).stdout
        and "### Wrong only from" in core(team, *flags, "--markdown").stdout
    )
    assert "bot is better" in core(team, "diff", "--target", "other", "--target", "bot", "--check").stdout
    for second in ("bot", "builtin"):
        with pytest.raises(InputError, match="two different"):
            core(team, *flags[:-1], second)
