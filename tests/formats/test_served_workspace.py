"""A workspace that an earlier release served from carries on under this one."""

import re
import shutil
from pathlib import Path

import pytest

from core_runtime import ChatRuntime
from tests.formats.released.driver import core, core_json, served, short_lanes

V1_SERVED = Path(__file__).parent / "v1_served"
PROPOSAL, CORRECTED = "2f50bfa4a18b", "A dam is a wall that holds back water."


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(V1_SERVED, tmp_path / "stored")


def answer(root, prompt):
    return core_json(root, "ask", prompt)["surface"]


def test_live_release_answers_from_python_and_the_command_line(stored):
    expected = "A weir is a low dam of pattern 2. pack-grounded (terms)."
    assert ChatRuntime.open(stored).respond("What is a weir?") == answer(stored, "What is a weir?") == expected
    status = core_json(stored, "status")
    assert (status["number"], status["changed"], status["alarms"]) == (2, [], [])


def test_both_releases_verify_against_the_stored_key(stored):
    ledger = core_json(stored, "releases")
    assert [(entry["number"], entry["live"]) for entry in ledger] == [(1, False), (2, True)]
    for entry in ledger:
        found = core_json(stored, "verify", stored / "assets/releases" / entry["candidate"])
        assert (found["candidate"], found["faults"], found["trusted"]) == (entry["candidate"], [], True)
    assert (found["same_code"], "differs from the code" in core(stored, "verify")) == (False, True)


def test_journal_replays_to_the_same_answers(stored):
    found = core_json(stored, "replay")
    assert (found["turns"], found["matched"], found["faults"]) == (7, 7, [])


def test_server_continues_the_journal_and_each_turn_has_one_row(stored):
    with served(stored) as client:
        assert client.get("/health").json()["status"] == "ok"
        client.post("/chat/turn", json={"prompt": "Is a weir a dam?"}).raise_for_status()
    prompts = [row["prompt"] for row in core_json(stored, "sql", "select prompt from turns order by recorded_at")]
    assert (len(prompts), prompts[0], prompts[-1]) == (8, "What is a weir?", "Is a weir a dam?")


def test_rollback_restores_the_first_release(stored):
    found = core_json(stored, "rollback")
    assert (found["number"], found["restores"]) == (3, 1)
    assert "pattern 1" in answer(stored, "What is a weir?")
    assert core_json(stored, "verify")["passed"]


def test_pending_proposal_is_accepted_and_promoted_in_a_third_release(stored):
    [pending] = core_json(stored, "review")
    assert (pending["id"], pending["status"], pending["text"]) == (PROPOSAL, "pending", CORRECTED)
    assert core_json(stored, "review", "accept", PROPOSAL, "--reviewer", "Ada")["status"] == "accepted"
    with short_lanes():
        core(stored, "test")
        assert core_json(stored, "promote")["number"] == 3
    assert answer(stored, "What is a dam?") == f"{CORRECTED} teaching-grounded (reviewed_corrections_v1)."
    assert [one["live"] for one in core_json(stored, "review", "--all")] == [True]
    assert core_json(stored, "verify")["trusted"]
    assert core_json(stored, "replay")["matched"] == 7
    assert [row["number"] for row in core_json(stored, "sql", "select number from releases order by 1")] == [1, 2, 3]


def test_fixture_is_small_and_holds_no_secret_or_machine_path():
    contents = [path.read_bytes() for path in V1_SERVED.rglob("*") if path.is_file()]
    assert sum(map(len, contents)) < 400_000
    assert not any(re.search(rb"PRIVATE KEY|/tmp/|/home/|/work/", content) for content in contents)
