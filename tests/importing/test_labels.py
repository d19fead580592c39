"""Labelled questions, from a file into a pack."""

import json

import pytest

from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from tests.help_desk import write_faq


@pytest.fixture
def labelled(bare_workspace, tmp_path):
    """Imports the FAQ with a file of labels, if one is given, and returns the pack's labels."""
    stored = bare_workspace.packs / "knowledge" / "desk" / "labels.jsonl"

    def run(name=None, content=b"", **options):
        if name:
            options["labels"] = tmp_path / name
            options["labels"].write_bytes(content)
        import_glossary(bare_workspace, write_faq(tmp_path / "faq.csv"), "desk", **options)
        return [(row["prompt"], row["answered_by"]) for row in map(json.loads, stored.read_text("utf-8").splitlines())]

    run.stored = stored
    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "prompt,answered_by\ncafé card,card\nmenu,\n".encode()),
        ("a.csv", "Prompt;Answered_by\r\ncafé card; desk:card \r\nmenu;\r\n\r\n".encode("utf-8-sig")),
        ("a.csv", ",prompt,answered_by\n0,café card,card\n1,menu\n".encode()),
        ("a.csv", "```\nprompt,answered_by\ncafé card,card\nprompt,answered_by\nmenu,\n```\n".encode()),
        ("a.jsonl", '{"prompt": "café card", "answered_by": "card"}\n{"prompt": "menu", "answered_by": null}'.encode()),
    ],
)
def test_labels_read_the_same_however_they_were_saved(labelled, name, content):
    assert labelled(name, content) == [("café card", "card"), ("menu", "")]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("a.csv", b"prompt,answered_by\nmy card,crad\n", r"a\.csv:2: 'crad' is no row's id.*card"),
        ("a.csv", b"prompt,answered_by\n,card\n", r"a\.csv:2: has no prompt"),
        ("a.csv", b"prompt,answered_by\n", "holds no label"),
        ("a.csv", b"question,intent\nmy card,card\n", "answered_by"),
        ("a.csv", b"prompt,intent\nmy card,card\n", "no header with the columns prompt and answered_by"),
        ("a.csv", b"Labels\n\nprompt,answered_by\nwell, my card,card\n", r"a\.csv:4: cell 3 has no column"),
        ("a.csv", b"prompt,answered_by,Answered by\nmy card,card,leave\n", r"a\.csv:2: two columns are called"),
        ("a.jsonl", b'{"prompt": "my card"}', r"a\.jsonl:1: a label is"),
    ],
)
def test_bad_label_is_named_and_nothing_is_written(labelled, name, content, says):
    with pytest.raises(InputError, match=says):
        labelled(name, content)
    assert not labelled.stored.parent.exists()


def test_labels_and_bound_survive_a_new_import_and_a_new_file_replaces_only_the_last_files(labelled):
    labelled("a.csv", b"prompt,answered_by\nmy card,card\n", max_wrong=0.05)
    with labelled.stored.open("a") as file:
        file.write('{"prompt": "plastic", "answered_by": "card", "sampled": false}\n')
    assert labelled() == [("my card", "card"), ("plastic", "card")]
    assert labelled("b.csv", b"prompt,answered_by\ndays off,leave\n") == [("days off", "leave"), ("plastic", "card")]
    assert json.loads(labelled.stored.with_name("manifest.json").read_text())["max_wrong"] == 0.05


@pytest.mark.parametrize("rate", [0, 1, 5, float("nan")])
def test_bound_must_be_a_rate(labelled, rate):
    with pytest.raises(InputError, match="Give a rate between 0 and 1"):
        labelled(max_wrong=rate)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("leave.md", "---\nkeywords: vacation, time off\n---\n# Leave\n\nYou earn 26 days.\n"),
        ("leave.md", "---\ntags: [vacation, time off]\n---\n# Leave\n\nYou earn 26 days.\n"),
        ("leave.html", '<meta name="Keywords" content="vacation, time off"><h1>Leave</h1><p>You earn 26 days.</p>'),
    ],
)
def test_page_keeps_its_keywords(bare_workspace, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    import_glossary(bare_workspace, tmp_path / name, "desk", kind="documents")
    row = json.loads((bare_workspace.packs / "knowledge" / "desk" / "passages.jsonl").read_text())
    assert row["keywords"] == ["vacation", "time off"]
