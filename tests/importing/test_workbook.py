import datetime
import re

import pytest

from core_runtime.errors import InputError
from tests.importing.workbooks import edited, saved, workbook

HEADER = ["Term", "Definition"]


def glosses(desk):
    return [(entry["lemma"], entry.get("gloss")) for entry in desk.entries]


def test_title_rows_are_skipped_and_merged_cells_fill_their_rows(desk):
    rows = [
        ["Bakery"],
        [],
        [None, "Category", *HEADER],
        [None, "bread", "roll", "A bun."],
        [None, None, None, "A list."],
    ]
    book = workbook(Terms=rows)
    for merged in ("A1:D1", "B4:B1048576", "C4:C5"):
        book["Terms"].merged_cells.add(merged)
    desk.run(saved(book), name="terms.xlsx")
    assert glosses(desk) == [("roll", "A bun."), ("roll", "A list.")]
    assert desk.entries[1]["semantic_domains"] == ["bread"]


def test_each_glossary_sheet_is_read_and_the_others_are_reported(desk):
    book = workbook(
        Cover=[["Name", "Date"], ["Ann", "May"]],
        Bread=[HEADER, ["loaf", "Baked dough."]],
        Rolls=[["Meaning", "Word", "Parent"], ["A roll.", "bun", "loaf"], [None, "bap"]],
        Changelog=[["Name", "Description"], ["Ann", "Added bun."]],
        Old=[HEADER, ["cob", "A loaf."]],
    )
    book["Old"].sheet_state = "hidden"
    report = desk.run(saved(book), name="terms.xlsx")
    assert (glosses(desk), desk.facts) == ([("loaf", "Baked dough."), ("bun", "A roll.")], [("bun", "is_a", "loaf")])
    assert desk.entries[1]["source"] == "terms.xlsx, sheet 'Rolls', entry 1"
    assert [remark.term for remark in report.warnings] == ["Cover", "Changelog", "Old"]
    assert "terms.xlsx, sheet 'Rolls':3: skipped “bap”: no definition." in report.lines()


def test_numbers_and_dates_are_read_as_formatted_text(desk):
    cells = [(404.0, "General"), (1.1, "0.00"), (7, "000"), (0.15, "0%"), (0.1 + 0.2, "General"), (True, "General")]
    cells.append((datetime.datetime(2024, 3, 1), "dd/mm/yyyy"))
    book = workbook(Terms=[HEADER, *([value, "A_x000D_\nvalue."] for value, _ in cells)])
    for row, (_, pattern) in enumerate(cells, start=2):
        book["Terms"].cell(row, 1).number_format = pattern
    desk.run(saved(book), name="terms.xlsx")
    assert glosses(desk) == [(term, "A\nvalue.") for term in ("404", "1.10", "007", "15%", "0.3", "TRUE", "2024-03-01")]


def test_formula_gives_its_result_and_never_its_text(desk):
    content = saved(workbook(Terms=[HEADER, ["loaf", "=C2"], ["bun", "=C3"], ["cob", "#REF!"]]))
    result = b'<c r="B2" t="str"><f>C2</f><v>Baked dough.</v></c>'
    report = desk.run(edited(content, lambda xml: re.sub(rb'<c r="B2".*?</c>', result, xml)), name="terms.xlsx")
    assert glosses(desk) == [("loaf", "Baked dough.")]
    assert [remark.reason.split(".")[0] for remark in report.skipped_rows] == [
        "holds a formula with no saved result",
        "holds the spreadsheet error #REF!",
    ]


def test_all_rows_are_read_despite_a_wrong_stated_size(desk):
    content = saved(workbook(Terms=[HEADER, ["loaf", "Baked dough."]]))
    assert desk.run(edited(content, lambda xml: xml.replace(b"A1:B2", b"A1:A1")), name="terms.xlsx").imported == 1


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"term,definition\n", r"name it \.csv"), (b"\xd0\xcf\x11\xe0", "password"), (b"PK\x03\x04", "damaged")],
)
def test_unreadable_workbook_is_explained(desk, content, message):
    with pytest.raises(InputError, match=message):
        desk.run(content, name="terms.xlsx")
