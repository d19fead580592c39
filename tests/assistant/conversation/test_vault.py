"""What a conversation keeps, and how it bears on later answers."""

import pytest

from core_runtime import limits
from tests.builders import RIVERS, entry, fact, knowledge, runtime, said

CRANES = knowledge(
    entry("crane", "a tall wading bird", id="crane_bird"),
    entry("crane", "a machine that lifts loads", id="crane_machine"),
    *(entry(term, "a kind of thing", noun_class="count") for term in ("bird", "machine", "derrick")),
    fact("crane_bird", "is_a", "bird"),
    fact("crane_machine", "is_a", "machine"),
    fact("derrick", "is_a", "crane_machine"),
)


def told(*statements, pack=RIVERS, **config):
    conversation = runtime(pack, **config)
    for statement in statements:
        assert conversation.chat(statement).refusal is None
    return conversation


def test_told_facts_stay_in_their_own_conversation():
    first = told("Rex is a dog.")
    second = first.new_conversation()
    assert second.chat("Is Rex a dog?").refusal_reason == "unknown_term"
    assert second.chat("Rex is not a dog.").refusal is None
    assert [one.chat("Is Rex a dog?").verdict for one in (first, second)] == ["entailed", "refuted"]


def test_recall_quotes_exactly_what_was_told_about_the_name():
    response = told("Rex isn't a cat.", "Rexa is a dog.", "Ann likes Rex.").chat("What is Rex?")
    assert (response.surface, response.grounding_source) == (
        "You told me: “Rex isn't a cat.” “Ann likes Rex.”",
        "vault",
    )


@pytest.mark.parametrize("prompt", ["Is Lumo a barrier?", "Is Lumo rich?", "What is Lumo?", "Is a weir a dam?"])
def test_trace_hash_ignores_unrelated_turns(prompt):
    alone, busy = told("Lumo is a weir."), told("Ann likes Bob.", "What is rain?", "Lumo is a weir.", "All cats purr.")
    assert alone.chat(prompt).trace_hash == busy.chat(prompt).trace_hash


def test_chain_from_a_told_fact_is_vault_grounded_and_cites_the_pack_rows():
    response = told("Lumo is a weir.").chat("Is Lumo a boat?")
    assert (response.verdict, response.grounding_source) == ("refuted", "vault")
    assert response.evidence[0].text == "Lumo is a weir"
    assert [row.id for row in response.evidence[1:]] == [
        "terms:weir.is_a.dam",
        "terms:dam.is_a.barrier",
        "terms:barrier.disjoint_with.boat",
    ]


def test_claim_that_was_never_told_is_unknown():
    assert told("Rex is a dog.").chat("Is Rex a cat?").verdict == "unknown"


def test_negative_question_gets_a_full_sentence_answer():
    response = told("Rex is a dog.").chat("Is Rex not a dog?")
    assert (response.verdict, response.surface) == (
        "refuted",
        "Rex is a dog, going by what you told me.",
    )


def test_statement_that_contradicts_a_pack_is_refused():
    conversation = told()
    assert conversation.chat("A weir is not a barrier.").refusal_reason == "inconsistent_premises"
    response = conversation.chat("Is a weir a barrier?")
    assert (response.verdict, response.grounding_source) == ("entailed", "pack")


def test_declined_statement_is_discarded_whole():
    conversation = told("Rex is a dog.")
    assert conversation.chat("Rex is rich. Rex is not a dog.").refusal_reason == "inconsistent_premises"
    assert conversation.chat("Is Rex rich?").verdict == "unknown"


@pytest.mark.parametrize(
    ("statement", "prompt", "verdict"),
    [
        ("Ann is rich.", "Is a derrick a bird?", "unknown"),
        ("Zed is a derrick.", "Is Zed a machine?", "entailed"),
        ("Zed is a derrick.", "Is Zed a bird?", "unknown"),
        ("Zed is a crane.", "Is Zed a bird?", "unknown"),
        ("Every crane is a wader.", "Is a derrick a wader?", "unknown"),
    ],
)
def test_chain_keeps_to_one_sense_of_a_word(statement, prompt, verdict):
    assert told(statement, pack=CRANES).chat(prompt).verdict == verdict


def test_hedge_goes_before_a_told_fact():
    pack = knowledge(
        entry("weir", "a low dam"), entry("dam", "a barrier"), fact("weir", "is_a", "dam", confidence=0.62)
    )
    assert said(told("Lumo is a weir.", pack=pack), "Is Lumo a dam?").startswith(
        "Perhaps Lumo is a dam, going by what you told me"
    )


@pytest.mark.parametrize("register", ["default_neutral_v1", "terse_v1"])
@pytest.mark.parametrize(
    ("statement", "prompt", "surface"),
    [
        ("The hen is red.", "Is the hen red?", "Yes. The hen is red"),
        ("No cat is a dog.", "Is some cat a dog?", "No. No cat is a dog"),
        ("Some cats are not pets.", "Are all cats pets?", "No. Not every cat is a pet"),
    ],
)
def test_told_fact_keeps_its_first_word_and_its_capital(statement, prompt, surface, register):
    assert (
        told(statement, register_pack_id=register).respond(prompt).startswith(f"{surface}, going by what you told me")
    )


def test_style_that_requires_a_warrant_refuses_a_told_fact():
    conversation = told("Rex is a dog.", rhetorical_style_id="en_academic_v1")
    assert conversation.chat("Is Rex a dog?").refusal_reason == "style_unsatisfied"


def test_full_vault_refuses_new_statements_and_keeps_old_ones(monkeypatch):
    monkeypatch.setattr(limits, "PREMISES", 2)
    conversation = told("Rex is a dog.", "Tom is a cat.")
    assert conversation.chat("Ann is rich.").refusal_reason == "too_large"
    assert conversation.chat("Is Rex a dog?").verdict == "entailed"
