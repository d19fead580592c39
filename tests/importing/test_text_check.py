"""The independent check finds what a faulty reader loses or invents. The sources are model-written."""

import json
from dataclasses import replace
from pathlib import Path

import docx
import openpyxl
import pytest

from core_runtime.importing import import_glossary, importer
from core_runtime.importing.audit.account import account_for
from tests.importing.document_files import pdf_file, printed

SAMPLES = Path(__file__).parent / "samples"
GRANT = "A payment that is not taxed if it is claimed within 30 days of the move. Leavers must pay it back."
# Each word of a fault below is also in the other definition, in much the same company.
LOAN = "A payment that is not taxed if it is repaid within 3 days, or always within 30 days. Leavers must pay it back."
TERMS = {"grant": GRANT, "loan": LOAN}


def each(template):
    return "".join(template.format(term, text) for term, text in TERMS.items())


SOURCES = {
    "t.csv": "term,definition\n" + each('{},"{}"\n'),
    "t.json": json.dumps([{"term": term, "definition": text} for term, text in TERMS.items()]),
    "t.yml": each("- term: {}\n  definition: {}\n"),
    "fenced.yml": "```yaml\n" + each("- term: {}\n  definition: {}\n") + "```\n",
    "t.md": "# Glossary\n" + each("## {}\n{}\n").replace("claimed ", "[claimed](/claims/30)\n"),
    "t.html": "<h1>Glossary</h1><dl>" + each("<dt>{}<dd>{}").replace("not", "<em>not</em>") + "</dl>",
    "t.rst": "Glossary\n========\n\n.. glossary::\n\n" + each("   {}\n      {}\n\n"),
    "t.ttl": "@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n"
    + each('<{0}> a s:Concept; s:prefLabel "{0}"; s:definition "{1}"; s:historyNote "Not before 30 May" .\n'),
    "t.obo": each('[Term]\nid: X:{0}\nname: {0}\ndef: "{1}" []\ncomment: Not before 30 May\n'),
    "t.tbx": "<martif>"
    + each(
        '<termEntry><langSet><tig><term>{}</term></tig><descrip type="definition">{}</descrip></langSet></termEntry>'
    )
    + "</martif>",
}
FAULTS = {
    "last sentence": (" Leavers must pay it back.", "", (5, 0, 0), (0, 0, 0)),
    "negation": ("not ", "", (1, 0, 1), (0, 0, 0)),
    "number": ("30", "3", (1, 1, 0), (1, 1, 0)),
    "invented word": ("is claimed", "is always claimed", (0, 0, 0), (1, 0, 0)),
    "invented negation": ("is claimed", "is not claimed", (0, 0, 0), (1, 0, 1)),
}


@pytest.fixture
def fault(monkeypatch):
    """Changes the first record between the reader and the builder, as a faulty reader would."""

    def seed(change):
        build = importer.build

        def faulty(reading, *rest):
            return build(replace(reading, records=[change(reading.records[0]), *reading.records[1:]]), *rest)

        monkeypatch.setattr(importer, "build", faulty)

    return seed


@pytest.mark.parametrize("name", SOURCES)
def test_faithful_import_leaves_nothing_unaccounted(desk, name):
    report = desk.run(SOURCES[name], name=name)
    assert report.text.is_complete
    assert report.text.kept == (len(f"grant loan {GRANT} {LOAN}".split()), 3, 2)
    assert not any("WARNING" in line for line in report.lines())


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("kind", FAULTS)
def test_fault_in_one_definition_is_found(desk, fault, name, kind):
    old, new, lost, added = FAULTS[kind]
    fault(lambda record: replace(record, definition=record.definition.replace(old, new)))
    text = desk.run(SOURCES[name], name=name).text
    assert (text.unaccounted, text.added, text.is_complete) == (lost, added, False)


def test_dropped_section_is_found(desk, fault):
    fault(lambda record: replace(record, sections=()))
    report = desk.run("# weir\nA weir is a low dam.\n## How it helps\nIt is not a low dam.\n", name="t.md")
    assert [(one.line, one.words) for one in report.text.unaccounted_places] == [
        (3, "how it helps"),
        (4, "it is not a low dam"),
    ]


def test_loss_is_a_warning_with_its_place_and_the_pack_is_written(desk, fault):
    fault(lambda record: replace(record, definition=record.definition.replace("not ", "")))
    report = desk.run(SOURCES["t.csv"])
    warning, where = report.lines()[-5:-3]
    assert warning.startswith("WARNING: the pack lacks 1 word (1 negation) of the source")
    assert where.startswith("  terms.csv:2: “not” in “")
    text = json.loads(json.dumps(report.as_json()))["text"]
    assert (text["complete"], text["unaccounted"]["places"][0]["line"], len(desk.entries)) == (False, 2, 2)
    left_out = sum(one["words"] for one in text["left_out"])
    assert text["source"]["words"] == text["kept"]["words"] + left_out + text["unaccounted"]["words"]


def test_negation_moved_to_another_row_is_found(tmp_path):
    (path := tmp_path / "t.json").write_text('{"a": "Staff may not claim it.", "b": "Guests may use the pool."}')
    rows = [{"id": "a", "gloss": "Staff may claim it."}, {"id": "b", "gloss": "Guests may not use the pool."}]
    account = account_for(path, rows, [])
    assert (account.unaccounted.negations, account.added.negations) == (1, 1)


def test_number_of_a_workbook_is_compared_as_it_is_shown(desk, fault):
    book = openpyxl.Workbook()
    for row in (["term", "definition"], ["rate", 0.125]):
        book.active.append(row)
    book.active["B2"].number_format = "0%"
    book.save(path := desk.workspace.root / "t.xlsx")
    assert import_glossary(desk.workspace, path, "terms", kind="glossary").text.is_complete
    fault(lambda record: replace(record, definition="12%"))
    text = import_glossary(desk.workspace, path, "terms", kind="glossary").text
    assert [one.words for one in text.unaccounted_places] == ["13"]


def test_word_document_is_compared_from_its_xml(tmp_path):
    document = docx.Document()
    document.add_paragraph(GRANT)
    document.save(path := tmp_path / "t.docx")
    assert account_for(path, [{"id": "a", "text": GRANT}], []).is_complete
    assert account_for(path, [{"id": "a", "text": GRANT.replace("not ", "")}], []).unaccounted == (1, 0, 1)


def test_pdf_is_compared_by_another_library(tmp_path):
    (path := tmp_path / "t.pdf").write_bytes(pdf_file(printed(GRANT, 100)))
    assert account_for(path, [{"id": "a", "text": GRANT}], []).is_complete
    assert account_for(path, [{"id": "a", "text": GRANT.replace("30", "3")}], []).unaccounted == (1, 1, 0)


def test_file_that_the_check_cannot_read_is_never_called_complete(tmp_path):
    (path := tmp_path / "t.docx").write_text("Not an archive.")
    account = account_for(path, [], [])
    assert (account.is_complete, len(account.unchecked)) == (False, 1)


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_every_sample_is_accounted_for(desk, path):
    assert import_glossary(desk.workspace, path, "terms").text.is_complete


@pytest.mark.parametrize(
    ("name", "old", "new", "reason"),
    [
        ("t.md", "# Glossary", "# Glossary\nAsk Bo first.", "text that is under no term"),
        ("t.md", "back.\n", "back.[^1]\n\n[^1]: Ask Bo first.\n", "a footnote"),
        ("t.html", "<h1>Glossary</h1>", "<p>Ask Bo first.</p>", "outside the definition lists"),
        ("t.rst", "Glossary\n========", "Ask Bo first.", "outside the glossary"),
        ("t.ttl", '"grant";', '"grant", "Ask Bo first"@fr;', "in another language"),
        ("t.obo", "name: grant", 'name: grant\nsynonym: "Ask Bo first" BROAD []', "a synonym that is not exact"),
        ("t.tbx", "<langSet>", "<note>Ask Bo first.</note><langSet>", "note is not imported as text"),
    ],
)
def test_reader_gives_its_reason_for_what_it_leaves_out(desk, name, old, new, reason):
    text = desk.run(SOURCES[name].replace(old, new, 1), name=name, kind="glossary").text
    assert text.is_complete
    assert [one.reason for one in text.left_out if one.places[0].words == "ask bo first"] == [reason]


def test_report_names_the_kind_and_stays_short(desk):
    lines = desk.run("question,answer\n" + "".join(f"Is {n} fine?,Any number will do.\n" for n in range(300))).lines()
    assert len(lines) < 12
    assert "Read as an FAQ: 1 passage; pass --as if that is wrong." in lines[-4:]
    lines = desk.run("term,definition\n" + "weir,A dam.\n" * 300, pack_id="other").lines()
    assert (len(lines) < 30, lines[-2]) == (True, "300 rows: 1 imported, 299 merged, 0 skipped; 0 parent links.")


def test_category_that_a_sheet_repeats_is_kept_once_for_each_row_that_has_it(desk):
    rows = [{"id": f"q{n}", "title": f"Is {n} fine?", "text": f"Only {n}.", "headings": ["Pay"]} for n in range(3)]
    report = desk.run("question,answer,category\n" + "".join(f"{row['title']},{row['text']},Pay\n" for row in rows))
    assert report.text.is_complete
    del rows[2]["headings"]
    account = account_for(desk.workspace.root / "terms.csv", rows, [], headers=("question", "answer", "category"))
    assert [place.words for place in account.unaccounted_places] == ["pay"]


def test_stray_word_that_was_left_out_takes_no_line_from_a_kept_sentence(desk):
    page = "<style>h2 { color: red; margin: 0; page-break-after: avoid }</style><h1>Pay</h1><p>See the\npage."
    text = desk.run(page, name="t.html").text
    assert (text.is_complete, text.kept.words, text.left_out) == (True, 4, ())


def test_nested_front_matter_takes_no_word_from_the_title(desk):
    front = "title: Get a travel card\nsidebar:\n  navigation: travel\n  current: First time setup"
    text = desk.run(f"---\n{front}\n---\nAsk Bo.\n", name="t.md", kind="documents").text
    assert (text.is_complete, text.kept.words, text.left_out[0].tally.words) == (True, 6, 4)


def test_page_footer_inside_a_sentence_does_not_break_it(tmp_path):
    footer = "Harbour staff handbook, second edition, as printed in May. Page 5"
    (path := tmp_path / "t.md").write_text(f"{GRANT.replace(' back.', '')}\n{footer}\nback.\n")
    account = account_for(path, [{"id": "a", "text": GRANT}], [(footer, "a footer")])
    assert (account.is_complete, account.left_out[0].tally.words) == (True, 11)


def test_link_that_the_reader_refused_is_not_followed(desk):
    (folder := desk.workspace.root / "pages").mkdir()
    (folder / "grant.md").write_text(f"# Moving\n{GRANT}\n")
    (outside := desk.workspace.root / "outside.md").write_text("Elsewhere entirely.")
    (folder / "link.md").symlink_to(outside)
    report = import_glossary(desk.workspace, folder, "terms", kind="documents")
    assert (report.skipped, report.text.is_complete, report.text.left_out) == (1, True, ())
