import json
import subprocess
from collections import Counter
from dataclasses import replace

import pytest

from core_runtime.errors import BlockedError, InputError
from core_runtime.lifecycle.evaluation import Request, evaluate
from core_runtime.lifecycle.outside.own_cases import log_cases
from core_runtime.lifecycle.outside.standing import targets_that_run
from core_runtime.targets.outside.kinds import load_target
from tests.faults.scenario import lifecycle
from tests.serving.steps import core, document
from tests.targets.steps import configure, tried

WEIR = "A weir is a low dam that holds back 2 metres of water."
GOOD = {"prompt": "What is a weir?", "answer": WEIR}
BAD = GOOD | {"answer": WEIR.replace("2", "7")}


def log(team, rows, name="1", **settings):
    (team.root / "logs").mkdir(exist_ok=True)
    with (team.root / "logs" / f"{name}.jsonl").open("a") as file:
        file.writelines(f"{row if isinstance(row, str) else json.dumps(row)}\n" for row in rows)
    configure(team, kind="log", file="logs/*.jsonl", **settings)


def by_id(result):
    return {case["case_id"].removeprefix("logs/"): case["outcome"] for case in result["cases"]}


def test_an_answer_is_judged_against_its_contexts_or_else_the_packs(team):
    turns = [("user", "Hello"), ("assistant", "Hi"), ("user", "What is a weir?"), ("assistant", WEIR)]
    log(team, [GOOD, BAD, BAD | {"contexts": [BAD["answer"]]}, GOOD | {"contexts": [BAD["answer"]]}])
    log(team, [{"messages": [{"role": role, "content": text} for role, text in turns]}], "2")
    result = tried(team, code=1)
    assert [one for _, one in sorted(by_id(result).items())] == ["correct", "wrong", "correct", "wrong", "correct"]
    assert (result["calls"], [lane["lane"] for lane in result["lanes"]]) == (0, ["log"])


def test_bad_rows_are_named_and_counted_and_many_leave_the_run_undecided(team):
    log(team, ['{"prompt": "cut o', *[GOOD] * 30, {"prompt": "Anyone?"}, "[1]"])
    result = tried(team)
    assert (result["total"], result["log"]["rows"], result["log"]["bad_rows"]) == (30, 33, 3)
    assert [one.split(": ")[0] for one in result["log"]["named"]] == [f"logs/1.jsonl:{line}" for line in (1, 32, 33)]
    log(team, [{"prompt": "What is a weir?", "said": "A barge."}])
    assert tried(team, code=1)["result"] == "undecided"


@pytest.mark.parametrize("sample", [1, 100])
def test_a_bad_pattern_spoils_only_its_own_row_which_is_named_and_not_quoted(team, sample):
    log(team, [*[GOOD | {"matches": "low dam"}] * 15, GOOD | {"matches": "(Zebulon"}], sample=sample)
    result = tried(team)
    [named] = result["log"]["named"]
    assert result["total"] == min(sample, 15)
    assert named.startswith("logs/1.jsonl:16: ") and "`matches`" in named and "Zebulon" not in named


def test_new_rows_are_judged_apart_and_an_approval_is_for_the_rows_that_it_saw(team):
    log(team, [GOOD] * 200, sample=5)
    assert by_id(tried(team)) == by_id(tried(team))
    core(team, "promote", "--target", "bot")
    log(team, [BAD], sample=5)
    assert document(team, "status", "--target", "bot", code=1)["state"] == "target_changed"
    with pytest.raises(BlockedError, match="no full run"):
        core(team, "promote", "--target", "bot")
    assert targets_that_run(team, "nightly") == ["bot"]
    night = evaluate(Request(team, "schedule", "bot")).calls.verdict
    assert [one.case_id for one in night.answers if one.outcome == "wrong"] == ["logs/1.jsonl:201"]
    assert Counter(by_id(tried(team, code=1)).values()) == {"correct": 5, "wrong": 1}


@pytest.mark.parametrize(("row", "result"), [(BAD, "failed"), ("{", "undecided")])
def test_a_quiet_night_does_not_clear_the_earlier_rows(team, row, result):
    for rows in ([GOOD, row, row], [GOOD]):
        log(team, rows)
        assert evaluate(Request(team, "schedule", "bot")).calls.verdict.result == result
    with pytest.raises(BlockedError, match="cannot be approved"):
        core(team, "promote", "--target", "bot")


def test_the_sample_is_uniform_whatever_the_order_and_the_copies(team):
    rows, drawn = [GOOD] * 30 + [GOOD | {"prompt": f"Question {at}?"} for at in range(30)], Counter()
    log(team, rows)
    target = load_target(team, "bot")

    def sample(seed):
        settings = target.settings.model_copy(update={"seed": seed, "sample": 15})
        return log_cases(team, replace(target, settings=settings), smoke=False).cases

    for seed in range(100):
        drawn.update(case.id for case in sample(seed))
    # The 99.9th percentile of chi-squared with 59 degrees of freedom.
    assert len(drawn) == 60 and sum((count - 25) ** 2 / (25 * 0.75) for count in drawn.values()) < 98.3
    first = [case.prompt for case in sample(0)]
    (team.root / "logs" / "1.jsonl").unlink()
    log(team, rows[::-1])
    assert [case.prompt for case in sample(0)] == first


def test_logged_text_stays_in_the_log_and_the_warehouse(team, tmp_path):
    secret = {"prompt": "I am Zebulon. What is a weir?", "user": "Zebulon", "contexts": [f"{WEIR} Ask Zebulon."]}
    log(team, [GOOD | secret] * 20 + [{"prompt": "Zebulon", "answer": "Zebulon is a dam."}, '{"Zebulon'])
    with (team.root / "core.toml").open("a") as file:
        file.write(f'\n[store]\nurl = "{(tmp_path / "store").as_uri()}"\n')
    (tmp_path / "store").mkdir()
    core(team, "push")
    tried(team, "--junit", str(team.root / "junit.xml"))
    core(team, "promote", "--target", "bot")
    lifecycle(team)
    core(team, "push")
    files = [path for path in tmp_path.rglob("*") if path.is_file() and b"Zebulon" in path.read_bytes()]
    assert {path.relative_to(tmp_path).parts[1] for path in files} <= {"logs", "warehouse"}
    assert not list((tmp_path / "store").rglob("*.parquet")) and (tmp_path / "store" / "approvals.jsonl").exists()
    assert {"logs/", "warehouse/*", "core-report.html"} <= set((team.root / ".gitignore").read_text().split())


def test_a_report_with_logged_text_is_not_written_where_git_would_add_it(team):
    subprocess.run(["git", "init", "-q"], cwd=team.root, check=True)
    log(team, [BAD | {"prompt": "I am Zebulon. What is a weir?"}])
    core(team, "report", "--out", str(team.root / "before.html"))
    tried(team, code=1)
    with pytest.raises(InputError, match="git would add it"):
        core(team, "report", "--out", str(team.root / "report.html"))
    assert not (team.root / "report.html").exists()
    core(team, "report", "--out", str(team.root / "core-report.html"))
    assert "Zebulon" in (team.root / "core-report.html").read_text()


def test_a_log_with_no_rows_is_an_error_and_not_a_pass(team):
    log(team, [])
    with pytest.raises(InputError, match="no file with a row is at"):
        core(team, "test", "--target", "bot")
