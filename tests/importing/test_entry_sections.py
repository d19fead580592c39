"""The sections of a Markdown entry beside its definition are its passages. The pages are model-written."""

from core_runtime.importing import import_glossary

WEIR = """---
title: weir
---
Often confused with a dam.

## What it is

A low barrier across a river.

## How it helps

It raises the level:

3. For boats
   - but not ships
4. For mills

### Heights

| Kind | Metres |
|---|---|
| Low | 2 |
"""


def passages(desk):
    return [(row["title"], row["headings"], row["text"]) for row in desk.pack.rows("passages.jsonl")]


def import_folder(desk, **pages):
    folder = desk.workspace.root / "terms"
    folder.mkdir(exist_ok=True)
    for name, text in pages.items():
        (folder / f"{name}.md").write_text(text)
    return import_glossary(desk.workspace, folder, "terms", kind="glossary")


def test_each_section_is_a_passage_that_keeps_its_shape(desk):
    report = import_folder(desk, weir=WEIR)
    assert [(row["id"], row["gloss"]) for row in desk.entries] == [("weir", "A low barrier across a river.")]
    assert passages(desk) == [
        ("weir", ["weir"], "Often confused with a dam."),
        ("How it helps", ["weir"], "It raises the level:\n\n3. For boats\n   - but not ships\n4. For mills"),
        ("Heights", ["weir", "How it helps"], "| Kind | Metres |\n| Low | 2 |"),
    ]
    assert {(row["entry"], row["source"]) for row in desk.pack.rows("passages.jsonl")} == {("weir", "terms/weir.md")}
    assert report.text.is_complete


def test_page_of_many_terms_keeps_each_term_s_sections(desk):
    text = "# Glossary\n## quay\nA landing.\n## buoy\nA float.\n### Exceptions\nNone.\n### Notes\nRed.\n"
    report = desk.run(text, name="t.md")
    assert ("Notes", ["buoy"], "Red.") in passages(desk)
    assert report.text.is_complete


def test_body_is_a_passage_when_the_front_matter_defines_the_term(desk):
    import_folder(desk, weir="---\ntitle: weir\ndefinition: A low dam.\n---\nNever build one alone.\n")
    assert passages(desk) == [("weir", ["weir"], "Never build one alone.")]


def test_long_section_is_split_between_paragraphs(desk):
    paragraphs = [f"Reason {number} is {'very ' * 150}good." for number in range(4)]
    report = import_folder(desk, weir="# weir\nA low dam.\n## Benefits\n" + "\n\n".join(paragraphs))
    rows = desk.pack.rows("passages.jsonl")
    assert [(row["part"], row["parts"]) for row in rows] == [(1, 2), (2, 2)]
    assert "\n\n".join(row["text"] for row in rows) == "\n\n".join(paragraphs)
    assert report.text.is_complete


def test_text_of_a_skipped_page_is_counted_under_its_reason(desk):
    report = import_folder(desk, weir=WEIR, hulk="---\nstatus: deprecated\n---\nA ship that is not used.\n")
    assert {one.reason: one.tally for one in report.text.left_out}["a skipped page (deprecated)"] == (7, 0, 1)
    assert report.text.is_complete
