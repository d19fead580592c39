"""Files that are easy to misread. Each row of an index in `samples/as_seen` says what a reader of its file sees.

The files and the rows are model-written. `must` and `must_not` are strings in the passages or their headings,
`not_under` keeps a text from a heading, and `warns` is in a warning. A row without it allows no warning.
"""

import json
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "samples" / "as_seen"
ROWS = [json.loads(line) for index in sorted(FILES.glob("*.jsonl")) for line in index.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_a_file_is_read_as_its_reader_sees_it(desk, row):
    report = desk.run((FILES / row["file"]).read_bytes(), name=row["file"])
    passages = [
        (" > ".join((*one.get("headings", ()), one["title"])), one["text"]) for one in desk.pack.rows("passages.jsonl")
    ]
    served = "\n".join(f"[{path}] {text}" for path, text in passages)
    assert [text for text in row["must"] if text not in served] == [], served
    assert [text for text in row["must_not"] if text in served] == [], served
    if apart := row.get("not_under"):
        assert [apart["heading"] in path for path, text in passages if apart["text"] in text] == [False]
    warnings = [remark.reason for remark in report.warnings]
    assert any(row["warns"] in warning for warning in warnings) if "warns" in row else not warnings, warnings
    assert report.text.is_complete, "\n".join(report.lines())
