"""A workspace that an earlier version wrote still works, and a file from a later version is refused clearly."""

import re
import shutil
from pathlib import Path

import pytest

from core_runtime import ChatRuntime
from core_runtime.errors import NewerFormatError
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.release import live_folder
from core_runtime.releases.evidence_file import EvidenceFile
from core_runtime.releases.evidence_reader import gather_evidence
from core_runtime.releases.ledger import checked_ledger
from core_runtime.releases.verification import verify
from core_runtime.warehouse.compaction import compact
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import validate_at
from tests.lifecycle.steps import select

V1 = Path(__file__).parent / "v1"


@pytest.fixture
def stored(tmp_path):
    return Workspace.at(shutil.copytree(V1, tmp_path / "stored"))


def test_stored_release_still_answers(stored):
    answer = ChatRuntime.open(stored.root).respond("What is a weir?")
    assert answer == "A weir is a low dam of pattern 2. pack-grounded (terms)."


def test_stored_seals_still_match_their_sources(stored):
    sealed, sources = PackSet.from_seals(stored.ratified), PackSet.from_sources(stored.packs)
    assert {pack.id: pack.digest for pack in sealed} == {pack.id: pack.digest for pack in sources} != {}


def test_stored_releases_and_ledger_still_verify(stored):
    ledger = checked_ledger(stored)
    assert [entry.run_id for entry in ledger] == ["first", "second"]
    for entry in ledger:
        found = verify(stored.releases / entry.candidate, stored, stored.root / "signing.pub")
        assert (found.candidate, found.faults, bool(found.trusted_by)) == (entry.candidate, [], True)


def test_stored_warehouse_can_still_be_queried_and_compacted(stored):
    for _ in range(2):
        assert select(stored, "select run_id from runs where promoted order by 1") == [("first",), ("second",)]
        for entry in checked_ledger(stored):
            lane = gather_evidence(stored, entry.candidate)["deductive_logic"]
            assert (lane.run_id, lane.stored_outcomes["correct"]) == (entry.run_id, 8)
        assert compact(stored).damaged == ()


def test_stored_workspace_is_small_and_free_of_secrets_and_machine_paths():
    contents = [path.read_bytes() for path in V1.rglob("*") if path.is_file()]
    assert sum(map(len, contents)) < 400_000
    assert not any(re.search(rb"PRIVATE KEY|/tmp/|/home/", content) for content in contents)


@pytest.mark.parametrize(
    "name", ["../HEAD.json", "../ledger.jsonl", "release.json", "packs/register/terse_v1.mastery_report.json"]
)
def test_file_of_a_newer_version_asks_for_an_upgrade(stored, name):
    path = live_folder(stored) / name
    path.write_text(re.sub(r'("format_version": ?)1', r'"added": 0, \g<1>2', path.read_text()))
    with pytest.raises(NewerFormatError, match=f"{path.name}.*format_version is 2.*Upgrade CORE"):
        ChatRuntime.open(stored.root)
        checked_ledger(stored)


def test_evidence_of_a_newer_version_is_rejected():
    with pytest.raises(NewerFormatError, match="format_version is 2"):
        validate_at(EvidenceFile, {"format_version": 2}, lambda _: "evidence.json")
