"""What a glossary says reaches the pack, and nothing else does. The samples are model-written."""

import csv
from pathlib import Path

import pytest

from core_runtime.errors import InputError
from core_runtime.importing import import_glossary
from core_runtime.importing.interpret.headwords import split_acronym
from core_runtime.importing.parse.cell_text import plain_text
from core_runtime.importing.parse.excel_formats import formatted
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.ratification.gates import gates_of
from core_runtime.ratification.ratifier import ratify

SAMPLES = Path(__file__).parent / "samples"
SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n@prefix : <http://example.org/> .\n"


def sample(desk, name, **flags):
    return desk.run((SAMPLES / name).read_bytes(), name=name, **flags)


def glosses(desk):
    return {entry["lemma"]: entry.get("gloss") for entry in desk.entries}


def reasons(report):
    return " | ".join(remark.reason for remark in report.warnings)


def test_settings_beside_the_terms_are_not_entries(desk):
    assert "owners" in sample(desk, "owners.yml").unused_columns
    assert glosses(desk) == {"buoy": "A floating marker."}


@pytest.mark.parametrize("key", ["terms", "marks"])
@pytest.mark.parametrize("setting", ["reviewers: [Ann Lee, bo]", "contact: {team: Harbour Office, chat: '#sea'}"])
def test_any_setting_is_left_out_but_further_definitions_are_read(desk, key, setting):
    text = f"{setting}\n{key}:\n- {{term: buoy, definition: A marker.}}\nmore:\n  quay: A landing place.\n"
    desk.run(text, name="t.yml")
    assert list(glosses(desk)) == ["buoy", "quay"]


@pytest.mark.parametrize("name", ["sentence.csv", "stands-for.csv", "plural-gloss.csv"])
def test_imported_gloss_of_unsure_shape_is_quoted_whole(desk, name):
    sample(desk, name)
    for row in csv.DictReader((SAMPLES / name).read_text().splitlines()):
        answer = desk.ask(f"Define {row['term']}.").surface
        assert f"{row['term']}: “{row['definition'].rstrip('.')}".lower() in answer.lower()


def test_imported_definition_is_served_with_its_closing_exclusion(desk):
    sample(desk, "exclusion.md")
    written = (SAMPLES / "exclusion.md").read_text().partition("\n\n")[2].strip()
    assert written in desk.ask("What is the relocation grant?").surface


def test_catalogue_gives_display_names_paths_and_status(desk):
    report = sample(desk, "catalogue.csv")
    assert [(row.term, row.reason) for row in report.skipped_rows] == [("hulk", "deprecated")]
    assert desk.facts == [("tugboat", "is_a", "vessel")]
    assert all("tows ships" in desk.ask(f"What is a {name}?").surface for name in ("tugboat", "tug_01"))


def test_dotted_name_is_not_taken_for_a_path(desk):
    report = desk.run("term,definition,parent\njs,A suffix.,\nnpm,A tool.,Node.js\nmjs,A suffix too.,js\n")
    assert (desk.facts, len(report.missing_parents)) == ([("mjs", "is_a", "js")], 1)


def test_macros_keep_their_numbers(desk):
    sample(desk, "macro.md")
    assert glosses(desk)["redirect"] == "A reply with the status 301 or 302, as RFC 9110 lays down."


@pytest.mark.parametrize(
    ("text", "gloss", "warning"),
    [
        ('A {{Size(5, "kg")}} float.', "A 5 kg float.", "was read as “5 kg”"),
        ('A {{< param "size" >}} float.', 'A {{< param "size" >}} float.', "was not expanded"),
        ("A {{ site.size }} float.", "A {{ site.size }} float.", "was not expanded"),
        ("A float.[^1]\n\n[^1]: Not a raft.", "A float.", "Not a raft"),
    ],
)
def test_text_that_is_dropped_or_guessed_is_reported(desk, text, gloss, warning):
    report = desk.run(f"# Glossary\n## quay\nA landing.\n## buoy\n{text}\n", name="t.md")
    assert (glosses(desk)["buoy"], warning in reasons(report)) == (gloss, True)


def test_markdown_becomes_plain_text(desk):
    sample(desk, "markup.md")
    assert glosses(desk) == {
        "buoy": "A float that marks a channel for ships.",
        "sonar": "A device for sound navigation.",
        "quay": "A landing place (said [kee]) that is shown as * on charts.",
        "mark": "A sign of one of two kinds:\n- Lateral: Shows a side.\n- Cardinal: Shows a direction.",
    }


@pytest.mark.parametrize("text", ["x**2 + y**2", "2**3**4", "a*b*c", "a[i](x)", r"C:\*.txt and \d\[", "*args, **kw"])
def test_text_that_only_looks_like_markdown_is_kept(text):
    assert plain_text(text) == text


def test_bold_with_a_stray_space_loses_its_asterisks():
    assert plain_text("**Two kinds ** of mark") == "Two kinds of mark"


def test_xml_of_another_kind_is_not_called_invalid_rdf(desk):
    with pytest.raises(InputError, match="neither SKOS in RDF/XML nor TBX"):
        desk.run('<?xml version="1.0"?><lexicon><entry/></lexicon>', name="t.xml")


def test_link_inside_a_word_or_with_brackets_keeps_only_its_words():
    assert plain_text("micro[services](https://a.example/b) _[x](https://a.example/b_(c))_.") == "microservices x."


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLES / "shared-definition.md").read_text(),
        "quay\nwharf\n\n: A landing place for ships.\n",
        "quay\nwharf\n:\u00a0\u00a0A landing place for ships.\n",
        "<dl><dt>quay</dt><dt>wharf</dt><dd>A landing place for ships.</dd></dl>\n",
    ],
)
def test_terms_that_share_a_definition_each_have_it(desk, text):
    assert desk.run(text, name="t.md").skipped == 0
    assert glosses(desk)["quay"] == glosses(desk)["wharf"] == "A landing place for ships."


@pytest.mark.parametrize("name", ["comma-terms.md", "slash-terms.csv"])
def test_acronym_and_long_name_in_one_cell_are_both_found(desk, name):
    sample(desk, name)
    assert all("guides ships" in desk.ask(f"What is {term}?").surface for term in ("VTS", "a vessel traffic service"))


@pytest.mark.parametrize("term", ["CI/CD", "Adjustments, warrants and transfers", "AWS, AWS Lambda", "input / output"])
def test_term_that_only_has_a_comma_or_slash_is_kept_whole(term):
    assert split_acronym(term) == (term, ())


def test_broader_cycle_warns_at_import_and_at_ratification(desk):
    assert "broader cycle: rill → runnel → rill" in reasons(sample(desk, "broader-cycle.ttl"))
    report = ratify([desk.pack], gates_of(KNOWLEDGE))[0].report
    assert report.ratified
    assert [warning.split(": ", 1)[1] for warning in report.warnings] == [
        "broader cycle: rill → runnel → rill. Remove one of these rows."
    ]


def test_report_of_a_pack_with_no_cycle_has_no_warnings_key(desk):
    sample(desk, "partitive.ttl")
    assert "warnings" not in ratify([desk.pack], gates_of(KNOWLEDGE))[0].report.model_dump()


def test_scope_note_is_labelled_as_a_note(desk):
    sample(desk, "scope-note.ttl")
    assert glosses(desk) == {"dredging": "Note: Label to be checked"}
    answer = desk.ask("What is dredging?").surface
    assert "Note: Label to be checked" in answer
    assert " is " not in answer.partition("Note:")[0]


def test_text_beside_a_definition_is_reported(desk):
    body = ':a a skos:Concept; skos:prefLabel "weir"; skos:definition "A dam.", "A trap."; skos:scopeNote "Check".'
    report = desk.run(SKOS + body, name="t.ttl")
    assert (report.unused_columns, "A trap." in reasons(report)) == (("skos:scopeNote",), True)


def test_bullet_with_a_paragraph_under_it_is_an_entry(desk):
    sample(desk, "bullet-paragraph.md")
    assert glosses(desk) == {"quay": "A landing place for ships.", "buoy": "A floating marker."}


@pytest.mark.parametrize("more", ["", ":wheel skos:broader :car .", ":car skos:narrower :wheel ."])
def test_part_never_becomes_a_kind(desk, more):
    desk.run((SAMPLES / "partitive.ttl").read_text() + more, name="t.ttl", broader_is_a=True)
    assert [relation for _, relation, _ in desk.facts] == ["part_of"]


@pytest.mark.parametrize(("language", "gloss"), [("en", "A barrier."), ("fr", "Un barrage.")])
def test_definition_with_markup_keeps_its_language(desk, language, gloss):
    text = (SAMPLES / "xml-literal.rdf").read_text().replace('prefLabel xml:lang="en"', "prefLabel")
    desk.run(text, name="t.rdf", language=language)
    assert glosses(desk)["dam"] == gloss


def test_obo_comment_needs_no_space_and_a_synonym_has_its_type_s_scope(desk):
    sample(desk, "comments.obo")
    assert [(entry["lemma"], entry.get("aliases")) for entry in desk.entries] == [("color", ["colour"]), ("red", None)]
    assert desk.facts == [("X:2", "is_a", "X:1")]


def test_numbers_are_as_the_sheet_shows_them(desk):
    sample(desk, "numbers.xlsx")
    assert list(glosses(desk).values()) == ["13%", "3", "15.5%", "5 kg"]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (1.005, "0.00", "1.01"),
        (-2.5, "0", "-3"),
        (1234567.891, "#,##0.00", "1,234,567.89"),
        (1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$1,234.50"),
        (-1234.5, "#,##0.00_);(#,##0.00)", "(1,234.50)"),
        (-5, "0;[Red]0", "-5"),
        (0, '0;-0;"none"', "none"),
        (12, "#,##0.00\\ [$€-407]", "12.00 €"),
        (1500000, '0.0,,"M"', "1.5M"),
        (12345, "0.00E+00", "1.23E+04"),
        (0.00099999, "0.0E+00", "1.0E-03"),
        (1.5, "# ?/?", "1 1/2"),
        (0.25, "# ?/8", "2/8"),
        (12345678, "000-00-0000", "012-34-5678"),
        (0.5, "#.00", ".50"),
        (1, '[=1]0 "day";0 "days"', "1 day"),
        (7, 'General" m"', "7 m"),
        (15, '0"%"', "15%"),
        (404, "@", "404"),
        (3, ";;;", "3"),
    ],
)
def test_number_follows_its_format(value, code, shown):
    assert formatted(value, code) == shown


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.md", (SAMPLES / "faq.md").read_text()),
        ("t.md", "# Billing\n## What is the billing cycle?\nMonthly.\n"),
        ("t.md", "# Help\nFind answers below.\n## Can I pay late?\nNo.\n## How do I pay\nBy card.\n"),
        ("t.md", "**Can I pay late?**\nNo.\n\n**Why not?**\nIt costs.\n"),
        ("t.md", "# FAQ\n**Q:** Can I pay late?\n\n**A:** No.\n"),
        ("t.html", "<dl><dt>Can I pay late?<dd>No.</dl>"),
    ],
)
def test_page_of_questions_is_refused_as_such(desk, name, text):
    with pytest.raises(InputError, match="holds questions and their answers"):
        desk.run(text, name=name, kind="glossary")
    assert not desk.folder.exists()


def test_entry_headed_by_questions_is_still_an_entry(desk):
    folder = desk.workspace.root / "docs"
    folder.mkdir()
    (folder / "weir.md").write_text("# weir\n## What is a weir?\nA low dam.\n## Why build one?\nFor depth.\n")
    (folder / "security.md").write_text("# Security\n## Why is my data unencrypted?\nFor speed.\n")
    report = import_glossary(desk.workspace, folder, "terms")
    assert (glosses(desk), report.skipped) == ({"weir": "A low dam."}, 1)
    assert [(row["title"], row["text"]) for row in desk.pack.rows("passages.jsonl")] == [
        ("Why build one?", "For depth.")
    ]


@pytest.mark.parametrize(
    "more", ["**Exception:** Not leavers.", "- Travel\n\n  Not leavers.", "- Travel\n  - : Not leavers."]
)
def test_labelled_line_under_a_definition_is_part_of_it(desk, more):
    desk.run(f"# grant\n\nA payment to staff.\n\n{more}\n", name="t.md")
    assert (list(glosses(desk)), glosses(desk)["grant"].endswith("Not leavers.")) == (["grant"], True)


def test_shortened_header_is_the_definition(desk):
    assert sample(desk, "short-header.csv").columns["definition"] == "English_descr"


@pytest.mark.parametrize("label", ["", "**Exception:** "])
def test_whole_definition_reaches_the_pack(desk, label):
    text = (SAMPLES / "exclusion.md").read_text().replace("Staff who", f"{label}Staff who")
    desk.run(text, name="t.md")
    assert list(glosses(desk).values()) == [text.partition("\n\n")[2].strip().replace("*", "")]
