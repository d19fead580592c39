"""Claims against sources and against packs. The cases are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.evaluation.derived_cases import entry_cases, fact_question, spread
from tests.builders import RIVERS, entry, knowledge, passage, runtime, starter, starter_packs
from tests.help_desk import PASSAGES, help_desk

POLICY = """\
Employees earn 26 days of annual leave each year. Contractors do not earn annual leave.
You may carry 5 days over if your manager agrees. You must report a lost badge within 24 hours.
Nurses refer patients to doctors. Managers approve domestic travel and directors approve foreign travel.
Full-time staff get a laptop. Refunds are given for unopened items. The Plus plan includes calls.
The vault is kept at -18 degrees. It is locked at night. Can I sell my leave?

You must not:
- share your password
"""


def checked(text, source=POLICY):
    return runtime(RIVERS).check(text, [source]).claims


@pytest.mark.parametrize(
    ("text", "basis"),
    [
        ("Contractors do not earn annual leave.", "quotation"),
        ("- **contractors do not earn annual leave**", "quotation"),
        ("Sure! Contractors do not earn annual leave [1]. I hope this helps.", "quotation"),
        ("According to the handbook, contractors don't earn annual leave.", "paraphrase"),
        ("If your manager agrees, you can carry five days over.", "paraphrase"),
        ("You have to report a lost badge within 24 hours.", "paraphrase"),
        ("Foreign travel is approved by directors.", "paraphrase"),
        ("The vault is locked at night.", "paraphrase"),
    ],
)
def test_quotation_and_close_paraphrase_are_supported(text, basis):
    [claim] = checked(text)
    assert (claim.verdict, claim.basis, claim.text) == ("supported", basis, text)
    assert claim.evidence[0].text in POLICY


@pytest.mark.parametrize(
    ("text", "said", "sourced"),
    [
        ("Employees earn 30 days of annual leave each year.", ["30"], ["26"]),
        ("Employees earn 26 weeks of annual leave each year.", ["weeks"], ["days"]),
        ("The vault is kept at 18 degrees.", ["18"], ["-18"]),
        ("Contractors earn annual leave.", [], ["not"]),
        ("Full-time staff never get a laptop.", ["never"], []),
        ("You may report a lost badge within 24 hours.", ["may"], ["must"]),
        ("Doctors refer patients to nurses.", ["Doctors", "nurses"], ["Nurses", "doctors"]),
    ],
)
def test_what_the_source_says_otherwise_is_contradicted_with_the_words_marked(text, said, sourced):
    text = f"Hello!  {text}"
    [claim] = checked(text)
    [source] = claim.evidence
    assert claim.verdict == "contradicted"
    assert [text[slice(*span)] for span in claim.marked] == said
    assert [source.text[slice(*span)] for span in source.marked] == sourced


@pytest.mark.parametrize(
    "text",
    [
        "You may carry 5 days over.",
        "You may carry 5 days over unless your manager agrees.",
        "You should report a lost badge within 24 hours.",
        "You must report a lost badge.",
        "Staff get a laptop.",
        "Refunds are given.",
        "Managers approve travel.",
        "Managers approve foreign travel.",
        "Nurses are referred by patients to doctors.",
        "Visitors earn 26 days of annual leave each year.",
        "Employees earn 26 days of unpaid annual leave each year.",
        "Employees earn 26 days of annual leave each year and a bonus.",
        "The plan includes calls.",
        "Your manager agrees if you may carry 5 days over.",
        "Share your password.",
        "I can sell my leave.",
    ],
)
def test_changed_meaning_is_never_supported(text):
    assert {claim.verdict for claim in checked(text)} != {"supported"}


@pytest.mark.parametrize(
    "text", ["Employees do not earn 30 days of annual leave each year.", "The vault is kept cold."]
)
def test_what_may_be_true_is_not_contradicted(text):
    assert [claim.verdict for claim in checked(text)] == ["unverified"]


def test_item_is_supported_under_its_lead_in():
    assert [claim.verdict for claim in checked("You must not:\n1. Share your password")] == ["supported"] * 2


def test_pronoun_does_not_carry_a_sentence_to_another_subject():
    sources = ["The safe is red.", "The gate is blue. It is locked at night."]
    verdicts = [
        runtime(RIVERS).check(f"{first} It is locked at night.", sources).claims[1].verdict
        for first in ("The gate is blue.", "The safe is red.")
    ]
    assert verdicts == ["supported", "unverified"]


def test_one_unreadable_sentence_hides_no_other():
    claims = runtime(RIVERS).check("A weir is a barrier. Zx (( 9 qq!\nA weir is a boat. A boat holds rain.").claims
    assert [(one.verdict, one.basis) for one in claims] == [
        ("supported", "proof"),
        ("unverified", None),
        ("contradicted", "proof"),
        ("unverified", None),
    ]
    assert [one.id for one in claims[0].evidence] == ["terms:weir.is_a.dam", "terms:dam.is_a.barrier"]


@pytest.mark.parametrize(
    "text",
    ["A dam is a weir.", "A boat is a low dam built across a river.", "Rain causes boats. pack-grounded (terms)."],
)
def test_packs_support_nothing_that_they_do_not_say(text):
    assert runtime(RIVERS).check(text).count("supported") == 0


def test_passage_and_cell_are_found_in_the_packs():
    cells = entry("Ark", attributes=[{"name": "length", "value": "140 metres"}])
    claims = runtime(knowledge(*PASSAGES, cells)).check("Leave can be sold. The length of Ark is 14 metres.").claims
    assert [(one.verdict, one.evidence[0].id) for one in claims] == [
        ("contradicted", "terms:leave"),
        ("contradicted", "terms:Ark"),
    ]


@pytest.mark.parametrize("axis", [one for one in starter_packs() if one.family.config_key], ids=lambda pack: pack.id)
def test_own_answers_are_supported(axis):
    conversation = starter(**{axis.family.config_key: axis.id})
    known = conversation._mount.knowledge
    prompts = ["What is light?", "What is free will?", "Compare knowledge and belief.", "What causes forgetting?"]
    prompts += [case.prompt for sense in spread(known.senses, 15) for case in entry_cases(sense, None)]
    for fact in spread(known.facts, 15):
        prompts += [fact_question(fact), f"Why {fact_question(fact)}", f"Tell me about {fact.subject.lemma}"]
    answers = [one.surface for one in map(conversation.chat, prompts) if one.evidence]
    assert len(answers) > 40
    assert [one.text for text in answers for one in conversation.check(text).claims if one.verdict != "supported"] == []


def test_own_passages_and_matches_are_supported():
    parts = [passage("Pay", f"Rule {at}: pay is monthly.", id=f"p{at}", part=at, parts=2) for at in (1, 2)]
    for pack, prompt in (
        (knowledge(*parts), "Pay"),
        (knowledge(*parts), "Pay, part 2"),
        (help_desk().pack, "stolen card"),
    ):
        response = runtime(pack).chat(prompt)
        assert response.evidence and {one.verdict for one in runtime(pack).check(response.surface).claims} == {
            "supported"
        }


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*POLICY.split(), *"\n.,;:()[]-*“ ", "\r\n", "é", "😀", "Yes."]) | st.text(max_size=4)))
def test_claims_cover_any_text(pieces):
    text = " ".join(pieces)
    for claims in (checked(text), runtime(RIVERS).check(text).claims):
        assert all(claim.text == text[slice(*claim.span)] for claim in claims)
        assert "".join("".join(claim.text.split()) for claim in claims) == "".join(text.split())


def test_bad_input_is_named():
    with pytest.raises(InputError, match="over the limit"):
        checked("a" * (limits.CHECKED_CHARACTERS + 1))
    with pytest.raises(InputError, match="Put a single text in a list"):
        runtime(RIVERS).check("A claim.", "A source.")
