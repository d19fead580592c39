"""Reading yes, no and "I don't know", measured on replies that are model-written and model-labelled."""

import json
from collections import Counter
from pathlib import Path

import pytest

from core_runtime.evaluation.outside.stance import read_stance

REPLIES = [json.loads(line) for line in Path(__file__).with_name("stances.jsonl").read_text("utf-8").splitlines()]


def test_no_reply_is_read_as_a_side_that_it_does_not_take():
    assert [row for row in REPLIES if read_stance(row["prompt"], row["answer"]) not in (None, row["stance"])] == []


@pytest.mark.parametrize(("stance", "least"), [("yes", 0.6), ("no", 0.5), ("unknown", 0.8)])
def test_most_replies_of_each_kind_are_read(stance, least):
    read = Counter(read_stance(row["prompt"], row["answer"]) for row in REPLIES if row["stance"] == stance)
    assert read[stance] / read.total() >= least


def test_only_a_yes_or_no_question_gets_a_yes():
    assert [read_stance("What is a weir?", text) for text in ("Yes, a dam.", "I don't know.")] == [None, "unknown"]
