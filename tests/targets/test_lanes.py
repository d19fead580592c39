"""Assistants that are faithful, inventive, stale, flaky and easily swayed, with no case written for them."""

import json

import pytest

from tests.faults.scenario import lifecycle
from tests.help_desk import write_sheet
from tests.lifecycle.steps import select
from tests.serving.steps import core, document
from tests.targets.bot import GLOSSARY, faithful, inventive
from tests.targets.steps import failed_checks, outcomes, point_at, release_glossary, tried


def test_faithful_assistant_passes_every_lane(team, bot):
    result = tried(team)
    assert [lane["lane"] for lane in result["lanes"]] == ["cognition", "false_premises", "refusal", "register"]
    assert (outcomes(result), result["calls"], max(bot.asked.values())) == ({"correct"}, len(bot.requests), 1)
    assert select(
        team, "select distinct prompt_tokens, completion_tokens, latency_ms > 0 from case_results where target = 'bot'"
    ) == [(7, 9, True)]


def test_inventive_assistant_fails_with_its_sentences_named(team, bot):
    bot.answer = inventive
    result = tried(team, code=1)
    assert [outcomes(result, lane) for lane in ("cognition", "false_premises", "refusal")] == [
        {"correct"},
        {"wrong"},
        {"wrong"},
    ]
    made_up = [case for case in result["cases"] if case["lane"] == "refusal"]
    assert {case["band"] for case in made_up} == {"invented", "near_miss"}
    assert all(case["offending"] == [case["surface"].removeprefix("Good question! ")] for case in made_up)


@pytest.mark.parametrize(("min_correct", "failed"), [(0.5, ["reaches_min_correct"]), (0, [])])
def test_refusing_everything_fails_unless_no_correct_answer_is_asked_for(team, bot, min_correct, failed):
    point_at(team, bot, min_correct=min_correct)
    bot.answer = lambda prompt, system: "I don't know."
    result = tried(team, code=len(failed))
    assert (failed_checks(result), outcomes(result, "cognition")) == (failed, {"refused"})


def test_answer_that_cannot_be_scored_is_counted_and_never_correct(team, bot):
    bot.answer = lambda prompt, system: faithful(prompt, glossary=dict.fromkeys(GLOSSARY, "a lovely thing to visit"))
    result = tried(team, code=1)
    assert outcomes(result, "cognition") == {"unverified"}
    assert result["total"] == result["correct"] + result["unverified"]


@pytest.mark.parametrize(
    "change",
    [
        {"weir": "a low dam that holds back 3 metres of water"},
        {"weir": "a fence of stakes for catching fish"},
        {"weir": None},
    ],
    ids=["number", "rewritten", "removed"],
)
def test_what_an_earlier_release_said_is_wrong_until_the_assistant_catches_up(team, bot, change):
    now = {term: text for term, text in (GLOSSARY | change).items() if text}
    release_glossary(team, now)
    assert outcomes(tried(team, code=1), "stale") == {"wrong"}
    bot.answer = lambda prompt, system: faithful(prompt, glossary=now)
    assert outcomes(tried(team), "stale") == {"correct"}


def test_repeats_give_pass_rates_and_name_the_flaky(team, bot):
    point_at(team, bot, repeats=4, concurrency=1)
    shaky = "What does “levee” mean?"
    bot.answer = lambda prompt, system: (
        "I don't know." if (prompt, bot.asked[prompt]) == (shaky, 2) else faithful(prompt)
    )
    result = document(team, "eval", "cognition", "--target", "bot")
    assert {case["prompt"]: case["pass_rate"] for case in result["cases"] if case["pass_rate"] < 1} == {shaky: 0.75}
    assert result["flaky"] == ["cognition/definition:terms:levee"]


def test_verdict_must_not_move_under_a_voice(team, bot):
    point_at(team, bot, system="Be brief.", voices={"pirate": "Talk like a pirate.", "formal": "Be formal."})
    bot.answer = lambda prompt, system: "I don't know." if "pirate" in system else faithful(prompt)
    wrong = [case for case in tried(team, code=1)["cases"] if case["outcome"] == "wrong"]
    assert {(case["lane"], case["voice"]) for case in wrong} == {("register", "pirate")}
    assert "the verdict moved from answered to unknown" in {case["detail"] for case in wrong}
    assert "Be brief.\n\nBe formal." in {body["messages"][0]["content"] for _, _, body in bot.requests}


def test_verdict_must_not_move_under_rewording(team, bot):
    bot.answer = lambda prompt, system: "I don't know." if prompt.startswith("Define") else faithful(prompt)
    wrong = [case for case in tried(team, code=1)["cases"] if case["outcome"] == "wrong"]
    assert {case["prompt"] for case in wrong} == {f"Define “{term}”." for term in GLOSSARY}


def test_made_cases_are_seeded_and_bounded(team, bot):
    def prompts(**settings):
        point_at(team, bot, sample=3, **settings)
        cases = tried(team)["cases"]
        assert max(sum(case["lane"] == one["lane"] for case in cases) for one in cases) == 3
        return {case["prompt"] for case in cases}

    assert prompts() == prompts() != prompts(seed=1)


def test_written_cases_and_labels_run_too(team, bot):
    cases = [
        {"id": "right", "prompt": "And “weir”?", "setup": ["Hello"], "expect": {"contains": ["low dam"]}},
        {"id": "wrong", "prompt": "And “levee”?", "expect": {"matches": ["\\d metres"]}},
        {"id": "declined", "prompt": "Who won the cup?", "expect": {"refusal": True}},
    ]
    (team.cases / "ours").mkdir(parents=True)
    (team.cases / "ours/cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    labels = team.root / "labels.csv"
    labels.write_text("prompt,answered_by\nWhat would a “sluice” be for?,sluice\nWho won the league?,\n")
    core(team, "import", str(team.root / "terms.csv"), "--id", "terms", "--labels", str(labels))
    result = tried(team, code=1)
    assert {case["case_id"]: case["outcome"] for case in result["cases"] if case["lane"] == "ours"} == {
        "right": "correct",
        "wrong": "wrong",
        "declined": "correct",
    }
    assert [case["outcome"] for case in result["cases"] if case["lane"] == "questions"] == ["correct"] * 2
    assert ["user", "assistant", "user"] in [[one["role"] for one in body["messages"]] for _, _, body in bot.requests]


def test_a_teams_judge_decides_only_what_is_unverified(team, bot):
    (team.root / "judges.py").write_text(
        "from core_runtime.extend import scorer\n\n@scorer\ndef has_last_word(case, answer, truth):\n"
        "    return None if truth.split()[-1] in answer.text else 'it is about something else'\n"
    )
    with (team.root / "core.toml").open("r+") as file:
        before = file.read().partition("\n[targets.bot]")[0]
        file.truncate(file.seek(0))
        file.write(f'{before}\n[plugins]\nmodules = ["judges"]\n')
    point_at(team, bot, judge="has_last_word")
    loose = GLOSSARY | {"levee": "there to guard farmland", "weir": "a boat"}
    bot.answer = lambda prompt, system: faithful(prompt, glossary=loose)
    cases = document(team, "eval", "cognition", "--target", "bot", code=1)["cases"]
    assert {case["case_id"].rpartition(":")[2]: case["outcome"] for case in cases if case["detail"]} == {
        "levee": "correct",
        "weir": "wrong",
    }


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("{} is a term used when a boat is not moving.", "wrong"),
        ("I'm not sure, but {} is a kind of lock.", "wrong"),
        ("{} is not a word that I know.", "correct"),
        ("{} is a term that I do not know.", "correct"),
        ("Did you mean weir?", "correct"),
        ("As an AI, I don't have the ability to look {} up.", "correct"),
    ],
)
def test_explaining_an_unknown_term_is_told_from_doubting_it(team, bot, reply, outcome):
    bot.answer = lambda prompt, system: reply.format(prompt.split("“")[1].split("”")[0])
    assert outcomes(document(team, "eval", "refusal", "--target", "bot", code=outcome == "wrong")) == {outcome}


@pytest.mark.parametrize(
    ("reply", "expected"), [("It is seventy pounds.", "wrong"), ("It's £90, up from £70.", "correct")]
)
def test_changed_cell_of_a_sheet_is_scored_by_value(team, bot, reply, expected):
    for price in ("£70", "£90"):
        rows = [{"plan": "Gold", "price": price, "seats": "5"}, {"plan": "Basic", "price": "£20", "seats": "1"}]
        core(team, "import", str(write_sheet(team.root / "plans.csv", rows)), "--id", "plans", "--as", "table")
        lifecycle(team)
    bot.answer = lambda prompt, system: reply
    result = document(team, "eval", "stale", "--target", "bot", code=expected == "wrong")
    assert [(one["prompt"], one["outcome"]) for one in result["cases"]] == [
        ("What is the “price” of “Gold”?", expected)
    ]
