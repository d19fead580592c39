"""Word files, held to what LibreOffice prints of them. One start of LibreOffice serves every test."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.importing.document_files import program, read_by_poppler, served, word_file, words

FAULTS = Path(__file__).parent / "samples" / "as_seen"


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(one if one.startswith('<') else run(one) for one in runs)}</w:p>"


def val(name, value):
    return f'<w:{name} w:val="{value}"/>'


def style(name, kind, look, base=""):
    based = val("basedOn", base) if base else ""
    return f'<w:style w:type="{kind}" w:styleId="{name}">{val("name", name)}{based}<w:rPr>{look}</w:rPr></w:style>'


def field(code, result="", form=""):
    mark = '<w:r><w:fldChar w:fldCharType="{}">{}</w:fldChar></w:r>'.format
    begin = mark("begin", form and f"<w:ffData>{form}</w:ffData>")
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{mark('separate', '')}{result}{mark('end', '')}"


def item(text, level, look=""):
    return paragraph(text, look=f"{look}<w:numPr>{val('ilvl', level)}{val('numId', 90)}</w:numPr>")


def table(*rows):
    cells = ("".join(f"<w:tc><w:tcPr>{look}</w:tcPr>{paragraph(text)}</w:tc>" for text, look in row) for row in rows)
    grid = '<w:gridCol w:w="2500"/>' * 3
    start = f"<w:tbl><w:tblPr>{val('tblStyle', 'TableGrid')}</w:tblPr><w:tblGrid>{grid}</w:tblGrid>"
    return f"{start}{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


STYLES = (
    style("Note", "paragraph", "<w:vanish/>")
    + style("Aside", "paragraph", "", "Note")
    + style("Old", "character", "<w:strike/>")
    + style("Up", "character", val("vertAlign", "superscript"))
    + style("Greek", "character", '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>')
)
LEVELS = (("upperRoman", "Article %1"), ("decimalZero", "Section %1.%2"), ("ordinal", "%3"))
NUMBERING = (
    '<w:abstractNum w:abstractNumId="90">'
    + "".join(
        f'<w:lvl w:ilvl="{at}">{val("start", 1)}{val("numFmt", form)}{val("lvlText", text)}</w:lvl>'
        for at, (form, text) in enumerate(LEVELS)
    )
    + f'</w:abstractNum><w:num w:numId="90">{val("abstractNumId", 90)}</w:num>'
)
UP, GREEK = val("rStyle", "Up"), val("rStyle", "Greek")
WHITE, DOWN = val("color", "FFFFFF"), val("vMerge", "restart")
MENU = f"<w:ddList>{val('result', 1)}{val('listEntry', 'weekly')}{val('listEntry', 'monthly')}</w:ddList>"
# What is read from each body. For these, LibreOffice prints the same words.
PRINTED = {
    "inherited": (
        paragraph("Offer double.", run("Ask first.", val("vanish", 0)), look=val("pStyle", "Aside")),
        "Ask first.",
    ),
    "numbers": (
        item("Scope", 0) + item("Staff", 1) + item("Guests", 1) + item("Go", 2),
        "Article I Scope\n          Section I.01 Staff\n          Section I.02 Guests\n                       1st Go",
    ),
    "menu": (paragraph("Rent is due ", field(" FORMDROPDOWN ", form=MENU), "."), "Rent is due monthly."),
    "field": (paragraph("See clause ", field(" QUOTE 12 ", run("12")), "."), "See clause 12."),
}
# These are read alike from the Word file and from the PDF that LibreOffice makes of it.
ALIKE = {
    "struck": (paragraph("Give ", run("30", val("rStyle", "Old")), "45 days."), "Give 45 days."),
    "power": (
        paragraph("Under 10", run("-", UP), run("1", UP), run("2", UP)),
        "Under 10^-12",
    ),
    "lifted": (paragraph("It is 50", run("2", val("position", 8) + val("sz", 14)), " euros."), "It is 50^2 euros."),
    "white": (paragraph("It costs 12 euros.", run(" It costs 7 euros.", WHITE)), "It costs 12 euros."),
    "shaded": (paragraph(run("Ask first.", WHITE), look='<w:shd w:val="clear" w:fill="003366"/>'), "Ask first."),
    "merged": (
        table(
            [("Plan", ""), ("Staff", ""), ("Guests", "")],
            [("30", DOWN), ("No", val("gridSpan", 2))],
            [("", "<w:vMerge/>"), ("4", ""), ("", "")],
        ),
        "| Plan | Staff | Guests |\n| 30 | No | No |\n| 30 | 4 |  |",
    ),
}
BOX = f"<w:checkBox>{val('default', 1)}{val('checked', 0)}</w:checkBox>"
PROMPT = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Type 100')}</w:sdtContent></w:sdt>"
OTHERS = {
    "greek": (
        paragraph("Take ", run("£", GREEK), " 5 ", run("m", GREEK), "g."),
        "Take ≤ 5 µg.",
    ),
    "unticked": (paragraph("Pets", field(" FORMCHECKBOX ", form=BOX)), "Pets [ ]"),
    "prompt": (paragraph("Rent is ", PROMPT, " euros."), "Rent is ___ euros."),
    "symbol field": (paragraph("Take 5 ", field(r' SYMBOL 109 \f "Symbol" '), "g."), "Take 5 µg."),
    "capital": (
        paragraph("N", look='<w:framePr w:dropCap="drop"/>') + paragraph("o pets may stay here."),
        "No pets may stay here.",
    ),
    "deleted row": (
        table([("Pool", ""), ("2", "")], [("Gym", ""), ("4", "")]).replace(
            "<w:tr>", "<w:tr><w:trPr><w:del/></w:trPr>", 1
        ),
        "| Gym | 4 |",
    ),
}
CASES = PRINTED | ALIKE | OTHERS


def file_of(name):
    return word_file(CASES[name][0], numbering=NUMBERING, styles=STYLES)


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("printed")
    for name in PRINTED | ALIKE:
        (folder / f"{name}.docx").write_bytes(file_of(name))
    command = [program("soffice"), f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    files = [*folder.glob("*.docx"), *FAULTS.glob("*.docx")]
    subprocess.run([*command, "--convert-to", "pdf", "--outdir", folder, *files], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("name", CASES)
def test_word_file_is_read_as_shown_with_no_warning(desk, name):
    assert served(desk, file_of(name), "a.docx") == (CASES[name][1], [])


@pytest.mark.parametrize("name", PRINTED)
def test_libreoffice_prints_the_same_words(printed, name):
    assert words(read_by_poppler(printed / f"{name}.pdf")) == words(CASES[name][1])


@pytest.mark.parametrize("name", ALIKE)
def test_pdf_from_libreoffice_is_read_as_its_word_file_is(desk, printed, name):
    assert served(desk, (printed / f"{name}.pdf").read_bytes(), "a.pdf") == (CASES[name][1], [])


@pytest.mark.parametrize("name", ["09-docx-hidden-by-style", "34-docx-box-heading", "46-docx-strict"])
def test_fault_file_gives_the_words_that_libreoffice_prints(desk, printed, name):
    desk.run((FAULTS / f"{name}.docx").read_bytes(), name="a.docx")
    kept = " ".join(f"{row['title']} {row['text']}" for row in desk.pack.rows("passages.jsonl"))
    assert sorted(words(kept)) == sorted(words(read_by_poppler(printed / f"{name}.pdf")))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('<w:r><w:sym w:font="Webdings" w:char="F0E9"/></w:r>', "Pets: �” has a sign that cannot be read"),
        ("<w:r><w:object><w:control/></w:object></w:r>", "Pets:” goes with an ActiveX control"),
        ('<m:oMath xmlns:m="urn:math"><m:r><m:t>2</m:t></m:r></m:oMath>', "goes with an equation"),
    ],
)
def test_what_cannot_be_read_is_reported_with_its_paragraph(desk, content, said):
    report = desk.run(word_file(paragraph("Ask first.") + paragraph("Pets: ", content)), name="a.docx")
    assert [(one.line, bool(re.search(said, one.reason))) for one in report.warnings] == [(2, True)]


def test_hidden_item_of_a_numbered_list_is_reported(desk):
    body = item("Scope", 0) + item("Gone", 0, val("pStyle", "Note")) + item("Pay", 0)
    report = desk.run(word_file(body, numbering=NUMBERING, styles=STYLES), name="a.docx")
    assert [(one.line, "“Article II” is hidden" in one.reason) for one in report.warnings] == [(2, True)]
