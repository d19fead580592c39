import json

import pytest

from core_runtime.errors import InputError
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.scorers import score
from core_runtime.targets.target import Answer
from tests.faults.scenario import lifecycle
from tests.help_desk import write_sheet
from tests.serving.steps import core, document
from tests.targets.steps import point_at

WEIR = "A weir is a low dam that holds back 2 metres of water."
SLUICE = "A sluice is a sliding gate that controls a channel."
DEPTH = "How much water does a weir hold back?"


def asked(team, bot, rows, code):
    """Each row is a question, its reference and the reply to it."""
    sheet = [{"Question": row[0] + "?" * at, "Expected answer": row[1], "Owner": "Ann"} for at, row in enumerate(rows)]
    replies = {one["Question"]: row[2] for one, row in zip(sheet, rows, strict=True)}
    write_sheet(team.root / "golden.csv", sheet)
    bot.answer = lambda prompt, system: replies[prompt]
    point_at(team, bot, questions="golden.csv")
    result = document(team, "eval", "golden", "--target", "bot", code=code)
    cases = {case["prompt"]: case for case in result["cases"]}
    return result, [cases[prompt] for prompt in replies]


def test_an_answer_is_judged_against_its_reference_and_the_packs(team, bot):
    rows = [
        (DEPTH, WEIR, WEIR, "correct"),
        (DEPTH, "2 metres", WEIR, "correct"),
        (DEPTH, "Two metres.", "2 metres", "correct"),
        (DEPTH, "2 metres", WEIR.replace("2", "12"), "wrong"),
        (DEPTH, "2 metres", "A weir is a low dam.", "wrong"),
        (DEPTH, WEIR, "Sorry, I don't know.", "refused"),
        ("What are weirs and sluices?", f"{WEIR} {SLUICE}", WEIR, "suspect"),
        ("When does the lock open?", "The lock opens at 9 am.", "The lock opens at 9 am.", "correct"),
        ("When does the lock open?", "The lock opens at 9 am.", "The lock opens at 11 am.", "wrong"),
        ("When does the lock open?", "9am", "9:00", "unverified"),
        (DEPTH, "2 metres (see page 4)", WEIR, "correct"),
        ("Is a weir a dam?", "Yes.", "Yes.", "correct"),
        ("Is a weir a dam?", "Yes.", "No.", "wrong"),
        ("Who owns the canal?", "I don't know.", "Sorry, I don't know.", "correct"),
        ("Who owns the canal?", "I don't know.", "The king owns the canal.", "unverified"),
        ("What is a sluice?", "", SLUICE, "correct"),
        ("Do you rent out boats?", "N/A", "Yes, we rent out every boat.", "wrong"),
    ]
    result, cases = asked(team, bot, rows, code=1)
    assert [case["outcome"] for case in cases] == [row[3] for row in rows]
    assert {(case["lane"], case["origin"], case["metadata"]) for case in cases} == {
        ("golden", "written", '{"Owner": "Ann"}')
    }
    assert "leaves out “2 metres”" in cases[4]["detail"]
    assert result["out_of_date"] == []


def test_a_failing_answer_is_shown_with_its_yes_or_no(team, bot):
    asked(team, bot, [("Is a weir a dam?", "Yes.", "Yes, a weir holds back 12 metres of water.")], code=1)
    assert "got:   Yes, a weir holds" in core(team, "eval", "golden", "--target", "bot", code=1).stdout


@pytest.mark.parametrize("old", [WEIR.replace("2", "3"), "3 metres"])
def test_a_reference_that_the_packs_contradict_is_out_of_date_and_blames_no_one(team, bot, old):
    result, [case] = asked(team, bot, [(DEPTH, old, WEIR)], code=0)
    assert case["outcome"] == "correct"
    assert result["out_of_date"][0].startswith("golden.csv:2: it says")
    assert asked(team, bot, [(DEPTH, old, WEIR.replace("2", "3"))], code=1)[1][0]["outcome"] == "wrong"


def test_a_broken_sheet_stops_its_target_and_no_release(team, bot):
    (team.root / "golden.csv").write_text("question,answer\n,A dam.\n")
    point_at(team, bot, questions="golden.csv")
    with pytest.raises(InputError, match=r"golden\.csv:2: the row has no question"):
        core(team, "test", "--target", "bot")
    assert not bot.requests
    assert lifecycle(team).passed


def test_the_assertions_of_promptfoo_are_made_or_named(team, bot):
    checks = ["icontains: LOW DAM", "contains-all: dam, lock", "not-contains: dam", "javascript: output.length < 9"]
    write_sheet(
        team.root / "golden.csv", [{"question": DEPTH, "id": at, "__expected": one} for at, one in enumerate(checks)]
    )
    bot.answer = lambda prompt, system: WEIR
    point_at(team, bot, questions="golden.csv")
    result = document(team, "eval", "golden", "--target", "bot", code=1)
    assert {case["case_id"] for case in result["cases"] if case["outcome"] != "correct"} == {"1", "2"}
    assert result["unchecked"] == ["golden.csv:5: javascript"]
    assert json.loads(result["cases"][0]["metadata"])["id"] == "1"


@pytest.mark.parametrize(
    ("part", "text", "holds"),
    [
        ("6 weeks", "It is 6 Weeks.", True),
        ("6 weeks", "It is 16 weeks.", False),
        ("6 weeks", "It is 2.6 weeks.", False),
        ("6 weeks", "Not 16 weeks, but 6 weeks.", True),
        ("six weeks", "It is twenty-six weeks.", False),
        ("$50", "It is $50,000.", False),
        ("$50", "It is $50, or less.", True),
        ("paid", "It is unpaid.", False),
        ("reimburs", "It is reimbursed.", True),
        ("周", "六周", True),
    ],
)
def test_contains_and_excludes_take_whole_numbers(part, text, holds):
    for expect, passes in ((Expectation(contains=(part,)), holds), (Expectation(excludes=(part,)), not holds)):
        assert (score(Case("one", "How long?", expect), Answer(text))[0] == "correct") == passes


@pytest.mark.parametrize(("value", "other"), [("£3.99", "$3.99"), ("€40", "£40"), ("-5", "5")])
def test_sign_that_opens_a_reference_is_part_of_its_value(team, bot, value, other):
    _, cases = asked(team, bot, [("What is the toll?", value, f"The toll is {one}.") for one in (value, other)], code=1)
    assert [f"gives “{other}”, and not the “{value}”" in case["detail"] for case in cases] == [False, True]
