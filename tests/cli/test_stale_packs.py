"""What each command says and does when a pack is behind its source."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from core_pipelines.cli import app
from core_runtime.errors import BlockedError, InputError
from core_runtime.importing import import_glossary
from core_runtime.workspace.paths import SOURCE_RECORD, Workspace
from tests.faults.scenario import cap_lanes, glossary, import_edition, live_edition

STALE = "knowledge/terms is stale: terms.csv changed since the last import. Run `core import --all`."


@pytest.fixture
def workspace(first_edition, tmp_path, monkeypatch):
    cap_lanes(monkeypatch)
    return Workspace.at(shutil.copytree(first_edition, tmp_path / "copy"))


def core(workspace, *arguments, code=0):
    result = CliRunner().invoke(app, ["-C", str(workspace.root), *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


def test_run_imports_a_changed_source_and_stops_where_it_cannot(workspace):
    glossary(workspace, 2)
    assert "again: knowledge/terms, from terms.csv." in core(workspace, "run") and live_edition(workspace) == 2
    entries = workspace.packs / "knowledge/terms/entries.jsonl"
    entries.write_text(entries.read_text().replace("a barrier", "a wall"))
    source = glossary(workspace, 3)
    assert "hand edit" in core(workspace, "run", code=1)
    source.unlink()
    assert "terms.csv is missing" in core(workspace, "run", code=1)
    assert (live_edition(workspace), "a wall" in entries.read_text()) == (2, True)


def test_pack_that_went_stale_after_it_passed_is_not_promoted(workspace):
    import_edition(workspace, 2)
    core(workspace, "test")
    glossary(workspace, 3)
    with pytest.raises(BlockedError, match="is stale"):
        core(workspace, "promote")
    assert live_edition(workspace) == 1


def test_every_check_fails_on_a_stale_pack_until_it_is_imported(workspace, first_edition, tmp_path):
    assert "The working packs are live." in core(workspace, "status")
    glossary(workspace, 2)
    junit = tmp_path / "junit.xml"
    for command in (["status"], ["test", "-q", "--suite", "packs", "--junit", str(junit)], ["diff", "--check"]):
        assert STALE in core(workspace, *command, code=1)
        [stale] = json.loads(core(workspace, *command, "--json", code=1))["stale"]
        assert stale == {"pack_id": "terms", "source": "terms.csv", "cause": "changed", "message": STALE}
    assert f'<failure message="{STALE}"' in junit.read_text()
    assert json.loads(core(workspace, "status", "--json", code=1))["state"] == "stale"
    assert json.loads(core(workspace, "report", "--json", "--out", str(workspace.root / "r.html")))["notices"] == [
        STALE
    ]
    assert "### Stale packs" in core(workspace, "diff", str(first_edition), "--markdown", "--check", code=1)
    core(workspace, "diff", "1", "1", "--check")
    core(workspace, "diff", "1", str(first_edition), "--check")
    assert "knowledge/terms, from terms.csv:" in core(workspace, "import", "--all")
    assert "pattern 2" in core(workspace, "diff", "--check", "--json")


def test_one_failing_pack_does_not_stop_the_others(workspace):
    (first := workspace.root / "first.csv").write_text("term,definition\nford,A crossing.\n")
    import_glossary(workspace, first, "first")
    first.unlink()
    glossary(workspace, 2)
    said = json.loads(core(workspace, "import", "--all", "--json", code=2))
    assert [(one["outcome"], bool(one["report"])) for one in said["packs"]] == [("failed", False), ("imported", True)]
    assert (said["passed"], "first.csv is missing" in said["error"]) == (False, True)


def test_hand_edit_fails_the_import_only_once_the_source_has_changed(workspace):
    entries = workspace.packs / "knowledge/terms/entries.jsonl"
    entries.write_text(entries.read_text().replace("a barrier", "a wall"))
    assert "Left as it is" in core(workspace, "import", "--all")
    glossary(workspace, 2)
    assert "`core import --all --id terms --force`" in core(workspace, "import", "--all", code=1)
    assert "a wall" in entries.read_text()
    core(workspace, "import", "--all", "--id", "terms", "--force")
    assert "a wall" not in entries.read_text()


def test_pack_with_no_record_follows_nothing(workspace):
    (workspace.packs / "knowledge/terms" / SOURCE_RECORD).unlink()
    glossary(workspace, 2)
    assert "No pack follows a source" in core(workspace, "import", "--all")
    assert "The working packs are live." in core(workspace, "status")


@pytest.mark.parametrize("words", ["--all terms.csv", "--all --term x", "--all --id other"])
def test_flags_that_do_not_go_together_are_refused(workspace, words):
    with pytest.raises(InputError):
        core(workspace, "import", *words.split())
