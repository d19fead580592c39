"""What the candidate's digest covers, and what keeps one from forming."""

import json
import shutil

import pytest

from core_runtime.errors import BlockedError
from core_runtime.evaluation.registry import Registry
from core_runtime.lifecycle import Run
from core_runtime.packs.families import KNOWLEDGE, REGISTER
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.library_digest import LIBRARY, NOT_COVERED, covered_files, library_digest
from core_runtime.releases.candidate import KEPT_SNAPSHOTS, form_candidate, report_faults, snapshot
from tests.lifecycle.steps import edit_register, ratify, slim, write_case
from tests.ratification.packs import ratify as reports_of


@pytest.fixture
def ratified(bare_workspace, monkeypatch):
    ratify(slim(bare_workspace, monkeypatch))
    return bare_workspace


def test_digest_covers_cases_settings_packs_and_library(ratified, monkeypatch):
    digests = [form_candidate(ratified).digest]
    write_case(ratified, "mine", refusal=True)
    digests.append(form_candidate(ratified).digest)
    (ratified.root / "core.toml").write_text("[promotion]\ncoverage_floor = 0.5\n")
    digests.append(form_candidate(ratified).digest)
    edit_register(ratified, version=2)
    ratify(ratified)
    digests.append(form_candidate(ratified).digest)
    monkeypatch.setattr("core_runtime.releases.candidate.running_library", lambda: "0" * 64)
    digests.append(form_candidate(ratified).digest)
    assert len(set(digests)) == 5


def test_digest_ignores_line_ends(ratified):
    write_case(ratified, "mine", refusal=True)
    before = form_candidate(ratified).digest
    for path in filter(lambda path: path.is_file(), [*ratified.packs.rglob("*"), *ratified.ratified.rglob("*")]):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert form_candidate(ratified).digest == before


def test_library_digest_covers_data_files_and_ignores_caches(tmp_path):
    (tmp_path / "words.txt").write_bytes(b"a\n")
    before = library_digest(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__" / "code.pyc").write_bytes(b"x")
    (tmp_path / "words.txt").write_bytes(b"a\r\n")
    assert library_digest(tmp_path) == before
    (tmp_path / "words.txt").write_bytes(b"b\n")
    assert library_digest(tmp_path) != before


def test_source_edited_since_ratification_blocks_the_candidate(ratified):
    edit_register(ratified, version=2)
    with pytest.raises(BlockedError, match="'terse_v1' has changed since it was ratified"):
        form_candidate(ratified)


def test_edited_seal_blocks_the_candidate(ratified):
    path = ratified.ratified / "register" / "terse_v1.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 2}))
    with pytest.raises(BlockedError, match="the sealed pack was edited"):
        form_candidate(ratified)


def test_report_goes_stale_when_a_dependency_changes(workspace):
    packs = PackSet.from_sources(workspace.packs).of(KNOWLEDGE)
    found = next(each for each in reports_of(packs) if each.report.depends_on)
    assert list(report_faults(found.pack, found.report, {pack.digest for pack in packs}, Registry())) == []
    [fault] = report_faults(found.pack, found.report, {found.pack.digest}, Registry())
    assert "was ratified against an earlier" in fault


def test_snapshot_is_isolated_from_later_edits(ratified):
    with Run(ratified, "test") as run:
        run.candidate()
        edit_register(ratified, version=2)
        assert run.eval_context().packs.get(REGISTER, "terse_v1").model.version == 1


def test_torn_snapshot_is_written_again(ratified):
    candidate = form_candidate(ratified)
    for path in snapshot(ratified, candidate).folder.rglob("*.json"):
        path.write_bytes(b"")
    assert snapshot(ratified, candidate).candidate == candidate.digest


def test_old_snapshots_are_pruned(ratified):
    for number in range(KEPT_SNAPSHOTS + 2):
        write_case(ratified, f"lane_{number}", refusal=True)
        last = snapshot(ratified, form_candidate(ratified))
    assert len(list(ratified.candidates.iterdir())) == KEPT_SNAPSHOTS
    assert (last.folder / "cases" / "lane_0" / "cases.jsonl").is_file()


@pytest.mark.parametrize(
    ("name", "covered"),
    [
        ("importing/importer.py", False),
        ("serving/journal.py", False),
        ("releases/diff/markdown.py", False),
        ("review/proposals.py", False),
        ("store/s3.py", False),
        ("targets/outside/kinds/http.py", False),
        ("models/endpoint/chat.py", False),
        ("text/reasoning_tags.py", False),
        ("judging/checker.py", False),
        ("lifecycle/run.py", True),
        ("lifecycle/steps.py", True),
        ("assistant/english/words/verbs.txt", True),
        ("evaluation/scorers.py", True),
        ("ratification/gates.py", True),
        ("releases/evidence.py", True),
        ("a_new_module.py", True),
    ],
)
def test_candidate_covers_only_code_that_can_change_an_answer_or_a_verdict(tmp_path, name, covered):
    copy = shutil.copytree(LIBRARY, tmp_path / "library", ignore=shutil.ignore_patterns("__pycache__"))
    with (copy / name).open("a") as file:
        file.write("# an edit\n")
    assert (library_digest(copy) != library_digest()) == covered


def test_what_answers_and_evaluates_leans_on_no_code_that_the_digest_leaves_out():
    assert all((LIBRARY / name).exists() for name in NOT_COVERED)
    left_out = {name: f"core_runtime.{name.removesuffix('.py').replace('/', '.')}" for name in NOT_COVERED}
    used = {
        (name.partition("/")[0], part)
        for name in covered_files()
        for part, module in left_out.items()
        if module in (LIBRARY / name).read_text(encoding="utf-8")
    }
    # A run and a promotion also import, store, sign and send. `check` is offered beside `chat`.
    edges = {(package, part) for package, part in used if package in ("lifecycle", "releases") or part == "warehouse"}
    offered = {(package, "judging") for package in ("__init__.py", "runtime.py", "evaluation")}
    assert used - edges - offered == set()
