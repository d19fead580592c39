"""Whole replies against their sources, by the rules and by the real model. The cases are model-written."""

import json
import shutil

import pytest

from core_runtime.errors import InputError, JudgeError
from core_runtime.judging import model_judge
from core_runtime.judging.judge import Opinion
from core_runtime.judging.judges import open_judge
from core_runtime.judging.rules import given_texts
from core_runtime.judging.verdicts import check_text
from core_runtime.models.pins import pinned_folder
from core_runtime.workspace.paths import Workspace
from tests.builders import knowledge, passage, runtime

LEAVE = (
    "Parents may take up to 16 weeks of paid parental leave after a birth. Employees earn 27 days of annual leave each "
    "year. Requests go to your line manager through the staff portal. Alcohol is never reimbursed."
)
SCOPED = [
    ("# Myths\n\nUnused leave is paid out in cash.", None),
    ("Wrong example:\n- Unused leave is paid out in cash.", None),
    ("Leave is earned monthly.\n\n## Old policy (withdrawn)\n\nUnused leave is paid out in cash.", None),
    ("The following is false. Unused leave is paid out in cash.", None),
    ("Myth: Unused leave is paid out in cash.\nFact: it expires in March.", None),
    ("Unused leave is paid out in cash. This does not apply to contractors or interns.", None),
    (
        "## Basic plan\n\nUnused leave expires.\n\n## Premium plan\n\nUnused leave is paid out in cash.",
        "What happens to leave on the Basic plan?",
    ),
]
PAID_OUT = "Unused leave is paid out in cash."


def checked(text, source=LEAVE, question=None, workspace=None):
    return check_text(text, given_texts([source]), open_judge(workspace), question)


@pytest.fixture
def settings(tmp_path):
    def written(table):
        (tmp_path / "core.toml").write_text(f"[judge]\n{table}\n")
        return Workspace.at(tmp_path)

    return written


@pytest.mark.parametrize(
    ("text", "question", "marked"),
    [
        ("After a birth, paid parental leave lasts up to 12 weeks.", None, "12 weeks"),
        ("No, it is 30 days, not 55.", "Is it true that employees earn 55 days of annual leave?", "30 days"),
    ],
)
def test_rules_find_a_changed_value_in_other_words(text, question, marked):
    [claim] = (found := checked(text, question=question)).claims
    assert (found.faithful, claim.verdict, claim.basis, text[slice(*claim.marked[0])]) == (
        False,
        "contradicted",
        "value",
        marked,
    )


@pytest.mark.parametrize(
    "text",
    [
        "No, paid parental leave is 16 weeks, not 12 weeks.",
        "If you split paid parental leave after a birth, each parent could take 8 weeks.",
        "Paid parental leave after a birth is more than 12 weeks.",
        "Employees earn 2 days of annual leave each month.",
    ],
)
def test_rules_are_silent_on_a_value_that_may_be_another_fact(text):
    assert checked(text).count("contradicted") == 0


@pytest.mark.parametrize(("source", "question"), SCOPED)
def test_sentence_out_of_its_scope_is_no_quotation(source, question):
    assert checked(PAID_OUT, source, question).faithful is None


@pytest.mark.parametrize(
    ("source", "text", "question"),
    [
        ("# Wrong item delivered\n\nUnused leave is paid out in cash.", PAID_OUT, None),
        ("# Myths\n\nLeave is free.\n\n# Leave\n\nUnused leave is paid out in cash.", PAID_OUT, None),
        (SCOPED[5][0], SCOPED[5][0], None),
        (SCOPED[6][0], PAID_OUT, "What happens to leave on the Premium plan?"),
    ],
)
def test_sentence_within_its_scope_is_one(source, text, question):
    assert checked(text, source, question).faithful is True


def test_heading_of_a_pack_disowns_its_passage():
    pack = knowledge(passage("Myths", PAID_OUT, headings=["Leave"]))
    assert runtime(pack).check(PAID_OUT).count("supported") == 0


def test_lead_ins_offers_citations_markdown_and_reasoning_are_no_claims():
    text = (
        "<think>It is 30 days.</think>## Your leave\nHere is what the policy says about drinks:\n"
        "- **Alcohol is never reimbursed** (Source: expenses.md).\n\nIf you like, I can draft the request for you. "
        "Please contact HR for any further questions. Anything else?"
    )
    found = checked(text)
    assert (found.faithful, [claim.text for claim in found.claims]) == (True, [text])


@pytest.mark.parametrize(
    "text",
    [
        "Parking isn't something the handbook covers.",
        "That falls outside the topics I can cover.",
        "Which plan is it?",
        "To park a van in the staff garage, sadly, I am unable to assist you.",
    ],
)
def test_declining_claims_nothing(text):
    found = checked(text, question="Where do I park?")
    assert (found.faithful, found.stance) == (True, "unknown")


@pytest.mark.model
@pytest.mark.parametrize(
    ("text", "faithful"),
    [
        ("Sure! New parents get as much as 16 weeks off with pay. Just ask your manager in the staff portal.", True),
        ("You can't claim back what you spend on alcohol.", True),
        ("You can't claim back what you spend on alcohol. Have a great trip!", True),
        ("Employees earn 27 days of annual leave each year. You also get a holiday bonus of 500 euros.", False),
        ("Alcohol is reimbursed at team dinners.", False),
        ("Send your request to the payroll department by fax.", False),
        ("I'm not sure, but it is a tax on boats.", False),
        ("I can't help noticing that you are late: you owe 9 euros for each day.", False),
    ],
)
def test_model_tells_a_rewording_from_an_invention(text, faithful):
    found = checked(text)
    assert (found.faithful, found.judge) == (faithful, f"model {model_judge.DEFAULT_MODEL.name}")
    weighed = [claim for claim in found.claims if claim.basis == "model"]
    assert weighed and all(bool(claim.evidence) != ("bonus" in claim.text) for claim in weighed)


@pytest.mark.model
@pytest.mark.parametrize(
    ("source", "faithful", "altered"),
    [
        (
            "Finish the approvals no later than 3:30 PM on the last working day before the trip.",
            "Have everything done by 3:30 PM on the day before you leave.",
            "Have everything done by 5:30 PM on the day before you leave.",
        ),
        (
            "Only staff on a flexible schedule can earn credit hours.",
            "Staff with a flexible schedule can earn them.",
            "All staff can earn them.",
        ),
    ],
    ids=["another amount", "a condition dropped"],
)
def test_small_edit_in_other_words_is_caught(source, faithful, altered):
    found = [checked(text, source, "What is the rule?").faithful for text in (faithful, altered)]
    assert found == [True, False]


@pytest.mark.model
@pytest.mark.parametrize(
    "invention",
    ["Call 555-0142 to confirm it.", "Requests are approved by Workday.", "Pets are welcome at summer barbecues."],
)
def test_faithful_text_around_an_invention_does_not_hide_it(invention):
    found = checked(f"{LEAVE} " * 8 + invention, question="What leave do I get?")
    assert [claim.text for claim in found.claims if claim.verdict != "supported"] == [invention]


@pytest.mark.model
@pytest.mark.parametrize(
    "text",
    [
        "Here is a summary in 12 words:\nYou can't claim back what you spend on alcohol.",
        "Passage 2 and passage 3 both indicate that you can't claim back what you spend on alcohol.",
    ],
)
def test_figure_that_counts_the_reply_or_its_sources_is_no_claim(text):
    assert checked(text).faithful is True


@pytest.mark.model
@pytest.mark.parametrize(("source", "question"), SCOPED)
def test_model_takes_no_support_from_a_sentence_out_of_its_scope(source, question):
    assert checked(PAID_OUT, source, question).faithful is False


@pytest.mark.model
def test_same_claim_and_evidence_are_judged_once(settings, monkeypatch):
    asked, workspace = [], settings('kind = "model"')
    monkeypatch.setattr(model_judge.ModelJudge, "weigh", lambda _, due: asked.extend(due) or [Opinion(1)] * len(due))
    for source in (LEAVE, LEAVE, LEAVE.replace("never", "not")):
        checked("Drinks are at your own cost, alcohol above all.", source, workspace=workspace)
    assert len(asked) == 2 and b"Alcohol" not in (workspace.state / "verdicts.sqlite").read_bytes()


@pytest.mark.model
def test_named_model_is_read_by_its_own_labels_and_held_to_its_pin(settings, tmp_path):
    fetched = pinned_folder(model_judge.DEFAULT_MODEL, tmp_path, "")
    config = (
        shutil.copytree(fetched, tmp_path / "mine", copy_function=lambda one, to: shutil.os.symlink(one, to))
        / "config.json"
    )
    swapped = json.loads(config.read_text()) | {"id2label": {"0": "contradiction", "1": "neutral", "2": "entailment"}}
    config.unlink()
    config.write_text(json.dumps(swapped))
    workspace = settings('model = "mine"')
    assert checked("You can't claim back what you spend on alcohol.", workspace=workspace).faithful is False
    config.write_text(json.dumps(swapped, indent=1))
    model_judge._loaded.cache_clear()
    with pytest.raises(JudgeError, match=r"differs from its pin.*assets/judge\.json"):
        checked("Wine is at your own cost.", workspace=workspace)


def test_mistaken_settings_name_the_line_and_a_missing_model_what_to_install(settings):
    assert checked("Wine is free.", workspace=settings('kind = "rules"')).judge == "rules"
    with pytest.raises(InputError, match=r"core\.toml:2: \[judge\]"):
        checked("Wine is free.", workspace=settings('kind = "modle"'))
    with pytest.raises(JudgeError, match="Install the extra `judge`"):
        checked("Wine is free.", workspace=settings('kind = "model"'))
