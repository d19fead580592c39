import json

import pytest

from core_runtime.errors import InputError

FIRST = "term,definition\nroll,A small loaf of bread.\nroll,A list of names.\nC,A grade.\nC++,A better grade.\n"


def test_ids_do_not_move_when_rows_are_edited_and_reordered(desk):
    desk.run(FIRST)
    before = [entry["id"] for entry in desk.entries]
    desk.run(
        "term,definition\nC++,Better.\nC,A grade.\nroll,A drum sound.\nroll,A list of pupils' names.\n"
        "roll,A small round loaf of bread.\n"
    )
    assert [entry["id"] for entry in desk.entries] == [before[3], before[2], "roll_3", before[1], before[0]]


def test_repeated_id_does_not_lose_a_row(desk):
    report = desk.run("id,term,definition\n1,bap,Soft.\n1,cob,Round.\n")
    assert ([entry["id"] for entry in desk.entries], len(report.warnings)) == (["bap", "cob"], 2)


def test_what_a_person_added_is_not_lost(desk):
    desk.run(FIRST)
    manifest = desk.folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"licence": "CC0", "version": 2}))
    (desk.folder / "README.md").write_text("Ours.")
    (desk.folder / "facts.jsonl").write_text('{"subject": "c", "relation": "is_a", "object": "roll"}\n')
    assert not desk.run(FIRST).changed
    assert desk.run(FIRST + "bap,Soft.\n").changed
    assert (desk.pack.model.licence, desk.pack.model.version, desk.pack.model.depends_on) == ("CC0", 2, ())
    assert (desk.facts, (desk.folder / "README.md").read_text()) == ([("c", "is_a", "roll")], "Ours.")


def test_written_pack_is_not_overwritten(desk):
    desk.folder.mkdir(parents=True)
    (desk.folder / "manifest.json").write_text('{"pack_id": "terms", "version": 1}')
    with pytest.raises(InputError, match="not made by `core import`"):
        desk.run(FIRST)
    assert desk.entries == []


def test_bad_file_does_not_damage_the_pack(desk):
    desk.run(FIRST)
    digest = desk.pack.digest
    with pytest.raises(InputError):
        desk.run('term,definition\nbap,"Soft.\n')
    assert desk.pack.digest == digest
