"""A person's verdict overrules any judge, for one answer and its evidence."""

import json
import re
import shutil
import subprocess

import pytest

from core_runtime.errors import BlockedError, InputError
from core_runtime.releases.approvals import APPROVALS
from core_runtime.releases.chained_log import broken_link, lines_of
from tests.builders import ROOT
from tests.lifecycle.steps import select
from tests.serving.steps import core, document
from tests.targets.bot import GLOSSARY, faithful
from tests.targets.steps import configure, release_glossary, tried
from tests.targets.test_approvals import approved, state

SLIP = "A weir is a low dam that holds back 3 metres of water."


def listed(team, *flags):
    return document(team, "review", "answers", "--target", "bot", *flags)


def decide(team, answer, *flags):
    return document(team, "review", "verdict", answer["id"], "--reviewer", "Ana", *flags)


@pytest.fixture
def flagged(team, bot):
    """The one answer that keeps the run red."""
    tried(team)
    asked = next(
        one["prompt"] for one in listed(team)["sample"] if one["lane"] == "cognition" and "weir" in one["prompt"]
    )
    bot.said = SLIP
    bot.answer = lambda prompt, system: bot.said if prompt == asked else faithful(prompt)
    assert "core review answers --target bot" in tried(team, code=1)["reasons"][0]
    [answer] = listed(team)["answers"]
    return answer


def test_verdict_counts_at_once_and_in_later_runs_and_the_approval_records_it(team, bot, flagged):
    shown = core(team, "review", "answers", "--target", "bot").stdout
    assert "[[3]] metres" in shown.partition("evidence:")[0]
    assert "2 metres" in flagged["claims"][0]["evidence"][0]["text"]
    calls = len(bot.requests)
    assert decide(team, flagged, "--faithful")["result"] == "passed"
    assert "latest run passes" in core(team, "status", "--target", "bot", code=1).stdout
    core(team, "report", "--out", str(team.root / "report.html"))
    assert re.search(r"<th>Run</th>.*passed", (team.root / "report.html").read_text())
    entry = document(team, "promote", "--target", "bot")
    assert entry["verdicts"] == [{"id": flagged["id"], "verdict": "faithful", "reviewer": "Ana"}]
    assert (state(team), len(bot.requests)) == ("approved", calls)
    tried(team)
    assert select(team, "select outcome, judged_outcome from case_results where reviewer = 'Ana'") == [
        ("correct", "wrong")
    ]
    core(team, "verify")
    assert (decide(team, flagged, "--withdraw")["result"], state(team)) == ("failed", "overruled")


def test_verdict_lapses_with_the_answer_or_its_evidence_and_with_nothing_else(team, bot, flagged):
    decide(team, flagged, "--faithful")
    release_glossary(team, GLOSSARY | {"quay": "somewhere to unload"})
    tried(team)
    bot.said = SLIP.replace("3", "4")
    assert tried(team, code=1)["wrong"] == 1
    with pytest.raises(InputError, match="may have changed"):
        decide(team, flagged, "--faithful")
    bot.said = SLIP
    release_glossary(team, GLOSSARY | {"weir": GLOSSARY["weir"] + " in winter"})
    tried(team, code=1)
    assert [one["outcome"] for one in listed(team)["answers"] if one["answer"] == SLIP] != []


@pytest.mark.parametrize("has_the_answers", [True, False])
def test_unfaithful_verdict_takes_an_approval_away(team, has_the_answers):
    approved(team)
    assert "verdicts" not in APPROVALS.path(team).read_text()
    first, second = listed(team)["sample"][:2]
    decide(team, first, "--faithful")
    decide(team, second, "--unfaithful")
    with pytest.raises(BlockedError, match="are wrong"):
        core(team, "promote", "--target", "bot")
    if not has_the_answers:
        shutil.rmtree(team.warehouse)
    assert state(team) == "overruled"
    next(team.verdicts.glob(f"{second['id']}*")).unlink()
    assert state(team) == "approved"


def test_case_is_set_aside_with_a_reason_whatever_its_answer_and_stays_counted(team, bot, flagged):
    with pytest.raises(InputError, match="only with a reason"):
        decide(team, flagged, "--unfair", "--reason", " ")
    total = tried(team, code=1)["total"]
    decide(team, flagged, "--unfair", "--reason", "Two weirs differ")
    bot.said = SLIP.replace("3", "4")
    result = tried(team)
    aside = [one for one in result["cases"] if one["outcome"] == "set_aside"]
    assert (result["total"], result["set_aside"]) == (total, len(aside))
    assert {(one["lane"], one["detail"]) for one in aside} == {
        (lane, "Ana found it unfair: Two weirs differ") for lane in ("cognition", "register")
    }


def test_colleagues_verdict_gives_way_only_to_one_who_names_it(team, flagged):
    decide(team, flagged, "--unfaithful")
    for ruling in ("--faithful", "--withdraw"):
        with pytest.raises(BlockedError, match="--seen unfaithful"):
            decide(team, flagged, ruling, "--reviewer", "Bo")
    assert decide(team, flagged, "--faithful", "--reviewer", "Bo", "--seen", "unfaithful")["result"] == "passed"


def test_verdicts_of_two_branches_merge_and_the_stricter_stands(team, flagged):
    def git(*arguments):
        named = ["-c", "user.name=Ana", "-c", "user.email=ana@example.org"]
        subprocess.run(["git", "-C", team.root, *named, *arguments], check=True, capture_output=True)

    git("init", "-b", "main")
    git("commit", "--allow-empty", "-m", "Start")
    for finding in ("unfaithful", "faithful"):
        git("switch", "-c", finding, "main")
        decide(team, flagged, f"--{finding}")
        git("add", team.verdicts)
        git("commit", "-m", finding)
    git("merge", "--no-edit", "unfaithful")
    assert [one["verdict"] for one in listed(team, "--all")["decided"]] == ["unfaithful"]
    assert decide(team, flagged, "--faithful")["result"] == "passed"
    [kept] = [path.read_text() for path in team.verdicts.iterdir()]
    assert (json.loads(kept)["reviewer"], "weir" in kept) == ("Ana", False)


def test_log_is_cleared_by_its_sample_and_its_text_stays_out_of_git(team):
    def log(context):
        rows = [
            {
                "prompt": f"When does lock {at} open?",
                "answer": "Boats may go through it from sunrise.",
                "contexts": [context],
            }
            for at in range(12)
        ]
        (team.root / "log.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tried(team, code=1)

    configure(team, kind="log", file="log.jsonl")
    assert log("Each lock opens at dawn.")["result"] == "undecided"
    sample = listed(team)["sample"]
    with pytest.raises(InputError, match="quotes the log"):
        decide(team, sample[0], "--faithful", "--reason", "“boats may go through it” is right")
    found = [decide(team, one, "--faithful") for one in sample]
    assert [one["corrected"] and one["corrected"]["read"] for one in found[8:]] == [None, 10, 11, 12]
    assert (found[-1]["corrected"]["high"], tried(team)["correct"]) == (0, 12)
    core(team, "promote", "--target", "bot")
    kept = "".join(path.read_text() for path in (*team.verdicts.iterdir(), APPROVALS.path(team)))
    assert [word for word in ("lock ", "sunrise", "dawn") if word in kept] == []
    assert log("Each lock opens at noon.")["correct"] == 0


def test_approval_that_was_stored_before_verdicts_verifies_and_is_written_back_the_same():
    stored = (path := ROOT / "tests/formats/approval_v1.jsonl").read_bytes()
    entries = APPROVALS.parse(stored, path)
    assert (len(entries), broken_link(entries), lines_of(entries)) == (1, None, stored)


def test_damaged_verdict_is_named_before_anything_is_asked(team, bot):
    team.verdicts.mkdir()
    (team.verdicts / "edited.json").write_text('{"verdict": "fine"}')
    with pytest.raises(InputError, match=r"edited\.json"):
        tried(team)
    assert not bot.requests
