import csv
import json

import openpyxl
import pytest

from core_runtime.errors import InputError
from core_runtime.evaluation.case_files import read_cases
from core_runtime.importing.sheets import read_sheet, stream_sheet
from core_runtime.workspace.csv_files import BadRow, prompt_rows
from tests.serving.steps import core
from tests.targets.steps import configure

ASKED, SAID, RIGHT, FOUND = (
    "How long is leave?",
    'It is "16 weeks",\npaid.',
    "16 weeks",
    ("It's 16 weeks.\nPaid.", "Ask HR."),
)
SHAPES = {
    "core": {"prompt": ASKED, "answer": SAID, "reference": RIGHT, "contexts": FOUND},
    "people": {"Question:": ASKED, "Bot response": SAID, "Expected Answer (2025)": RIGHT, "Retrieved docs": FOUND},
    "ragas": {"user_input": ASKED, "response": SAID, "reference": RIGHT, "retrieved_contexts": FOUND},
    "old ragas": {"question": ASKED, "answer": SAID, "ground_truths": [RIGHT], "contexts": FOUND},
    "deepeval": {
        "input": ASKED,
        "actual_output": SAID,
        "expected_output": RIGHT,
        "context": ["Ideal."],
        "retrieval_context": FOUND,
    },
    "camel": {"input": ASKED, "actualOutput": SAID, "expectedOutput": RIGHT, "retrievalContext": FOUND},
    "promptfoo": {"query": ASKED, "output": SAID, "__expected": f"similar(0.8): {RIGHT}", "context": FOUND},
    "openai": {
        "messages": [
            {"role": "system", "content": "Be kind."},
            {"role": "user", "content": [{"type": "text", "text": ASKED}]},
            {"role": "assistant", "content": SAID},
        ],
        "ideal": RIGHT,
        "contexts": [{"page_content": text, "score": 1} for text in FOUND],
    },
}


def save(path, row, listed=json.dumps):
    cells = [list(row), [one if isinstance(one, str) else listed(list(one)) for one in row.values()]]
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for line in (["Our questions"], [], *cells):
            book.active.append(line)
        book.save(path)
    elif path.suffix in (".csv", ".tsv"):
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, delimiter=",\t"[path.suffix == ".tsv"]).writerows(cells)
    else:
        path.write_text(json.dumps([row], indent=2) if path.suffix == ".json" else json.dumps(row))
    return path


@pytest.mark.parametrize("shape", SHAPES)
def test_every_tools_columns_give_one_row_in_every_format(tmp_path, shape):
    for suffix, listed in ((".jsonl", str), (".json", str), (".csv", repr), (".tsv", json.dumps), (".xlsx", repr)):
        [row] = read_sheet(save(tmp_path / f"rows{suffix}", SHAPES[shape] | {"Remarks": "seen"}, listed))
        assert (row.prompt, row.answer, row.reference, row.contexts, row.setup) == (ASKED, SAID, RIGHT, FOUND, ())
        assert row.metadata["Remarks"] == "seen"


def test_a_conversation_gives_its_last_question_and_what_its_tools_found(tmp_path):
    turns = [
        ("user", "Hi"),
        ("tool", "Old."),
        ("assistant", "Hello"),
        ("user", ASKED),
        ("assistant", None),
        ("tool", FOUND[0]),
    ]
    chat = {"request": {"messages": [{"role": role, "content": text} for role, text in turns]}}
    [row] = read_sheet(
        save(tmp_path / "rows.jsonl", chat | {"response": {"choices": [{"message": {"content": SAID}}]}})
    )
    assert (row.setup, row.prompt, row.answer, row.contexts) == (("Hi",), ASKED, SAID, FOUND[:1])


def test_promptfoos_vars_and_assertions_and_numpys_lists_are_read(tmp_path):
    checks = [{"type": "factuality", "value": RIGHT}, {"type": "icontains-all", "value": ["16", "paid"]}]
    test = {"vars": {"question": ASKED, "context": "['One.'\n 'Two.']"}, "assert": checks}
    [row] = read_sheet(save(tmp_path / "rows.jsonl", test))
    assert (row.prompt, row.reference, row.contexts) == (ASKED, RIGHT, ("One.", "Two."))
    assert row.checks == (("contains", "16"), ("contains", "paid"))


@pytest.mark.parametrize("whole_bytes", [0, 1000])
def test_a_broken_row_of_csv_costs_no_other_row(tmp_path, monkeypatch, whole_bytes):
    monkeypatch.setattr("core_runtime.importing.sheets._WHOLE_BYTES", whole_bytes)
    (path := tmp_path / "log.csv").write_text(
        'prompt,answer\nA?,"open\nB?,5" pipe\nC?,"two\nlines"\nD?,one,more\nE?,e\n'
    )
    found = [(row.line, None if isinstance(row, BadRow) else row.answer) for row in stream_sheet(path)]
    assert found == [(2, None), (3, '5" pipe'), (4, "two\nlines"), (6, None), (7, "e")]


def test_a_byte_that_is_not_text_costs_no_other_row(tmp_path):
    (path := tmp_path / "log.jsonl").write_bytes(b'{"prompt": "\xe9"}\n{"prompt": "\xef\xbf\xbd"}\n')
    assert [isinstance(row, BadRow) for row in stream_sheet(path)] == [True, False]


def test_a_code_fence_is_no_row(tmp_path):
    (path := tmp_path / "rows.csv").write_text("Here it is:\n```csv\nprompt,answer\nA?,a\n```\n")
    assert [row.prompt for row in read_sheet(path)] == [row["prompt"] for _, row in prompt_rows(path, "")] == ["A?"]
    path.write_text(path.read_text() + "Anything else?\n")
    for read in (read_sheet, lambda path: list(prompt_rows(path, ""))):
        with pytest.raises(InputError, match=r"rows\.csv:6: text follows the code fence"):
            read(path)


def test_a_written_case_keeps_a_further_column_but_not_a_mistyped_one(tmp_path):
    (path := tmp_path / "cases.csv").write_text("id,prompt,contains,Owner\none,A?,a,Ann\n")
    assert json.loads(read_cases(path)[0].metadata) == {"owner": "Ann"}
    path.write_text("id,prompt,contains,exclude\none,A?,a,b\n")
    with pytest.raises(InputError, match="unknown column 'exclude'"):
        read_cases(path)


@pytest.mark.parametrize("name", ["asked.jsonl", "new/asked.csv", "asked.tsv", "asked.xlsx"])
def test_prompts_go_to_any_path_before_the_answers_exist(team, tmp_path, name):
    configure(team, kind="recorded", file="answers.csv")
    said = json.loads(core(team, "test", "--target", "bot", "--prompts", str(tmp_path / name), "--json").stdout)
    assert len(read_sheet(tmp_path / name)) == said["prompts"] > 0
    with pytest.raises(InputError, match=r"answers\.csv: there is no such file"):
        core(team, "test", "--target", "bot")


@pytest.mark.parametrize("indent", [None, 2])
def test_list_that_an_object_wraps_is_read(tmp_path, indent):
    (path := tmp_path / "set.json").write_text(json.dumps({"goldens": [SHAPES["deepeval"]]}, indent=indent))
    assert [row.prompt for row in read_sheet(path)] == [ASKED]
    path.write_text(json.dumps({"goldens": [SHAPES["deepeval"]], "more": [SHAPES["core"]]}, indent=indent))
    with pytest.raises(InputError, match="has 'more' beside 'goldens'"):
        read_sheet(path)


def test_unicode_text_from_excel_is_read(tmp_path):
    (path := tmp_path / "set.txt").write_text(f"Question\tExpected answer\r\n{ASKED}\t€5\r\n", encoding="utf-16")
    assert [(row.prompt, row.reference) for row in read_sheet(path)] == [(ASKED, "€5")]
