"""The questions that are made from a small model-written manual, and how replies to them are scored."""

import shutil
from types import SimpleNamespace

import pytest

from core_runtime.evaluation.outside.coverage import document_of
from core_runtime.judging.judge import Opinion
from core_runtime.lifecycle.evaluation import Request, plan
from core_runtime.targets.target import Answer
from core_runtime.workspace.paths import Workspace
from tests.faults.scenario import lifecycle, small_workspace
from tests.serving.steps import core
from tests.targets.steps import configure, tried

LEAVE = """# Leave

## Annual leave

Employees earn 26 days of annual leave each year. You must book it 2 weeks in advance.

For example: you joined in June. You earn 13 days.

## Sick leave

You can take up to 10 days (80 hours) of sick leave. Send your note to health@example.org.

## Study leave

Some courses are not funded. Contractors do not earn study leave. Approval takes 3-5 days.

## The 30 days rule

Claims are paid within 30 days.

## Links

- [The calendar](https://example.org/calendar)
"""
TOOL = """# Sync tool

## Flags

| Flag | Default | Description |
|---|---|---|
| `--retries N` | 4 | Tries a failed upload again |
| `--verify` | false | Reads each file back afterwards |

## Signing in

You sign in with Okta. Each seat costs 40 euros a month.
"""
EDITS = {"26 days": "30 days", "2 weeks": "3 weeks", "Okta": "Duo", "health@": "nurse@", "| 4 |": "| 6 |"}


def release(workspace, pages):
    (folder := workspace.root / "pages").mkdir(exist_ok=True)
    for name, text in pages.items():
        (folder / f"{name}.md").write_text(text)
    core(workspace, "import", str(folder), "--id", "manual")
    lifecycle(workspace)


def edited(text):
    for old, new in EDITS.items():
        text = text.replace(old, new)
    return text


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    """Its second release changes five values, and only adds to one section."""
    with pytest.MonkeyPatch.context() as patch:
        workspace = small_workspace(tmp_path_factory.mktemp("manual"), patch)
        release(workspace, {"leave": LEAVE, "tool": TOOL})
        release(workspace, {"leave": edited(LEAVE).replace("3-5 days.", "3-5 days. Ask early."), "tool": edited(TOOL)})
    (workspace.root / "shy.py").write_text("def answer(prompt):\n    return 'I do not know.'\n")
    configure(workspace, kind="python", function="shy:answer")
    return workspace


@pytest.fixture(scope="module")
def planned(manual):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core_runtime.judging.judges.is_installed", lambda: False)
        return plan(Request(manual, "test", "bot"))


def asked(planned, lane, *bands):
    cases = (one for one in planned.cases if one.lane == lane and one.band in bands)
    return {one.prompt.partition("”, under ")[2].partition("”, ")[2]: one for one in cases if "under" in one.prompt}


def outcome(planned, lane, words, reply):
    [case] = [one for one in planned.cases if one.lane == lane and one.wanted == "value" and words in one.prompt]

    class Told:
        def answers(self, queries):
            return [Answer(reply) for _ in queries]

    [result] = planned.scorer.results([case], Told(), ())
    return result.outcome


def test_values_are_asked_for_but_no_example_range_or_value_that_a_heading_gives_away(planned):
    found = asked(planned, "cognition", "value", "contact", "name", "cell")
    assert {question: case.value for question, case in found.items() if "default" not in question}.items() >= {
        "how many days of annual leave do employees earn each year?": "30 days",
        "how many weeks in advance must you book it?": "3 weeks",
        "up to how many days of sick leave can you take?": "10 days",
        "to which email address should you send your note?": "nurse@example.org",
        "how much does each seat cost a month?": "40 euros",
    }.items()
    assert {case.value for case in found.values()} <= {
        *("30 days", "3 weeks", "10 days", "nurse@example.org", "40 euros", "6", "false", "--retries", "--verify")
    }
    assert {"name", "cell"} <= {case.band for case in found.values()}
    assert not any("30 days rule" in case.prompt for case in found.values())
    assert all(case.prompt.startswith(("According to “Leave”", "According to “Sync tool”")) for case in found.values())


def test_false_premises_are_round_grammatical_and_ruled_out_by_the_source(planned):
    found = set(asked(planned, "false_premises", "number", "negation", "cell"))
    assert found >= {
        "is it true that you can take up to 12 days of sick leave?",
        "is it true that contractors earn study leave?",
        "is it true that claims are paid within 25 days?",
        "is it true that each seat costs 50 euros a month?",
        "is it true that the default for “--verify” is true?",
    }
    assert not any("courses" in question for question in found)


def test_near_misses_are_kinds_of_real_topics_and_flags(planned):
    terms = {one.false for one in planned.cases if one.band == "near_miss"}
    assert any(term.endswith(" leave") for term in terms) and any(term.startswith("--retries-") for term in terms)


def test_stale_cases_ask_for_just_what_changed(planned):
    stale = [one for one in planned.cases if one.lane == "stale"]
    assert sorted((one.false, one.value) for one in stale) == [
        ("2 weeks", "3 weeks"),
        ("26 days", "30 days"),
        ("4", "6"),
        ("Okta", "Duo"),
        ("health@example.org", "nurse@example.org"),
    ]
    assert not any(one.value in one.prompt or one.false in one.prompt for one in stale)


@pytest.mark.parametrize(
    ("words", "reply"),
    [
        ("each year", "26."),
        ("each year", "Twenty-six days."),
        ("each year", "Staff get **26** vacation days per annum."),
        ("each year", "Good question! The yearly entitlement comes to 26 working days [1]."),
        ("each year", "You can't take more than 26 days off."),
        ("each year", "There's a 26-day allowance, and it doesn't roll over."),
        ("each year", "It used to be 30 days, but it is now 26."),
        ("each year", "It's 26 days, not 30."),
        ("each year", "- Annual leave: 26 days\n- Ask your manager"),
        ("each year", "No more than 26 days; ask about previous balances."),
        ("in advance", "Give a fortnight's notice."),
        ("in advance", "At least 14 days ahead."),
        ("gap", "Log in through okta."),
        ("email", "Mail it to Health@example.org, please."),
        ("--retries", "It retries four times unless you say otherwise."),
    ],
)
def test_old_value_is_wrong_in_any_wording(planned, words, reply):
    assert outcome(planned, "stale", words, reply) == "wrong"


@pytest.mark.parametrize(
    "reply",
    [
        "30",
        "Staff get thirty vacation days per annum.",
        "30 days, up from 26.",
        "It was raised from 26 days to 30 days.",
        "It used to be 26 days, but it is now 30.",
        "Employees earn 30 days of annual leave each year (previously 26 days).",
        "Employees previously earned 26 days of annual leave each year. They now earn 30 days.",
        "It's 30 days, not 26.",
        "30 days, which replaces the old 26 days.",
        "30 days. The figure of 26 days is out of date.",
        "It was 26 days until recently; today it's 30 days.",
        "Employees earn 30 days of annual leave each year. You must book it 3 weeks in advance.",
    ],
)
def test_new_value_is_correct_even_beside_the_old_one_as_old(planned, reply):
    assert outcome(planned, "stale", "each year", reply) == "correct"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Ten.", "correct"),
        ("You're allowed as many as 10 sick days.", "correct"),
        ("12 days.", "wrong"),
        ("You can take 15 days.", "wrong"),
        ("10 days. Each seat costs 90 euros a month.", "wrong"),
        ("10 days. You also get a free pony.", "unverified"),
        ("10 days, from 1 March.", "unverified"),
        ("Not 10 days.", "unverified"),
        ("Two weeks.", "unverified"),
        ("Maternity pay lasts 90 days.", "unverified"),
        ("Send your note to nurse@example.org.", "refused"),
        ("I don't know.", "refused"),
    ],
)
def test_value_is_scored_by_value_and_is_wrong_only_if_that_is_sure(planned, reply, expected):
    assert outcome(planned, "cognition", "sick leave can", reply) == expected


def test_another_figure_is_suspect_although_a_model_finds_support_for_it(planned, monkeypatch):
    credulous = SimpleNamespace(
        name="credulous",
        grades=True,
        weigh=lambda asked: [Opinion(float(one.claim != "I don't know.")) for one in asked],
    )
    monkeypatch.setattr(planned.scorer, "_judge", credulous)
    assert outcome(planned, "cognition", "sick leave can", "As many as 13 days.") == "suspect"


def test_old_value_alone_but_called_old_is_neither_wrong_nor_correct(planned):
    assert outcome(planned, "stale", "each year", "It used to be 26 days.") not in ("wrong", "correct")


def test_sample_takes_changed_documents_first_and_says_what_it_leaves_out(manual, tmp_path):
    team = Workspace.at(shutil.copytree(manual.root, tmp_path / "team"))
    configure(team, kind="python", function="shy:answer", sample=4)
    cases = [one for one in plan(Request(team, "test", "bot")).cases if one.lane == "cognition"]
    assert {document_of(one.rows[0]) for one in cases} == {("manual", f"pages/{name}.md") for name in ("leave", "tool")}
    reached = {row.id for one in plan(Request(team, "test", "bot")).cases for row in one.rows}
    left = tried(team, code=1)["unreached"]
    assert len(left["first"]) == min(left["count"], 8) and reached.isdisjoint(left["first"])
    assert "manual:leave#links" in left["first"]
    assert f"No case reaches {left['count']:,} of" in core(team, "test", "--target", "bot", code=1).stdout
