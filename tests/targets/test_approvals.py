"""An approval holds for one fingerprint against one candidate, until a run fails."""

import json

import pytest
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime.errors import BlockedError, IntegrityError
from core_runtime.releases.approvals import APPROVALS
from tests.lifecycle.steps import select
from tests.serving.steps import core, document
from tests.targets.bot import GLOSSARY, faithful, inventive
from tests.targets.steps import failed_checks, point_at, release_glossary, tried


def state(team):
    result = CliRunner().invoke(app, ["-C", str(team.root), "status", "--target", "bot", "--json"])
    found = json.loads(result.stdout)
    assert result.exit_code == (found["state"] != "approved")
    return found["state"]


def approved(team):
    tried(team)
    core(team, "promote", "--target", "bot")


def test_approval_needs_a_passing_full_run_of_exactly_this_target(team, bot):
    tried(team, "--suite", "smoke")
    with pytest.raises(BlockedError, match="no full run"):
        core(team, "promote", "--target", "bot")
    bot.answer = inventive
    tried(team, code=1)
    with pytest.raises(BlockedError, match="answers are wrong"):
        core(team, "promote", "--target", "bot")
    bot.answer = faithful
    tried(team)
    assert state(team) == "never_approved"
    assert [document(team, "promote", "--target", "bot")["promoted"] for _ in range(2)] == [True, False]
    assert state(team) == "approved"


def test_failing_run_withdraws_the_approval_and_the_ledger_shows_both(team, bot):
    approved(team)
    bot.answer = inventive
    assert (tried(team, code=1)["withdrawn"], state(team)) == (True, "withdrawn")
    bot.answer = faithful
    tried(team)
    assert state(team) == "withdrawn"
    core(team, "promote", "--target", "bot")
    entries = document(team, "releases", "--target", "bot")
    assert [entry["action"] for entry in entries] == ["approve", "withdraw", "approve"]
    assert [entry["previous_sha256"] for entry in entries] == [None, *(one["entry_sha256"] for one in entries[:-1])]
    assert select(team, "select count(*) from approvals where target = 'bot'") == [(3,)]
    assert len(document(team, "releases")) == 1


def test_approval_is_lost_when_the_target_or_the_truth_changes(team, bot):
    (prompt := team.root / "prompt.txt").write_text("Be brief.")
    point_at(team, bot, files=["prompt.txt"])
    approved(team)
    prompt.write_text("Be long.")
    assert state(team) == "target_changed"
    prompt.write_text("Be brief.")
    assert state(team) == "approved"
    release_glossary(team, GLOSSARY | {"lock": "a chamber that lifts boats"})
    assert state(team) == "packs_changed"


def test_drop_from_the_baseline_fails_until_it_is_accepted(team, bot):
    point_at(team, bot, min_correct=0.1)
    approved(team)
    bot.answer = lambda prompt, system: faithful(prompt, glossary={"weir": GLOSSARY["weir"]})
    assert [failed_checks(tried(team, code=1)) for _ in range(2)] == [["no_worse_than_baseline"]] * 2
    diff = document(team, "diff", "--target", "bot", "--check", code=1)
    assert (diff["against"], diff["counts"]["worse"]) == ("approval 1", diff["paired"]["worse"])
    with pytest.raises(BlockedError, match="--accept-drop"):
        core(team, "promote", "--target", "bot")
    core(team, "promote", "--target", "bot", "--accept-drop")
    assert (tried(team)["paired"]["worse"], state(team)) == (0, "approved")


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: lines[:1],
        lambda lines: lines[1:],
        lambda lines: [lines[0], lines[1].replace('"withdraw"', '"approve"')],
        lambda lines: [lines[0], lines[1][:40]],
    ],
    ids=["cut back", "first removed", "edited", "torn"],
)
def test_tampered_ledger_approves_nothing(team, bot, edit):
    approved(team)
    bot.answer = inventive
    tried(team, code=1)
    APPROVALS.path(team).write_text("\n".join(edit(APPROVALS.path(team).read_text().splitlines())))
    with pytest.raises(IntegrityError, match="approvals"):
        core(team, "status", "--target", "bot")
    assert "approvals" in str(document(team, "verify", code=1)["faults"])
