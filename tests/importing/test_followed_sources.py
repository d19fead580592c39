"""A pack follows a source that lies in the workspace."""

import json
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from core_runtime.importing import import_glossary
from core_runtime.importing.formats import DOCUMENT_SUFFIXES
from core_runtime.importing.records import Options
from core_runtime.importing.reimport import import_again
from core_runtime.importing.write.source_record import SourceRecord
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.workspace.paths import SOURCE_RECORD, Workspace

TERMS = "term,definition,parent\ndam,A barrier.,\nweir,A low dam.,dam\n"
QUAY = "# Quay\n\nA quay is a landing place.\n"


def causes(workspace):
    return [one.cause for one in stale_packs(workspace)]


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def sheet(desk):
    desk.run(TERMS)
    return desk.workspace.root / "terms.csv"


@pytest.fixture
def pages(desk):
    (folder := desk.workspace.root / "pages").mkdir()
    (folder / "buoy.md").write_text("# Buoy\n\nA buoy is a floating marker.\n")
    (folder / "quay.md").write_text(QUAY)
    import_glossary(desk.workspace, folder, "terms")
    return folder


def test_edited_source_is_imported_again_with_its_options(desk):
    desk.run("a,b\ndam,A barrier.\n", term="a", definition="b", language="fr")
    assert causes(desk.workspace) == []
    replace_in(desk.workspace.root / "terms.csv", "A barrier", "A wall")
    assert causes(desk.workspace) == ["changed"]
    assert import_again(desk.workspace, desk.folder).outcome == "imported"
    assert (desk.entries[0]["gloss"], desk.pack.model.language, causes(desk.workspace)) == ("A wall.", "fr", [])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda pages: (pages / "quay.md").unlink(), "changed"),
        (lambda pages: (pages / "quay.md").write_text(""), "changed"),
        (lambda pages: (pages / "quay.md").rename(pages / "wharf.md"), "changed"),
        (lambda pages: (pages / "LICENCE PLATE.MD").write_text("# Plate\n\nA plate is a sign.\n"), "changed"),
        (shutil.rmtree, "missing"),
    ],
)
def test_page_added_or_removed_makes_the_pack_stale(desk, pages, change, cause):
    change(pages)
    assert causes(desk.workspace) == [cause]


@pytest.mark.parametrize("suffix", DOCUMENT_SUFFIXES)
def test_page_in_any_format_that_is_read_makes_the_pack_stale(desk, pages, suffix):
    (pages / f"rules{suffix}").write_text("Rules.")
    assert causes(desk.workspace) == ["changed"]


def test_droppings_do_not_make_a_pack_stale(desk, pages):
    for name in (".DS_Store", "._quay.md", ".quay.md.swp", "quay.md~", "#quay.md#", "~$quay.md", "Thumbs.db", "4913"):
        (pages / name).write_text("junk")
    (pages / ".#quay.md").symlink_to("someone@somewhere")
    (pages / "untitled.md").touch()
    assert causes(desk.workspace) == []


def test_page_past_the_size_limit_is_skipped_as_in_any_import(desk, pages, monkeypatch):
    monkeypatch.setattr("core_runtime.limits.FILE_BYTES", 1000)
    (pages / "long.md").write_text("word " * 201)
    assert (import_again(desk.workspace, desk.folder).report.skipped, causes(desk.workspace)) == (1, [])


def test_edit_that_keeps_the_size_and_time_of_a_settled_file_is_seen(desk, sheet, monkeypatch):
    monkeypatch.setattr("core_runtime.importing.write.source_digest._SETTLED_SECONDS", -1)
    before = sheet.stat()
    assert causes(desk.workspace) == []
    while sheet.stat().st_ctime_ns == before.st_ctime_ns:
        sheet.write_text(TERMS.replace("low", "big"))
    os.utime(sheet, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert causes(desk.workspace) == ["changed"]


def test_clone_with_other_line_ends_is_not_stale_and_imports_as_it_was(desk, pages, tmp_path_factory):
    clone = Workspace(shutil.copytree(desk.workspace.root, tmp_path_factory.mktemp("clone") / "moved"))
    for path in filter(Path.is_file, clone.root.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    before = contents(folder := clone.followed_packs()["terms"])
    assert (causes(clone), import_again(clone, folder).outcome, contents(folder)) == ([], "unchanged", before)


def test_source_saved_again_with_the_same_rows_keeps_the_packs_digest(desk, sheet):
    digest = desk.pack.digest
    sheet.write_text(TERMS.replace("A barrier.", '"A barrier."'), encoding="utf-8-sig")
    assert import_again(desk.workspace, desk.folder).outcome == "unchanged"
    assert (desk.pack.digest, causes(desk.workspace)) == (digest, [])


def test_workspace_as_its_own_source_is_not_made_stale_by_what_core_writes(desk, monkeypatch):
    (desk.workspace.root / "quay.md").write_text(QUAY)
    monkeypatch.chdir(desk.workspace.root)
    import_glossary(desk.workspace, Path(), "terms")
    for folder in (desk.folder, desk.workspace.releases, desk.workspace.state):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "README.md").write_text("Ours.")
    assert (causes(desk.workspace), import_again(desk.workspace, desk.folder).outcome) == ([], "unchanged")


@pytest.mark.parametrize("name", ["cafe\u0301.csv", "caf\xe9.csv", os.fsdecode(b"caf\xe9.csv")], ids=ascii)
def test_source_of_any_name_is_found_again(desk, name):
    desk.run(TERMS, name=name)
    assert (causes(desk.workspace), import_again(desk.workspace, desk.folder).outcome) == ([], "unchanged")


def test_source_outside_the_workspace_is_not_followed(desk, sheet, tmp_path_factory):
    outside = Path(shutil.copy(sheet, tmp_path_factory.mktemp("elsewhere")))
    sheet.unlink()
    sheet.symlink_to(outside)
    assert "leads out of the workspace" in import_again(desk.workspace, desk.folder).message
    assert not import_glossary(desk.workspace, outside, "terms").changed
    assert (desk.workspace.followed_packs(), causes(desk.workspace)) == ({}, [])


def test_option_that_is_a_path_is_followed_too(desk, sheet):
    @dataclass(frozen=True, slots=True)
    class WithFile(Options):
        term: Path | None = field(default=None)

    (second := sheet.with_name("second.csv")).write_text("prompt\n")
    record = SourceRecord.of(desk.workspace, sheet, WithFile(term=second))
    assert record.arguments(desk.workspace) == (sheet, WithFile(term=second))
    (desk.folder / SOURCE_RECORD).write_bytes(record.stored())
    second.unlink()
    assert "second.csv is missing" in stale_packs(desk.workspace)[0].message


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("entries.jsonl", "A barrier", "A wall", "entries.jsonl: dam"),
        ("entries.jsonl", '{"id": "dam"', '{"id": "ford", "lemma": "ford"}\n{"id": "dam"', "entries.jsonl: ford"),
        ("facts.jsonl", '{"subject"', '// {"subject"', "facts.jsonl: weir is_a dam"),
    ],
)
def test_hand_edit_is_overwritten_only_by_force(desk, sheet, file, old, new, named):
    replace_in(desk.folder / file, old, new)
    edited = contents(desk.folder)
    assert (causes(desk.workspace), import_again(desk.workspace, desk.folder).outcome) == ([], "kept")
    replace_in(sheet, "A low dam", "A short dam")
    [stale], refused = stale_packs(desk.workspace), import_again(desk.workspace, desk.folder)
    assert (stale.cause, refused.outcome, contents(desk.folder)) == ("hand_edited", "hand_edited", edited)
    assert named in refused.message
    assert refused.message in stale.message
    assert (import_again(desk.workspace, desk.folder, force=True).outcome, causes(desk.workspace)) == ("imported", [])


def test_hand_edit_that_the_source_now_makes_too_is_no_obstacle(desk, sheet):
    replace_in(desk.folder / "entries.jsonl", "A barrier", "A wall")
    sheet.write_text(TERMS.replace("A barrier", "A wall") + "ford,A crossing.,\n")
    assert import_again(desk.workspace, desk.folder).outcome == "imported"


def test_what_an_import_keeps_is_no_hand_edit(desk, sheet):
    rows = (json.dumps(row, sort_keys=True, separators=(",", ":")) for row in desk.entries)
    (desk.folder / "entries.jsonl").write_text("\n".join(rows))
    with (desk.folder / "facts.jsonl").open("a") as facts:
        facts.write('{"subject": "dam", "relation": "part_of", "object": "weir", "negated": true}\n')
    replace_in(desk.folder / "manifest.json", '"version": 1', '"version": 2')
    replace_in(sheet, "A low dam", "A short dam")
    assert (causes(desk.workspace), import_again(desk.workspace, desk.folder).outcome) == (["changed"], "imported")
    assert len(desk.facts) == 2


def test_source_that_no_longer_imports_leaves_the_pack_and_shows_its_error_until_it_changes(desk, sheet):
    before = contents(desk.folder)
    sheet.write_text(TERMS + 'ford,"A crossing.\n')
    failed = import_again(desk.workspace, desk.folder)
    assert (failed.outcome, failed.message[:11], contents(desk.folder)) == ("failed", "terms.csv:4", before)
    assert failed.message in stale_packs(desk.workspace)[0].message
    sheet.write_text(TERMS + "ford,A crossing.,\n")
    assert causes(desk.workspace) == ["changed"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{\n", "<<<<<<< HEAD\n{\n", "keep either side"),
        ('"format_version": 1', '"format_version": 2', "Upgrade CORE"),
        ('"source"', '"other"', "Import the source by name"),
        ('"rows"', '"options": {"colour": 1}, "rows"', "colour"),
    ],
)
def test_damaged_record_is_named_and_an_import_by_name_mends_it(desk, sheet, old, new, said):
    replace_in(desk.folder / SOURCE_RECORD, old, new)
    assert said in stale_packs(desk.workspace)[0].message
    assert import_again(desk.workspace, desk.folder).outcome == "failed"
    desk.run(TERMS)
    assert causes(desk.workspace) == []
