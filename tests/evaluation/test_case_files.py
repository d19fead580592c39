"""Reading written cases, as JSON Lines and as CSV."""

import csv
import io
import json
import unicodedata
from dataclasses import replace

import pytest

from core_runtime import RuntimeConfig
from core_runtime.errors import InputError
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.case_files import load_cases, read_cases

CASES = [
    Case("plain", "What is a café?", Expectation(contains=("coffee, tea", "shop"))),
    Case(
        "told",
        'Is "Rex"; the dog, a dog?',
        Expectation("entailed", excludes=("cat",), grounding_source="pack"),
        ("Rex is a dog.", "Tom is a cat."),
        RuntimeConfig(register_pack_id="terse_v1", knowledge_pack_ids=()),
        may_refuse=True,
    ),
    Case("any", "Two\nlines?", Expectation(refusal=True)),
    Case("coded", "What is a zzyzx?", Expectation(refusal="unknown_term")),
]
OBJECTS = [
    {"id": "plain", "prompt": "What is a café?", "expect": {"contains": ["coffee, tea", "shop"]}, "note": "free text"},
    {
        "id": "told",
        "prompt": 'Is "Rex"; the dog, a dog?',
        "setup": ["Rex is a dog.", "Tom is a cat."],
        "mount": {"register_pack_id": "terse_v1", "knowledge_pack_ids": []},
        "expect": {"verdict": "entailed", "excludes": ["cat"], "grounding_source": "pack"},
        "may_refuse": True,
    },
    {"id": "any", "prompt": "Two\nlines?", "expect": {"refusal": True}},
    {"id": "coded", "prompt": "What is a zzyzx?", "expect": {"refusal": "unknown_term"}},
]
FLAT = [
    {"id": "plain", "prompt": "What is a café?", "contains": "coffee, tea | shop", "note": "free text"},
    {
        "id": "told",
        "prompt": 'Is "Rex"; the dog, a dog?',
        "setup": "Rex is a dog.\nTom is a cat.",
        "register_pack_id": "terse_v1",
        "mount.knowledge_pack_ids": "[]",
        "expect.verdict": "Entailed",
        "excludes": '["cat"]',
        "Grounding Source": "pack",
        "may_refuse": "TRUE",
    },
    {"id": "any", "prompt": "Two\nlines?", "refusal": "true"},
    {"id": "coded", "prompt": "What is a zzyzx?", "refusal": "unknown_term"},
]
NESTED = [{key: one if isinstance(one, str) else json.dumps(one) for key, one in row.items()} for row in OBJECTS]


def as_csv(rows, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def good_line(number):
    return json.dumps({"id": f"case-{number}", "prompt": "What is light?", "expect": {"contains": ["light"]}})


def read(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [replace(case, place="") for case in read_cases(path)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_cases_are_read_in_each_encoding(tmp_path, encoding):
    text = "// A comment.\r\n\r\n" + "\r\n".join(json.dumps(one, ensure_ascii=False) for one in OBJECTS)
    assert read(tmp_path / "cases.jsonl", text.encode(encoding)) == CASES


@pytest.mark.parametrize("rows", [FLAT, NESTED], ids=["flat", "nested"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_csv_gives_the_same_cases_as_json_lines(tmp_path, rows, delimiter, encoding):
    assert read(tmp_path / "cases.csv", as_csv(rows, delimiter=delimiter).encode(encoding)) == CASES


SAVED = {
    "unix line ends": as_csv(FLAT, lineterminator="\n"),
    "old Mac line ends": as_csv(FLAT).replace("\r\n", "\r"),
    "no last line end": as_csv(FLAT).rstrip(),
    "all quoted": as_csv(FLAT, quoting=csv.QUOTE_ALL),
    "decomposed accents": unicodedata.normalize("NFD", as_csv(FLAT)),
    "a title above": "Our cases,,\r\n\r\n" + as_csv(FLAT),
    "a separator hint": "sep=;\r\n" + as_csv(FLAT, delimiter=";"),
    "empty rows below": as_csv(FLAT) + ",,,\r\n\r\n",
    "an empty column": as_csv(FLAT, lineterminator=",\r\n"),
    "capital headings": as_csv([{key.upper(): cell for key, cell in row.items()} for row in FLAT]),
    "columns reversed": as_csv([dict(reversed(row.items())) for row in FLAT]),
}


@pytest.mark.parametrize("how", SAVED)
def test_csv_gives_the_same_cases_however_it_was_saved(tmp_path, how):
    assert read(tmp_path / "cases.CSV", SAVED[how]) == CASES


def test_a_space_may_follow_a_closing_quote(tmp_path):
    (case,) = read(tmp_path / "cases.csv", 'id,prompt,contains\na,"Light, what is it?" ,light\n')
    assert case.prompt == "Light, what is it?"


@pytest.mark.parametrize(
    ("line", "says"),
    [
        (good_line(7)[:-1], "not valid JSON"),
        ("[1, 2]", "object"),
        ('{"id": "x", "expect": {"refusal": true}}', "'prompt' is missing"),
        ('{"id": "x", "prompt": "p", "expect": {}}', "expects nothing"),
        ('{"id": "x", "prompt": "p", "expect": {"contains": []}}', "expects nothing"),
        ('{"id": "x", "prompt": "p", "expect": {"contains": [" "]}}', "is blank"),
        ('{"id": "x", "prompt": "p", "expect": {"contains": "light"}}', "Write a list"),
        ('{"id": "x", "prompt": "p", "expect": {"contain": ["a"]}}', "Did you mean 'contains'?"),
        ('{"id": "x", "prompt": "p", "expect": {"verdict": "yes"}}', "'entailed'"),
        ('{"id": "x", "prompt": "p", "expect": {"verdict": "entailed", "refusal": true}}', "both a refusal and"),
        ('{"id": "x", "id": "y", "prompt": "p", "expect": {"refusal": true}}', "'id' is repeated"),
        (good_line(2), "already used at packs/cases/mine/cases.jsonl:2"),
    ],
)
def test_malformed_line_fails_the_file_and_is_named(tmp_path, line, says):
    (tmp_path / "mine").mkdir()
    lines = [line if number == 7 else good_line(number) for number in range(1, 11)]
    (tmp_path / "mine" / "cases.jsonl").write_text("\n".join(lines))
    with pytest.raises(InputError, match=r"^\S*mine/cases\.jsonl:7: ") as raised:
        load_cases(tmp_path)
    assert says in str(raised.value)


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("x,What is light?,,", "expects nothing"),
        ("x,Light, what is it?,light,entailed", "cell 5 has no column"),
        ('x,"What is light?,light,', "is not closed"),
        ("x,What is light?,light,maybe", "'maybe'"),
        (",What is light?,light,", "'id' is missing"),
    ],
)
def test_malformed_csv_row_is_reported_with_its_line(tmp_path, row, says):
    rows = [row if number == 7 else f"case-{number},What is light?,light," for number in range(2, 11)]
    text = "\n".join(["Our cases", "id,prompt,contains,verdict", 'first,"Two\nlines?",light,', *rows])
    with pytest.raises(InputError, match=r"cases\.csv:10: ") as raised:
        read(tmp_path / "cases.csv", text)
    assert says in str(raised.value)


def test_id_shared_by_two_files_of_a_lane_is_rejected(tmp_path):
    for name in ("a.jsonl", "b.jsonl"):
        read(tmp_path / "mine" / name, good_line(1))
    with pytest.raises(InputError, match=r"b\.jsonl:1: the id 'case-1' is already used at \S*a\.jsonl:1"):
        load_cases(tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("mine/cases.jsonl", "\n// Nothing yet.\n", "holds no case"),
        ("mine/cases.csv", "id,prompt,contains\n", "holds no case"),
        ("mine/cases.csv", "id,question\na,b\n", "no header row has a 'prompt' column"),
        ("mine/cases.csv", "id,prompt,contians\na,b,c\n", "Did you mean 'contains'"),
        ("mine/cases.csv", "id,prompt,contains,\na,Well, why?,c\n", r"cases\.csv:2: column 4 has no header"),
        ("mine/cases.json", good_line(1), "not a case file"),
        ("cases.jsonl", good_line(1), "cases go in packs/cases/<lane>/"),
    ],
)
def test_file_that_gives_no_case_is_rejected(tmp_path, name, content, says):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=says):
        load_cases(tmp_path)


@pytest.mark.parametrize("typed", ["ENTAILED", " entailed ", "Entailed.", "ｅｎｔａｉｌｅｄ"])
def test_loosely_typed_keywords_and_a_remarks_column_are_accepted(tmp_path, typed):
    files = {
        "cases.jsonl": f'{{"id": "a", "prompt": "Is it?", "expect": {{"verdict": "{typed}"}}}}',
        "cases.csv": f"id,prompt,verdict,Remarks\na,Is it?,{typed},checked",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
        assert [case.expect.verdict for case in read_cases(tmp_path / name)] == ["entailed"]


def test_non_breaking_space_in_an_exclusion_is_read_as_a_space(tmp_path):
    (path := tmp_path / "cases.csv").write_text("id,prompt,excludes\na,Is it?,a\xa0cat\n", encoding="utf-8")
    assert read_cases(path)[0].expect.excludes == ("a cat",)
