"""An import that would lose what a pack holds is stopped, and changes nothing."""

import shutil

import pytest

from core_runtime.errors import CoreError, InputError
from core_runtime.importing import import_glossary
from core_runtime.importing.reimport import import_again
from tests.importing.document_files import word_file
from tests.importing.workbooks import edited, saved, workbook

TERMS = "term,definition\ndam,A barrier.\nweir,A low dam.\n"
PARAGRAPH = "<w:p><w:r><w:t>Refunds take ten days.</w:t></w:r></w:p>"


def stopped(desk, path, said, **flags):
    before = {file: file.read_bytes() for file in desk.folder.parent.rglob("*") if file.is_file()}
    with pytest.raises(CoreError, match=said):
        import_glossary(desk.workspace, path, "terms", **flags)
    return before == {file: file.read_bytes() for file in desk.folder.parent.rglob("*") if file.is_file()}


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.fixture(params=["inside", "outside"])
def home(request, desk, tmp_path_factory):
    return desk.workspace.root if request.param == "inside" else tmp_path_factory.mktemp("outside")


def test_hand_edit_is_replaced_only_by_force(desk, home):
    import_glossary(desk.workspace, sheet := written(home / "terms.csv", TERMS), "terms")
    assert import_glossary(desk.workspace, written(sheet, TERMS.replace("low", "short")), "terms").changed
    written(entries := desk.folder / "entries.jsonl", entries.read_text().replace("A barrier", "A wall"))
    assert stopped(desk, sheet, "hand edit of entries.jsonl: dam.*--force")
    import_glossary(desk.workspace, sheet, "terms", force=True)
    assert desk.entries[0]["gloss"] == "A barrier."


@pytest.mark.parametrize("other", ["ships.csv", "b/terms.csv"])
@pytest.mark.parametrize("first_is_gone", [False, True])
def test_pack_of_another_source_is_replaced_only_by_force(desk, home, other, first_is_gone):
    import_glossary(desk.workspace, first := written(home / "a/terms.csv", TERMS), "terms")
    if first_is_gone:
        first.unlink()
    assert stopped(desk, written(home / other, "term,definition\nhulk,A ship.\n"), "made from .*a/terms.csv.*--force")
    assert import_glossary(desk.workspace, home / other, "terms", force=True).imported == len(desk.entries) == 1


def test_source_that_was_moved_and_edited_is_the_same_source(desk, home):
    import_glossary(desk.workspace, written(home / "a/terms.csv", TERMS), "terms")
    shutil.rmtree(home / "a")
    assert import_glossary(desk.workspace, written(home / "b/terms.csv", TERMS + "ford,A way.\n"), "terms").changed


def test_pack_with_no_record_may_gain_rows_but_loses_none_without_force(desk, home):
    import_glossary(desk.workspace, sheet := written(home / "terms.csv", TERMS), "terms")
    next(desk.folder.glob(".*.json")).unlink()
    assert stopped(desk, written(sheet, TERMS.replace("low", "short")), "no record.*entries.jsonl: weir.*--force")
    assert import_glossary(desk.workspace, written(sheet, TERMS + "ford,A way.\n"), "terms").changed


@pytest.mark.parametrize("name", ["terms/manifest.json", "terms.json"])
def test_hand_written_pack_is_replaced_whole_and_only_by_force(desk, name):
    written(desk.folder.parent / name, '{"pack_id": "terms", "version": 7}')
    sheet = written(desk.workspace.root / "terms.csv", TERMS)
    assert stopped(desk, sheet, "not made by.*--force")
    import_glossary(desk.workspace, sheet, "terms", force=True)
    assert (list(desk.folder.parent.glob("terms*")), desk.pack.model.version) == ([desk.folder], 1)


@pytest.mark.parametrize(
    ("name", "sound", "damaged", "kind"),
    [
        ("b.docx", word_file(PARAGRAPH), word_file(PARAGRAPH)[:900], None),
        ("b.md", "# Quay\n\nA quay is a wharf.\n", "---\ntitle: [\n---\nA wharf.\n", "documents"),
        ("b.md", "# Quay\n\nA quay is a wharf.\n", "", "documents"),
        ("b.md", "---\nid: q\nsource: A book\n---\nA wharf.\n", "---\nid: q\nA wharf.\n", "glossary"),
    ],
    ids=["word", "front matter", "emptied", "entry"],
)
def test_page_that_is_now_damaged_stops_the_import_until_it_is_deleted(desk, home, name, sound, damaged, kind):
    site = written(home / "site/a.md", "# Buoy\n\nA buoy is a floating marker.\n").parent
    written(site / "never.md", "---\ntitle: [\n---\n")
    page = written(site / name, sound)
    import_glossary(desk.workspace, site, "terms", kind=kind)
    written(page, damaged)
    assert stopped(desk, site, f"left as it was.*\n.*{name}", kind=kind)
    assert stopped(desk, site, "left as it was", kind=kind, force=True)
    page.unlink()
    assert import_glossary(desk.workspace, site, "terms", kind=kind).changed


@pytest.mark.parametrize(
    ("name", "sound", "old", "new"),
    [
        ("a.csv", TERMS, "A low dam.", "A low, small dam."),
        ("a.csv", TERMS, "A low dam.", "#REF!"),
        ("a.jsonl", '{"term": "dam", "def": "A wall."}\n{"term": "weir", "def": "A dam."}\n', 'dam."}', "dam."),
    ],
)
def test_row_that_is_now_damaged_fails_the_import(desk, name, sound, old, new):
    desk.run(sound, name=name)
    written(desk.workspace.root / name, sound.replace(old, new))
    assert (import_again(desk.workspace, desk.folder).outcome, len(desk.entries)) == ("failed", 2)


@pytest.mark.parametrize(("paragraphs", "said"), [(5_000_000, "200 times its size"), (101_000, "100,000 paragraphs")])
def test_small_word_file_that_is_huge_once_opened_is_refused(desk, paragraphs, said):
    empty = b"<w:body>" + b"<w:p/>" * paragraphs
    content = edited(word_file(PARAGRAPH), lambda xml: xml.replace(b"<w:body>", empty), "word/document.xml")
    with pytest.raises(InputError, match=said):
        desk.run(content, name="a.docx")


def test_small_workbook_that_is_huge_once_opened_is_refused(desk):
    rows = b"<row><c/></row>" * 900_000 + b"</sheetData>"
    content = edited(saved(workbook(Terms=[("term", "definition")])), lambda xml: xml.replace(b"</sheetData>", rows))
    with pytest.raises(InputError, match="200 times its size"):
        desk.run(content, name="a.xlsx")
