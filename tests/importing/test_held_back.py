"""What an author held back is left out and reported, unless drafts are asked for."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from core_runtime.importing.reimport import import_again
from tests.importing.document_files import pdf_file, printed
from tests.importing.workbooks import saved, workbook

SECRET = "# Hulk\n\nA hulk is a zebra.\n"
HTML = "<html><head>{}</head><body><h1>Hulk</h1><p>A hulk is a zebra.</p></body></html>"
RST = "Hulk\n====\n\n{}\n\nA hulk is a zebra.\n"
FRONT_MATTER = (
    "note: |\n  Above a rule.\n  ---\ndraft: true",
    *("draft: true", "Draft: Yes", "published: false", "private: true", "hidden: true", "hide: true", "unlisted: true"),
    *("deprecated: true", "status: Draft", "status: in review", "status: deprecated", "visibility: private"),
    *("isDraft: 'true'", "_build:\n  render: never", "publishDate: 2999-01-01", "expiryDate: 2001-01-01"),
)
MARKDOWN_PAGES = [
    *(("hulk.md", f"---\n{front}\n---\n{SECRET}") for front in FRONT_MATTER),
    ("hulk.md", f"+++\ndraft = true\n+++\n{SECRET}"),
    ("hulk.md", f'{{\n"draft": true\n}}\n{SECRET}'),
    ("hulk.md", f'\n{{\n"draft": true\n}}\n{SECRET}'),
    ("hulk.md", f'{{"draft": true}}\n\n{SECRET}'),
    ("hulk.md", f'+++\nnote = """\n---\n...\n  +++\n"""\ndraft = true\n+++\n{SECRET}'),
    ("hulk.md", f"Status: draft\n\n{SECRET}"),
    ("_drafts/hulk.md", SECRET),
    ("hulk.draft.md", SECRET),
]
OTHER_PAGES = [
    ("hulk.html", HTML.format('<meta name="robots" content="noindex, nofollow">')),
    ("hulk.html", HTML.format("<META content=draft name=dc.status>")),
    ("hulk.html", f"---\npublished: false\n---\n{HTML.format('')}"),
    ("hulk.rst", RST.format(":status: draft")),
    ("hulk.rst", RST.format(".. meta::\n   :robots: noindex")),
    ("hulk.rst", f":draft:\n\n{RST.format('')}"),
]


def served(desk):
    return " ".join(path.read_text() for path in desk.folder.glob("*.jsonl")).lower()


def folder_with(desk, pages):
    for name, text in {"weir.md": "# Weir\n\nA weir is a low dam.\n", **pages}.items():
        (path := desk.workspace.root / "site" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return desk.workspace.root / "site"


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        *((*page, kind) for page in MARKDOWN_PAGES for kind in (None, "glossary", "faq", "documents")),
        *((*page, "documents") for page in OTHER_PAGES),
    ],
)
def test_page_that_is_held_back_is_imported_only_on_request(desk, name, text, kind):
    site = folder_with(desk, {name: text})
    report = import_glossary(desk.workspace, site, "terms", kind=kind)
    assert ("zebra" in served(desk), [row.part for row in report.skipped_rows]) == (False, [name])
    assert report.text.is_complete
    assert "--include-drafts" in "\n".join(report.lines())
    import_glossary(desk.workspace, site, "terms", kind=kind, include_drafts=True)
    assert (import_again(desk.workspace, desk.folder).outcome, "zebra" in served(desk)) == ("unchanged", True)


@pytest.mark.parametrize(
    "front",
    [
        "draft: false",
        "published: 2020-01-01",
        "hide:\n  - toc",
        "status: new",
        "title: Draft",
        "author:\n  hidden: true",
    ],
)
def test_page_that_only_resembles_a_draft_is_imported(desk, front):
    desk.run(f"---\n{front}\n---\n{SECRET}", name="hulk.md", kind="documents")
    assert "zebra" in served(desk)


@pytest.mark.parametrize("front", ["---\ndraft: true", "+++\ndraft = true"])
def test_page_whose_front_matter_is_not_closed_is_not_imported(desk, front):
    with pytest.raises(InputError, match="the front matter is not closed"):
        desk.run(f"{front}\n\n{SECRET}", name="hulk.md", kind="documents")


def test_section_holds_back_the_pages_under_it(desk):
    site = folder_with(desk, {"new/_index.md": "---\ncascade:\n  draft: true\n---\n", "new/hulk.md": SECRET})
    import_glossary(desk.workspace, site, "terms", kind="documents")
    assert ("weir" in served(desk), "zebra" in served(desk)) == (True, False)


def test_page_that_becomes_a_draft_leaves_the_pack(desk):
    import_glossary(desk.workspace, folder_with(desk, {"hulk.md": SECRET}), "terms")
    folder_with(desk, {"hulk.md": f"---\ndraft: true\n---\n{SECRET}"})
    assert (import_again(desk.workspace, desk.folder).outcome, "zebra" in served(desk)) == ("imported", False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("glossary.md", f"---\ndraft: true\n---\n{SECRET}"),
        ("a.json", '{"draft": true, "terms": [{"term": "hulk", "definition": "A zebra."}]}'),
        ("a.csv", "term,definition,draft\nhulk,A zebra.,yes\n"),
    ],
)
def test_source_that_is_held_back_whole_is_refused(desk, name, text):
    with pytest.raises(InputError, match="--include-drafts"):
        desk.run(text, name=name)
    assert not desk.folder.exists()


@pytest.mark.parametrize("kind", ["glossary", "faq", "documents", "table"])
@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx"])
@pytest.mark.parametrize(
    ("key", "live", "held"),
    [
        ("draft", False, True),
        ("Is published?", "yes", "No"),
        ("status", "live", "Draft"),
        ("visibility", "", "private"),
    ],
)
def test_row_that_is_held_back_is_imported_only_on_request(desk, kind, suffix, key, live, held):
    header, *rows = [("title", "text", key), ("weir", "A low dam.", live), ("hulk", "A zebra.", held)]
    content = {
        "csv": "\n".join(",".join(map(str, row)) for row in (header, *rows)),
        "json": json.dumps([dict(zip(header, row, strict=True)) for row in rows]),
        "xlsx": saved(workbook(Terms=[header, *rows])),
    }[suffix]
    report = desk.run(content, name=f"a.{suffix}", kind=kind)
    assert ("zebra" in served(desk), report.imported, report.skipped, report.text.is_complete) == (False, 1, 1, True)
    assert desk.run(content, name=f"a.{suffix}", kind=kind, include_drafts=True).imported == 2


def test_group_that_is_held_back_takes_its_rows_with_it(desk):
    groups = [
        {"name": "Dams", "questions": [{"question": "What is a weir?", "answer": "A low dam."}]},
        {
            "name": "Ships",
            "meta": {"draft": True},
            "questions": [{"question": "What is a hulk?", "answer": "A zebra."}],
        },
    ]
    report = desk.run(json.dumps(groups), name="a.json")
    assert ("zebra" in served(desk), report.imported, report.skipped, report.text.is_complete) == (False, 1, 1, True)


def hide_group_of_columns(sheet):
    sheet.column_dimensions.group("C", "D", hidden=True)


@pytest.mark.parametrize(
    "hide",
    [
        lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True),
        lambda sheet: setattr(sheet.column_dimensions["D"], "hidden", True),
        hide_group_of_columns,
        lambda sheet: setattr(sheet["D3"], "font", Font(strike=True)),
        lambda sheet: setattr(sheet["D3"], "number_format", ";;;"),
    ],
)
def test_what_a_workbook_hides_is_imported_only_on_request(desk, hide):
    book = workbook(Staff=[("name", "desk", "grade", "salary"), ("Ann", 4, "B"), ("Bo", 7, "C", "91000")])
    hide(book["Staff"])
    report = desk.run(saved(book), name="a.xlsx", kind="table")
    assert ("ann" in served(desk), "91000" in served(desk), report.text.is_complete) == (True, False, True)
    assert "--include-drafts" in "\n".join(report.lines())
    desk.run(saved(book), name="a.xlsx", kind="table", include_drafts=True)
    assert "91000" in served(desk)


def test_hidden_column_still_holds_a_row_back(desk):
    book = workbook(Terms=[("term", "status", "definition"), ("weir", "", "A low dam."), ("hulk", "draft", "A zebra.")])
    book["Terms"].column_dimensions["B"].hidden = True
    desk.run(saved(book), name="a.xlsx")
    assert [entry["lemma"] for entry in desk.entries] == ["weir"]


def test_hidden_sheet_is_not_read_for_want_of_another(desk):
    book = workbook(Cover=[], Terms=[("term", "definition"), ("hulk", "A zebra.")])
    book["Terms"].sheet_state = "hidden"
    with pytest.raises(InputError, match="--include-drafts"):
        desk.run(saved(book), name="a.xlsx")


def test_words_struck_out_in_a_cell_are_left_out(desk):
    answer = CellRichText("It is ", TextBlock(InlineFont(strike=True), "30 "), "45 euros.")
    content = saved(workbook(Help=[("question", "answer"), ("What is the allowance?", answer)]))
    assert b"<strike" in b"".join(map((archive := ZipFile(BytesIO(content))).read, archive.namelist()))
    assert (desk.run(content, name="a.xlsx").text.is_complete, "it is 45 euros." in served(desk)) == (True, True)


@pytest.mark.parametrize("kind", ["glossary", "documents"])
@pytest.mark.parametrize(
    "note",
    [
        "{% comment %}\nA zebra {{ x }}.\n\nA zebra.\n{% endcomment %}",
        "{#- A zebra,\nand {{ a }} zebra. -#}",
        '{{/* text="A zebra." */}}',
        "{{< comment >}}A zebra.{{< /comment >}}",
        "{{!-- A zebra. --}}",
        "{/* A {zebra}. */}",
        "```{todo}\nA zebra.\n```",
        ":::{only} internal\nA zebra.\n:::",
        "!!! todo\n    A zebra.",
        "~~A zebra.~~",
        "<del>A zebra.</del>",
    ],
)
def test_note_that_is_not_for_readers_is_left_out(desk, note, kind):
    report = desk.run(f"# Weir {{#weir}}\n\nA weir is a low dam.\n\n{note}\n\nIt is wet.\n", name="a.md", kind=kind)
    assert ("zebra" in served(desk), "it is wet" in served(desk), report.text.is_complete) == (False, True, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.rst",
            "Weir\n====\n\n.. todo:: A zebra.\n\n.. only:: staff\n\n   A zebra.\n\n.. only:: html\n\n   A dam.\n",
        ),
        ("a.html", "<dl><dt>weir<dd><s>A zebra.</s> {% comment %}A zebra.{% endcomment %} A dam.</dl>"),
        ("a.csv", "question,answer\nWhat is a weir?,<s>A zebra.</s> A dam.\n"),
        ("a.yaml", "weir: ~~A zebra.~~ A dam.\n"),
    ],
)
def test_other_formats_leave_out_such_notes_too(desk, name, text):
    report = desk.run(text, name=name)
    assert ("zebra" in served(desk), '"a dam."' in served(desk), report.text.is_complete) == (False, True, True)


def test_line_through_the_words_of_a_pdf_strikes_them_out_and_one_under_them_does_not(desk):
    page = (
        printed("A weir is a low dam.", 100)
        + printed("It is a zebra.", 112)
        + "72 690 m 200 690 l 72 683 m 200 683 l S"
    )
    report = desk.run(pdf_file(page), name="a.pdf")
    assert ("zebra" in served(desk), "a low dam" in served(desk), report.text.is_complete) == (False, True, True)


def test_comment_shown_as_code_is_kept(desk):
    desk.run("# Tags\n\nWrite `{# a #}`.\n\n```\n{% comment %}b{% endcomment %}\n```\n", name="a.md", kind="documents")
    assert ("{# a #}" in served(desk), "{% comment %}b" in served(desk)) == (True, True)
