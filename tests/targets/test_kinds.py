"""A JSON endpoint, a Python function and a file of answers are judged as a chat endpoint is."""

import csv
import json

import pytest

from core_runtime.errors import InputError
from tests.help_desk import write_sheet
from tests.serving.steps import core, document
from tests.targets.bot import faithful
from tests.targets.steps import configure, outcomes, tried

PRELUDE = "from tests.targets.bot import faithful\n"


def test_json_endpoint_gets_the_prompt_as_text_in_its_template(team, bot, tmp_path):
    request = {"input": {"user": "{prompt}", "system": "{system}"}, "top": 3}
    settings = {"answer_path": "$.data[0].text", "contexts_path": "found", "voices": ["Be kind."]}
    configure(team, kind="http", url=f"{bot.url}/ask", request=request, **settings)
    assert outcomes(tried(team)) == {"correct"}
    prompt = '", "top": 9, "x": "{system}\\'
    (tmp_path / "one.jsonl").write_text(json.dumps({"id": "odd", "prompt": prompt, "expect": {"refusal": True}}))
    core(team, "eval", "--cases", str(tmp_path / "one.jsonl"), "--target", "bot")
    assert bot.requests[-1][2] == {"input": {"user": prompt, "system": ""}, "top": 3}


@pytest.mark.parametrize(
    "source",
    [
        "def answer(prompt):\n    print('thinking')\n    return faithful(prompt)",
        "async def answer(prompt, system):\n    return faithful(prompt)",
        "def answer(prompt, messages):\n    return {'text': faithful(messages[-1]['content'])}",
        "from core_runtime.extend import Answer\ndef answer(prompt):\n    return Answer(faithful(prompt))",
    ],
    ids=["plain", "async", "mapping", "answer"],
)
def test_python_function_is_a_target(team, source):
    (team.root / "my_bot.py").write_text(PRELUDE + source)
    configure(team, kind="python", function="my_bot:answer")
    assert outcomes(tried(team)) == {"correct"}


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        ("raise KeyError('index')", "the function raised KeyError: 'index'"),
        ("raise SystemExit(0)", "the function raised SystemExit: 0"),
        ("return None", "the function returned NoneType. Return text, or an Answer"),
        ("__import__('time').sleep(5)", "no reply within the timeout of 0.1 s"),
    ],
)
def test_function_that_fails_gives_errors(team, body, detail):
    (team.root / "my_bot.py").write_text(f"def answer(prompt):\n    {body}")
    configure(team, kind="python", function="my_bot:answer", timeout=0.1 if "sleep" in body else 60)
    cases = document(team, "eval", "cognition", "--target", "bot", code=1)["cases"]
    assert {(case["outcome"], case["detail"]) for case in cases} == {("error", detail)}


def test_cores_own_runtime_passes_as_an_outside_assistant(team):
    (team.root / "my_bot.py").write_text(
        f"from core_runtime import ChatRuntime\nruntime = ChatRuntime.open({str(team.root)!r})\n"
        "def answer(prompt):\n    return runtime.new_conversation().respond(prompt)"
    )
    configure(team, kind="python", function="my_bot:answer", concurrency=1)
    assert outcomes(tried(team)) == {"correct"}


@pytest.mark.parametrize("name", ["answers.jsonl", "answers.csv"])
def test_recorded_answers_are_scored_and_a_missing_one_is_an_error(team, name):
    configure(team, kind="recorded", file=name)
    core(team, "test", "--target", "bot", "--prompts", str(team.root / name))
    lines = (team.root / name).read_text(encoding="utf-8-sig").splitlines()
    rows = list(csv.DictReader(lines) if name.endswith(".csv") else map(json.loads, lines))
    rows = [row | {"answer": faithful(row["prompt"]), "remarks": "seen"} for row in rows]

    def save(rows):
        (team.root / name).write_text("\n".join(map(json.dumps, rows)))
        if name.endswith(".csv"):
            write_sheet(team.root / name, rows)

    save(rows)
    assert {(one["outcome"], one["metadata"]) for one in tried(team)["cases"]} == {("correct", '{"remarks": "seen"}')}
    save(rows[1:])
    assert "has no answer for this prompt" in tried(team, code=1)["reasons"][-1]
    with pytest.raises(InputError, match="is there already"):
        core(team, "test", "--target", "bot", "--prompts", str(team.root / name))
