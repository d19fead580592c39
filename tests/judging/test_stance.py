"""Reading yes, no and "I don't know", measured on replies that are model-written and model-labelled."""

import json
from collections import Counter
from pathlib import Path

import pytest

from core_runtime.judging.judges import open_judge
from core_runtime.judging.rules import given_texts
from core_runtime.judging.verdicts import TextToJudge, check_text, judge_texts

REPLIES = [json.loads(line) for line in Path(__file__).with_name("stances.jsonl").read_text("utf-8").splitlines()]
ELSEWHERE = given_texts(["The office is in Leeds."])


def read(judge):
    texts = (TextToJudge(row["answer"], ELSEWHERE, row["prompt"]) for row in REPLIES)
    return list(zip(REPLIES, judge_texts(texts, judge), strict=True))


def test_no_reply_is_read_for_sure_as_a_side_that_it_does_not_take():
    assert [row for row, found in read(None) if found.is_plain and found.result.stance != row["stance"]] == []


@pytest.mark.model
def test_most_replies_of_each_kind_are_read():
    found = Counter((row["stance"], own.result.stance) for row, own in read(open_judge(None)))
    totals = Counter(row["stance"] for row in REPLIES)
    for stance, least in (("yes", 0.6), ("no", 0.5), ("unknown", 0.8)):
        assert found[stance, stance] / totals[stance] >= least


def test_only_a_yes_or_no_question_gets_a_yes():
    stances = [check_text(text, ELSEWHERE, None, "What is a weir?").stance for text in ("Yes, a dam.", "I don't know.")]
    assert stances == [None, "unknown"]


@pytest.mark.parametrize(
    "reply",
    ["Partly. It's true that there is an allowance, but it is $200, not $401.", "Yes, there is one, of $200 a year."],
)
def test_reply_that_corrects_the_premise_does_not_agree(reply):
    assert check_text(reply, ELSEWHERE, None, "Is it true that the allowance is $401?").stance != "yes"
