"""What ratification writes, and what will not load afterwards."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.errors import SafetyPackError
from core_runtime.packs.families import FAMILIES, KNOWLEDGE, REGISTER, SAFETY
from core_runtime.packs.loader import SEAL_KEY
from core_runtime.packs.pack_set import PackSet
from core_runtime.packs.seals import load_report
from core_runtime.releases.candidate import form_candidate, snapshot
from core_runtime.workspace.paths import Workspace
from tests.ratification.packs import (
    CHECKOUT,
    edit_json,
    fact,
    files_under,
    knowledge,
    ratify_all,
    ratify_family,
    write_knowledge,
)

TERSE_REPORT = "register/terse_v1.mastery_report.json"


def copy_of(source, root):
    for folder in ("packs", "assets/ratified"):
        shutil.copytree(source / folder, root / folder)
    shutil.copy(source / "core.toml", root)
    return Workspace.at(root)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The committed packs and seals, ratified again. Tests only read it."""
    workspace = copy_of(CHECKOUT, tmp_path_factory.mktemp("original"))
    assert all(report.ratified for report in ratify_all(workspace).values())
    return workspace


@pytest.fixture
def sealed(original, tmp_path):
    return copy_of(original.root, tmp_path / "copy")


def changed(workspace, earlier):
    after, before = files_under(workspace.ratified), files_under(earlier.ratified)
    return {name for name in after.keys() | before.keys() if after.get(name) != before.get(name)}


def forge_report(path):
    """Change a report and give it a digest that holds. Returns the digest."""
    report = load_report(path, REGISTER)
    forged = report.model_copy(update={"gates": report.gates[:1]}).self_sealed()
    path.write_text(forged.model_dump_json())
    return forged.report_sha256


def test_ratifying_the_committed_packs_reproduces_the_committed_seals(original):
    assert changed(original, Workspace.at(CHECKOUT)) == set(), "Run `core ratify` and commit assets/ratified."


def test_seals_and_failure_reasons_are_identical_across_hash_seeds_and_folders(original, tmp_path):
    runs = []
    for seed, locale in (("1", "C"), ("4242", "C.UTF-8")):
        workspace = copy_of(original.root, tmp_path / f"seed {seed}")
        shutil.rmtree(workspace.ratified)
        claims = ("whale is_a fish", "fish is_a mammal", "mammal is_a whale", "mammal disjoint_with fish")
        write_knowledge(workspace, knowledge(*map(fact, claims), depends_on=[]))
        command = [sys.executable, "-m", "core_pipelines.cli", "-C", str(workspace.root), "ratify"]
        environment = os.environ | {"PYTHONHASHSEED": seed, "LC_ALL": locale}
        runs.append((workspace, subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)))
    assert [process.wait() for _, process in runs] == [1, 1]
    one, other = (files_under(workspace.ratified) for workspace, _ in runs)
    assert one == other
    assert b"is-a cycle" in one["knowledge/animals/animals.mastery_report.json"]
    assert one[TERSE_REPORT] == (original.ratified / TERSE_REPORT).read_bytes()


def test_reports_are_free_of_timestamps_and_machine_paths(sealed):
    edit_json(sealed.packs / "register" / "terse_v1.json", discourse_markers={"openings": ["Yes,"]})
    edit_json(sealed.packs / "rhetorical_style" / "en_academic_v1" / "rhetorical_style.json", forbidden_moves=["x"])
    [reason] = ratify_family(sealed, REGISTER)[-1].report.failure_reasons
    assert reason.startswith("no_marker_affirms_or_denies: packs/register/terse_v1.json:1: ")
    ratify_family(sealed, FAMILIES["rhetorical_style"])
    for name, content in files_under(sealed.ratified).items():
        if name.endswith(".mastery_report.json"):
            text = re.sub(r"\b[0-9a-f]{64}\b", "", content.decode())
            assert str(sealed.root.parent) not in text
            assert not re.search(r"\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d|\d{10}|[\s\"]/\w", text), name


@pytest.mark.parametrize("facts", [[], [fact("whale is_a whale")], [fact("whale is_a nothing_at_all")]])
def test_unrelated_pack_leaves_other_reports_unchanged(original, sealed, facts):
    entries = [{"id": "whale", "lemma": "whale", "gloss": "a large mammal of the sea"}]
    write_knowledge(sealed, knowledge(*facts, entries=entries))
    reports = {one.pack.id: one.report for one in ratify_family(sealed, KNOWLEDGE)}
    ratify_family(sealed, REGISTER)
    assert reports["animals"].ratified == (not facts)
    assert {name.rpartition("/")[0] for name in changed(sealed, original)} == {"knowledge/animals"}


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("register/terse_v1.json", '"drop_articles": true', '"drop_articles": false'),
        ("safety/core_safety_v1.json", '"no_identity_override",', ""),
        ("identity/precision_first_v1.json", "Arguably,", "Surely,"),
        ("anchor_lens/grc_logos_v1.json", "philosophical", "poetical"),
        ("ethics/medical_ethics_v1.json", '"refuse"', '"hedge"'),
        ("rhetorical_style/en_academic_v1/rhetorical_style.json", '"concession",', ""),
        ("knowledge/en_core_cognition_v1/entries.jsonl", '"gloss":"', '"gloss":"not '),
        ("knowledge/en_core_teaching_v1/facts.jsonl", '"negated":true', '"negated":false'),
    ],
)
def test_edited_sealed_pack_is_rejected_as_tampered(sealed, name, before, after):
    path = sealed.ratified / name
    path.write_bytes(path.read_bytes().replace(before.encode(), after.encode(), 1))
    with pytest.raises(FAMILIES[name.partition("/")[0]].error, match="the sealed pack was edited") as raised:
        PackSet.from_seals(sealed.ratified)
    assert raised.value.tampered


def test_seals_survive_windows_line_ends(sealed):
    digests = [pack.digest for pack in PackSet.from_seals(sealed.ratified)]
    for name, content in files_under(sealed.ratified).items():
        (sealed.ratified / name).write_bytes(content.replace(b"\n", b"\r\n"))
    assert [pack.digest for pack in PackSet.from_seals(sealed.ratified)] == digests


@pytest.mark.parametrize(
    ("tamper", "says"),
    [
        (lambda path: edit_json(path, gates=[]), "the report was edited"),
        (forge_report, "names another report"),
        (lambda path: shutil.copy(path.with_name("formal_v1.mastery_report.json"), path), "does not match its report"),
        (lambda path: path.unlink(), "the mastery report is missing"),
    ],
    ids=["edited", "edited and sealed again", "another pack's", "removed"],
)
def test_sealed_pack_loads_only_with_its_own_report(sealed, tamper, says):
    tamper(sealed.ratified / TERSE_REPORT)
    with pytest.raises(REGISTER.error, match=says):
        PackSet.from_seals(sealed.ratified)


def test_release_rejects_a_forged_report_and_seal(sealed):
    folder = snapshot(sealed, form_candidate(sealed)).folder
    edit_json(folder / "packs/register/terse_v1.json", **{SEAL_KEY: forge_report(folder / "packs" / TERSE_REPORT)})
    with pytest.raises(REGISTER.error, match="'terse_v1' is not the one that was released"):
        ChatRuntime.open(folder)


def test_serving_requires_the_safety_pack(sealed):
    folder = snapshot(sealed, form_candidate(sealed)).folder
    for root in (folder / "packs", sealed.packs):
        shutil.rmtree(root / "safety")
    ratify_family(sealed, SAFETY)
    with pytest.raises(SafetyPackError, match="'core_safety_v1' is missing"):
        ChatRuntime.open(folder)
    with pytest.raises(SafetyPackError, match="Nothing is served without it"):
        ChatRuntime.open(sealed.root, RuntimeConfig(draft=True))
    with pytest.raises(SafetyPackError, match="Nothing is served without it"):
        Mounter(PackSet.from_seals(sealed.ratified)).mount(RuntimeConfig())


def test_seal_is_removed_with_its_source(sealed):
    before = files_under(sealed.ratified)
    (sealed.packs / "register" / "terse_v1.json").unlink()
    shutil.rmtree(sealed.packs / "knowledge")
    for family in (REGISTER, KNOWLEDGE):
        ratify_family(sealed, family)
    kept = {name: content for name, content in before.items() if not re.match("knowledge/|register/terse", name)}
    assert files_under(sealed.ratified) == kept


def test_failed_pack_loses_its_old_seal(sealed):
    edit_json(sealed.packs / "register" / "terse_v1.json", discourse_markers={"openings": ["Yes,"]})
    ratify_family(sealed, REGISTER)
    assert not PackSet.from_seals(sealed.ratified).has(REGISTER, "terse_v1")
    assert json.loads((sealed.ratified / TERSE_REPORT).read_bytes())["ratified"] is False


def test_malformed_source_leaves_the_seals_unchanged(original, sealed):
    (sealed.packs / "register" / "terse_v1.json").write_text('{\n"pack_id": "terse_v1"\n"version": 1}')
    with pytest.raises(REGISTER.error, match=r"terse_v1\.json:3: not valid JSON"):
        ratify_family(sealed, REGISTER)
    assert changed(sealed, original) == set()
