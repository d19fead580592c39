"""A journal that an earlier version wrote still opens, and one from a later version is refused clearly."""

import shutil
from pathlib import Path

import pytest

from core_runtime.errors import NewerFormatError
from core_runtime.serving.journal import JournalReader, journal_path
from core_runtime.serving.replay import replay
from core_runtime.serving.turns_table import load_turns
from core_runtime.workspace.paths import Workspace
from tests.lifecycle.steps import select

V1 = Path(__file__).parent / "v1"
JOURNAL = V1.with_name("v1.journal.jsonl")


def test_stored_journal_can_still_be_replayed():
    found = replay(Workspace.at(V1), JournalReader(JOURNAL))
    # A later library may answer otherwise, but must be able to ask.
    assert (found.matched + len(found.mismatches), found.obstacles, found.faults) == (4, {"redacted": 1}, [])


def test_stored_journal_can_still_be_queried(tmp_path):
    stored = Workspace.at(shutil.copytree(V1, tmp_path / "stored"))
    stored.state.mkdir()
    shutil.copy(JOURNAL, journal_path(stored))
    assert load_turns(stored) == []
    rows = select(stored, "select prompt, verdict, refusal_reason, pipeline_status from turns order by recorded_at")
    assert rows[2:] == [
        ("Is Rex a dog?", "entailed", None, "recorded"),
        ("What is a zork?", None, "unknown_term", "recorded"),
        (None, None, None, "recorded"),
    ]


def test_journal_of_a_newer_version_asks_for_an_upgrade(tmp_path):
    newer = tmp_path / "newer.jsonl"
    newer.write_bytes(JOURNAL.read_bytes().replace(b'"format_version":1', b'"format_version":2,"added":0'))
    with pytest.raises(NewerFormatError, match=r"newer.jsonl:1: format_version is 2.*Upgrade CORE"):
        list(JournalReader(newer).events())
