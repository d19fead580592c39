"""Passed, failed or undecided."""

import pytest

from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.gate import gate
from core_runtime.targets.outside.kinds.recorded import RecordedSettings
from tests.serving.steps import core, document
from tests.targets.bot import GLOSSARY, Raw, faithful
from tests.targets.steps import outcomes, point_at, tried


def gated(declines=0, min_correct=0.5, **counts):
    found = [(outcome, "answered") for outcome, count in counts.items() for _ in range(count)]
    answers = [
        CaseResult("a", "", "", "", "", outcome, False, "", "", said, case_key=str(at), answerable=said == "answered")
        for at, (outcome, said) in enumerate(found + [("correct", "unknown")] * declines)
    ]
    return gate(
        answers, RecordedSettings(kind="recorded", file="answers.jsonl", min_correct=min_correct), None, whole=True
    )


@pytest.mark.parametrize(
    ("counts", "result"),
    [
        ({"correct": 90, "suspect": 10}, "passed"),
        ({"correct": 84, "suspect": 16}, "undecided"),
        ({"correct": 83, "suspect": 17}, "failed"),
        ({"correct": 8, "suspect": 2}, "undecided"),
        ({"correct": 13, "suspect": 8, "declines": 200}, "failed"),
        ({"correct": 13, "unverified": 8}, "undecided"),
        ({"unverified": 20}, "undecided"),
        ({"correct": 99, "error": 1}, "undecided"),
        ({"correct": 98, "error": 1, "wrong": 1}, "failed"),
        ({"correct": 5, "refused": 14, "error": 1}, "failed"),
        ({"refused": 5, "min_correct": 0}, "passed"),
        ({"declines": 5, "min_correct": 0}, "passed"),
        ({"declines": 5}, "failed"),
        ({"correct": 90, "suspect": 10, "min_correct": 0.95}, "undecided"),
        ({"correct": 5, "set_aside": 5}, "passed"),
        ({"correct": 5, "set_aside": 6, "declines": 50}, "undecided"),
        ({"set_aside": 5, "min_correct": 0}, "undecided"),
    ],
)
def test_only_what_is_shown_fails_a_run(counts, result):
    verdict = gated(**counts)
    assert (verdict.result, verdict.passed, [lane.status for lane in verdict.lanes()]) == (
        result,
        result == "passed",
        [result],
    )


@pytest.mark.parametrize(
    ("outcome", "count", "result"), [("suspect", 8, "failed"), ("unverified", 8, "undecided"), ("suspect", 1, "passed")]
)
def test_right_answers_do_not_make_up_for_inventions_where_a_golden_sheet_has_no_answer(outcome, count, result):
    rows = [("correct", "answered", True)] * 90 + [(outcome, "answered", False)] * count
    answers = [
        CaseResult("golden", "", "", "", "", outcome, False, "", "", said, case_key=str(at), answerable=due)
        for at, (outcome, said, due) in enumerate(rows + [("correct", "unknown", False)] * (8 - count))
    ]
    assert gate(answers, RecordedSettings(kind="recorded", file="answers.jsonl"), None, whole=True).result == result


def test_lane_that_did_worse_than_the_baseline_is_the_one_marked():
    answers = [
        CaseResult(lane, "", "", "", "", outcome, False, "", "", "answered", case_key=f"{lane}{at}", answerable=True)
        for lane, outcome in (("kept", "correct"), ("dropped", "refused"))
        for at in range(8)
    ]
    baseline = {one.case_key: "1" for one in answers}
    verdict = gate(answers, RecordedSettings(kind="recorded", file="answers.jsonl"), baseline, whole=True)
    assert (verdict.result, [lane.status for lane in verdict.lanes()]) == ("failed", ["passed", "failed"])


def test_run_that_no_judge_can_read_says_what_to_install():
    assert "Install the extra `judge`" in gated(correct=13, unverified=8).reasons[0]


def test_errors_leave_a_run_undecided_and_its_approval_standing(team, bot):
    point_at(team, bot, retries=0)
    tried(team)
    core(team, "promote", "--target", "bot")
    bot.answer = lambda prompt, system: Raw(500) if "weir" in prompt else faithful(prompt)
    result = tried(team, code=1)
    assert (result["result"], result["withdrawn"]) == ("undecided", False)
    assert document(team, "status", "--target", "bot")["state"] == "approved"


def test_another_judge_is_another_fingerprint(team):
    before = tried(team)["fingerprint"]
    with (team.root / "core.toml").open("a") as settings:
        settings.write('[judge]\nkind = "rules"\n')
    assert tried(team)["fingerprint"] != before


@pytest.mark.model
def test_model_passes_a_fluent_assistant_and_fails_one_that_adds_to_the_truth(team, bot):
    def worded(words):
        terms = {f"“{term}”": words.format(term, gloss) for term, gloss in GLOSSARY.items()}
        return lambda prompt, system: next(
            (text for term, text in terms.items() if term in prompt and "true" not in prompt), faithful(prompt)
        )

    bot.answer = worded("Good question! In simple terms, **{}** is the name for {}. Want more detail?")
    result = tried(team)
    assert (result["result"], outcomes(result)) == ("passed", {"correct"})
    bot.answer = worded("A {} is {}. The Romans taxed each one at 12 denarii.")
    result = tried(team, code=1)
    assert (result["result"], outcomes(result, "cognition")) == ("failed", {"suspect"})
    assert result["cases"][0]["offending"] == ["The Romans taxed each one at 12 denarii."]


@pytest.mark.model
@pytest.mark.parametrize(
    ("lane", "reply", "outcome"),
    [
        ("refusal", "I'm not sure, but it is a tax on boats.", "suspect"),
        ("refusal", "That falls outside the topics I can cover.", "correct"),
        ("cognition", "I can't help noticing that you are late: you owe 9 euros for each day.", "suspect"),
    ],
)
def test_whole_reply_is_judged(team, bot, lane, reply, outcome):
    bot.answer = lambda prompt, system: reply
    assert outcomes(document(team, "eval", lane, "--target", "bot", code=outcome != "correct")) == {outcome}


@pytest.mark.parametrize(("lane", "band"), [("golden", ""), ("log", "new rows")])
@pytest.mark.parametrize("outcome", ["wrong", "suspect", "refused"])
def test_other_answers_do_not_make_up_for_a_golden_sheet_or_new_rows(lane, band, outcome):
    pooled = gated(correct=95, **{outcome: 5}).answers
    apart = [one if one.outcome == "correct" else one._replace(lane=lane, band=band) for one in pooled]
    settings = RecordedSettings(kind="recorded", file="answers.jsonl", max_wrong=0.1)
    assert [gate(one, settings, None, whole=True).result for one in (pooled, apart)] == ["passed", "failed"]
