"""The readers of sheets, JSON and YAML, and the builder, say what text they do not keep."""

from collections import defaultdict

import pytest

from core_runtime.importing.formats import format_of
from core_runtime.importing.parse.grid import FOREIGN, KEY, NO_HEADER, NO_VALUE, REPEATED, SELECTS, SKIPPED, UNUSED
from core_runtime.importing.records import Options
from core_runtime.importing.write.builder import build
from tests.importing.workbooks import saved, workbook

GLOSSARY = """\
Our words
term,definition,def_fr,owner,status,aliases
weir,A low [dam](#dam).,Un barrage.,Ann,live,n/a
weir,A low dam.,,,,
hulk,An old ship.,,,retired,
"""
TREE = """\
version: 2
terms:
  - en: {term: weir, def: A low dam.}
    fr: {term: weir, def: Un barrage.}
    see: [lock]
  - fr: {term: écluse}
"""
FAQ = """\
id,question,answer,category,owner
1,Can I pay late?,No.,Billing,Ann
1,Is late OK?,No.,Terms,
2,Why?,,,
"""
SHEETS = workbook(Terms=[("term", "definition"), ("weir", "A low dam.", "stray")], Readme=[("Ask", "Ann")])


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "t.csv",
            GLOSSARY,
            {
                ("1", "Our words", "a title above the header"),
                ("3", "#dam", "the address of a link or image"),
                ("3", "Un barrage.", FOREIGN),
                ("3", "Ann", UNUSED),
                ("3", "live", SELECTS),
                ("3", "n/a", NO_VALUE),
                ("4", "weir\nA low dam.", REPEATED),
                ("5", "retired", SELECTS),
                ("5", "hulk\nAn old ship.", SKIPPED),
            },
        ),
        (
            "t.yml",
            TREE,
            {
                ("1", "2", UNUSED),
                ("3", "lock", UNUSED),
                ("4", "weir", FOREIGN),
                ("4", "Un barrage.", FOREIGN),
                ("6", "écluse", FOREIGN),
            },
        ),
        (
            "t.csv",
            FAQ,
            {
                ("2", "Ann", UNUSED),
                ("3", "No.\n1", REPEATED),
                ("3", "Terms", "the category, source or URL of a further wording"),
                ("4", "Why?\n2", SKIPPED),
            },
        ),
        ("t.csv", "ship,crew,tons\nTern,#REF!,9\n,4,5\n", {("2", "#REF!", NO_VALUE), ("3", "4\n5", SKIPPED)}),
        ("t.jsonl", '{"term": "weir", "def": "A dam."}\n{"term": "lock"', {("2", '{"term": "lock"', SKIPPED)}),
        (
            "t.xlsx",
            saved(SHEETS),
            {
                ("2 of sheet 'Terms'", "stray", NO_HEADER),
                ("1 of sheet 'Readme'", "Ask\nAnn", "a sheet that was not read"),
            },
        ),
    ],
    ids=["glossary", "tree", "faq", "table", "broken line", "workbook"],
)
def test_text_that_is_not_kept_is_listed_with_its_line_and_reason(tmp_path, name, content, expected):
    (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    reading = format_of(path).read(path, Options())
    left_out = [*reading.left_out, *build(reading, name, Options(), defaultdict(list)).left_out]
    assert {(str(text.line), text.text, text.reason) for text in left_out if text.reason != KEY} == expected
