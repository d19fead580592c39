"""PDF files, drawn by hand and printed by Chromium, held to what Poppler shows of them."""

import subprocess
from pathlib import Path

import pytest

from core_runtime.errors import InputError
from core_runtime.importing.parse.pdf_file import parse
from tests.importing.document_files import SCAN, pdf_file, printed, program, read_by_poppler, served, words

FAULTS = Path(__file__).parent / "samples" / "as_seen"
KEPT, OLD = printed("It costs 12 euros.", 300), printed("It costs 7 euros.", 320)
UNSEEN = {
    "white": f"1 1 1 rg {OLD}",
    "no ink": f"3 Tr {OLD}",
    "on its own colour": f"0 0 1 rg 60 460 200 25 re f {OLD}",
    "covered": f"{OLD} 1 g 60 460 200 25 re f",
    "clipped": f"0 0 9 9 re W n {OLD}",
    "off the page": printed("It costs 7 euros.", 320, left=700),
}


def cells(*rows, lefts=(72, 220, 340), step=18):
    placed = (
        (text, 300 + step * at, left) for at, row in enumerate(rows) for text, left in zip(row, lefts, strict=False)
    )
    return "".join(printed(text, top, left=left) for text, top, left in placed if text)


def widget(settings, left=100):
    return f"<</Subtype/Widget/Rect[{left} 488 {left + 30} 502]{settings}>>"


LONG = "Staff who move to another town for their work with us may be asked by the office to"
PICTURE = f"q 200 0 0 25 60 480 cm BI /W 200 /H 1 /BPC 8 /CS /G ID {'z~aa' * 50} EI Q\n"
DRAWN = {
    "symbol": ("BT /R 10 Tf 72 492 Td (Take ) Tj /S 10 Tf (\\243 5 m) Tj /R 10 Tf (g.) Tj ET", "Take ≤ 5 µg."),
    "dingbat": ("BT /R 10 Tf 72 492 Td (Pets ) Tj /Z 10 Tf (7) Tj ET", "Pets ✗"),
    "rise": ("BT /R 10 Tf 72 492 Td (It is 50) Tj 4 Ts (2) Tj 0 Ts ( euros.) Tj ET", "It is 50^2 euros."),
    "shadow": (KEPT + printed("It costs 12 euros.", 300.5, left=72.5), "It costs 12 euros."),
    "white on dark": (f"60 480 200 25 re f 1 g {KEPT}", "It costs 12 euros."),
    "recognised": (f"0.5 g 60 480 3 25 re f 0 g {KEPT} 3 Tr {KEPT}", "It costs 12 euros."),
    "level watermark": (f"0.9 g {printed('SAMPLE', 310, size=70)} 0 g {KEPT}", "It costs 12 euros."),
    "prefix": (
        printed(f"{LONG} re-", 300) + printed("cover the chairs. We recover the cost.", 312),
        f"{LONG} re-cover the chairs. We recover the cost.",
    ),
    "broken word": (
        printed(f"{LONG} reim-", 300) + printed("burse us. We reimburse you.", 312),
        f"{LONG} reimburse us. We reimburse you.",
    ),
    "blank corner": (
        cells(("", "Staff", "Guests"), ("Pool", "", "6"), ("Sauna",), ("Gym", "4")),
        "|  | Staff | Guests |\n| Pool |  | 6 |\n| Sauna |  |  |\n| Gym | 4 |  |",
    ),
    "drawn by line": (
        cells(("Case", "Rule", "Days"), ("Moving", "Only for a move of", "2"), ("home", "fifty miles"), step=12),
        "| Case | Rule | Days |\n| Moving home | Only for a move of fifty miles | 2 |",
    ),
    "only the header ruled": (
        cells(("Size", "Days"), ("Small", "3"), ("Large", "6"))
        + "68 486 132 19 re 200 486 100 19 re 68 450 232 36 re S",
        "| Size | Days |\n| Small | 3 |\n| Large | 6 |",
    ),
    "white under black": (f"1 g {printed('It costs 7 euros.', 300)} 0 g {KEPT}", "It costs 12 euros."),
    "no ink over black": (f"{KEPT} 3 Tr {printed('Now only 7 dollars each.', 300)}", "It costs 12 euros."),
    "no ink under black": (f"3 Tr {printed('It costs 7 euros.', 302)} 0 Tr {KEPT}", "It costs 12 euros."),
    "no ink over black on a picture": (
        f"{PICTURE} {KEPT} 3 Tr {printed('It costs 7 euros.', 300)}",
        "It costs 12 euros.",
    ),
    "recognised in a picture": (f"{PICTURE} 3 Tr {KEPT}", "It costs 12 euros."),
    "kerned watermark": (f"0.9 g BT /R 70 Tf 72 475 Td [(DR) 50 (A) 50 (FT)] TJ ET 0 g {KEPT}", "It costs 12 euros."),
    "only columns ruled": (
        cells(("Size", "Days"), ("Small", "3"), ("Large", "6")) + "68 486 m 300 486 l 200 505 m 200 450 l S",
        "| Size | Days |\n| Small | 3 |\n| Large | 6 |",
    ),
}
FILLED = {
    "/FT/Btn/AS/Yes": "Pets [x] here.",
    "/AS/Off/Parent<</FT/Btn/V/Other>>": "Pets [ ] here.",
    "/FT/Ch/V(n)/Opt[[(y)(do)][(n)(do not)]]": "Pets do not here.",
    "/Parent<</FT/Tx/V<FEFF0035002020AC>>>": "Pets 5 € here.",
    "/FT/Tx/V(secret)/F 2": "Pets here.",
}
STYLE = (
    "body{font:11pt sans-serif} table{border-collapse:collapse} td,th{padding:4px 12px} .ruled *{border:1px solid}"
    " .lined td{border-top:1px solid;text-align:right} .striped tr:nth-child(odd){background:#eee}"
    " *{print-color-adjust:exact}"
)
PROSE = "Permanent staff may claim the cost of a season ticket once they have passed their probation period. " * 3
FEES = "<tr><th>Service<th>Staff<th>Guests<tr><td>A night in a hotel in a capital city<td><td>90<tr><td>Gym<td>4<td>"
FEES_READ = "| Service | Staff | Guests |\n| A night in a hotel in a capital city |  | 90 |\n| Gym | 4 |  |"
# Each section of one page that Chromium prints, and what is read from it.
ORDINARY = {
    "Justified": (f"<p style='text-align:justify'>{PROSE}", PROSE.strip()),
    "Columns": (f"<div style='columns:2'>{PROSE}</div>", PROSE.strip()),
    "Banner": ("<p style='background:linear-gradient(#036,#369);color:#fff'>Ask <u>first</u>.", "Ask first."),
    "Plain": (f"<table>{FEES}</table>", FEES_READ),
    "Lined": (f"<table class=lined width=360>{FEES}</table>", FEES_READ),
    "Striped": (f"<table class=striped width=360>{FEES}</table>", FEES_READ),
    "Ruled": (f"<table class=ruled width=360>{FEES}</table>", FEES_READ),
}
TRICKY = {
    "Values": ("<p>Give <s>30</s>45 days, 10<sup>-3</sup> of 101<sub>2</sub>.", "Give 45 days, 10^-3 of 101_2."),
    "Unseen": ("<p>Pay 12 euros. <span style='color:#fff'>Pay 7 euros.</span> Ask.", "Pay 12 euros. Ask."),
    "Form": ("<p>It is <input type=checkbox> free <input type=checkbox checked> paid.", "It is [ ] free [x] paid."),
    "Merged": (
        "<table class=ruled><tr><td rowspan=2>30<td>A<td>B<tr><td colspan=2>No</table>",
        "| 30 | A | B |\n| 30 | No | No |",
    ),
    "Boxed": (
        "<p>Book it.<div style='border:1px solid;padding:8px'><h3>Agency</h3>Ask them.</div><p>You get 28 days.",
        "Book it.\n\nYou get 28 days.",
    ),
}


@pytest.fixture(scope="module")
def from_chromium(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chromium")
    body = "".join(f"<h2>{title}</h2>{html}" for title, (html, _) in (ORDINARY | TRICKY).items())
    (page := folder / "page.html").write_text(f"<!doctype html><style>{STYLE}</style><h1>Guide</h1>{body}")
    flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", "--disable-background-networking"]
    places = [f"--user-data-dir={folder / 'profile'}", f"--print-to-pdf={folder / 'page.pdf'}", page.as_uri()]
    subprocess.run([program("chromium"), *flags, *places], check=True, capture_output=True)
    return folder / "page.pdf"


def test_page_that_chromium_prints_is_read_as_written(desk, from_chromium):
    report = desk.run(from_chromium.read_bytes(), name="a.pdf")
    read = {row["title"]: row["text"] for row in desk.pack.rows("passages.jsonl")}
    assert read == {title: text for title, (_, text) in (ORDINARY | TRICKY).items()} | {"Agency": "Ask them."}
    assert (list(report.warnings), report.text.is_complete) == ([], True)
    ordinary = words(" ".join(f"{title} {read[title]}" for title in ORDINARY))
    assert sorted(ordinary) == sorted(words(read_by_poppler(from_chromium).partition("Values")[0])[1:])


@pytest.mark.parametrize("name", UNSEEN)
def test_text_that_changes_no_pixel_in_poppler_is_left_out_and_reported(tmp_path, name):
    pictures = []
    for drawing in (UNSEEN[name].replace("It costs 7 euros.", ""), UNSEEN[name]):
        (path := tmp_path / "a.pdf").write_bytes(pdf_file(KEPT + drawing))
        pictures.append(subprocess.run([program("pdftoppm"), "-r", "50", path], check=True, capture_output=True).stdout)
    document = parse(path)
    assert pictures[0] == pictures[1]
    assert [block.text for block in document.blocks] == ["It costs 12 euros."]
    assert [(one.text, one.reason) for one in document.left_out] == [("It costs 7 euros.", "hidden text")]


@pytest.mark.parametrize("number", [17, 23, 31, 36, 38, 39])
def test_fault_file_gives_the_words_that_poppler_shows(number):
    [path] = FAULTS.glob(f"{number}-*.pdf")
    assert sorted(words(" ".join(block.text for block in parse(path).blocks))) == sorted(words(read_by_poppler(path)))


@pytest.mark.parametrize("name", DRAWN)
def test_drawing_is_read_as_shown_with_no_warning(desk, name):
    assert served(desk, pdf_file(DRAWN[name][0]), "a.pdf") == (DRAWN[name][1], [])


@pytest.mark.parametrize("settings", FILLED)
def test_value_of_a_form_stands_in_its_sentence(desk, settings):
    content = pdf_file(printed("Pets", 300) + printed("here.", 300, left=135), annotations=widget(settings))
    assert served(desk, content, "a.pdf") == (FILLED[settings], [])


def test_text_that_a_reviewer_struck_out_is_left_out(desk):
    mark = "<</Subtype/StrikeOut/Rect[70 469 160 481]>>"
    assert served(desk, pdf_file(KEPT + OLD, annotations=mark), "a.pdf") == ("It costs 12 euros.", [])


def test_footer_that_counts_the_pages_is_left_out(desk):
    pages = [printed(f"Rule {'abc'[at]} holds.", 300) + printed(f"Form 12, sheet {at + 7}", 700) for at in range(3)]
    assert "sheet" not in served(desk, pdf_file(*pages), "a.pdf")[0]


@pytest.mark.parametrize(
    ("page", "said"),
    [
        (SCAN, "page 2 is a picture"),
        ("BT /R 10 Tf 72 492 Td (Pets ) Tj /Z 10 Tf (a) Tj ET", "“Pets �” has a sign that cannot be read"),
        (cells(("Area", "Meal"), ("Asia", "15"), ("", "40 in all"), lefts=(72, 220), step=12), "cannot be told"),
    ],
)
def test_what_cannot_be_read_is_reported_with_its_page(desk, page, said):
    report = desk.run(pdf_file(KEPT, page), name="a.pdf")
    assert [(one.line, said in one.reason) for one in report.warnings] == [(2, True)]


def test_page_with_only_its_number_has_no_text(desk):
    with pytest.raises(InputError, match="no text"):
        desk.run(pdf_file(printed("1", 760)), name="a.pdf")


def test_smaller_bold_line_is_a_heading_under_a_larger_one(desk):
    headings = printed("Kinds", 240, bold=True) + printed("Gliding", 270, size=8, bold=True)
    desk.run(pdf_file(headings + KEPT), name="a.pdf")
    assert [(row["headings"][-1], row["title"]) for row in desk.pack.rows("passages.jsonl")] == [("Kinds", "Gliding")]
