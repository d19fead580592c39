import json

import pytest

from core_runtime.errors import InputError

FIRST = "term,definition\nroll,A small loaf of bread.\nroll,A list of names.\nC,A grade.\nC++,A better grade.\n"


def test_ids_are_stable_when_rows_are_edited_and_reordered(desk):
    desk.run(FIRST)
    before = [entry["id"] for entry in desk.entries]
    desk.run(
        "term,definition\nC++,Better.\nC,A grade.\nroll,A drum sound.\nroll,A list of pupils' names.\n"
        "roll,A small round loaf of bread.\n"
    )
    assert [entry["id"] for entry in desk.entries] == [before[3], before[2], "roll_3", before[1], before[0]]


def test_rows_with_a_repeated_id_are_kept_with_warnings(desk):
    report = desk.run("id,term,definition\n1,bap,Soft.\n1,cob,Round.\n")
    assert ([entry["id"] for entry in desk.entries], len(report.warnings)) == (["bap", "cob"], 2)


def test_hand_edits_survive_another_import(desk):
    desk.run(FIRST)
    manifest = desk.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"licence": "CC0", "version": 2}))
    (desk.folder / "README.md").write_text("Ours.")
    (desk.folder / "facts.jsonl").write_text('{"subject": "c", "relation": "is_a", "object": "roll"}\n')
    assert not desk.run(FIRST).changed
    assert desk.run(FIRST + "bap,Soft.\n").changed
    assert (desk.pack.model.licence, desk.pack.model.version, desk.pack.model.depends_on) == ("CC0", 2, ())
    assert (desk.facts, (desk.folder / "README.md").read_text()) == ([("c", "is_a", "roll")], "Ours.")


def test_import_refuses_to_overwrite_a_hand_written_pack(desk):
    desk.folder.mkdir(parents=True)
    (desk.folder / "manifest.json").write_text('{"pack_id": "terms", "version": 1}')
    with pytest.raises(InputError, match="not made by `core import`"):
        desk.run(FIRST)
    assert desk.entries == []


def test_failed_import_leaves_the_pack_unchanged(desk):
    desk.run(FIRST)
    digest = desk.pack.digest
    with pytest.raises(InputError):
        desk.run('term,definition\nbap,"Soft.\n')
    assert desk.pack.digest == digest
