"""How everyday prompts are taken, and how answers from logic are worded. Every label is model-labelled."""

import pytest

from tests.builders import RIVERS, entry, knowledge, runtime

TERMS = knowledge(
    entry("devops", "a way of running software"),
    entry("service mesh", "a layer that routes calls"),
    entry("pet insurance", "cover for the bills of a vet"),
)


def last(*prompts, pack=RIVERS):
    conversation = runtime(pack)
    return [conversation.chat(prompt) for prompt in prompts][-1]


@pytest.mark.parametrize(
    ("prompts", "opening"),
    [
        (["Isn't a weir a kind of dam?"], "A weir is a dam."),
        (["Isn't a weir a boat?"], "A weir is not a boat"),
        (["Is a weir not a boat?"], "That is so. A weir is not a boat"),
        (["Rex barks.", "Doesn't Rex bark?"], "Rex barks, going by"),
        (["All dogs bark. Rex is a dog. Doesn't Rex bark?"], "Given the premises, Rex barks."),
    ],
)
def test_negative_question_gets_no_opening_that_seems_to_deny_the_fact(prompts, opening):
    assert last(*prompts).surface.startswith(opening)


@pytest.mark.parametrize(
    "prompts",
    [
        ["No one is perfect. Tom is perfect. So pigs fly."],
        ["Everybody sleeps. Ann does not sleep. Rex is not a person. So Rex sleeps."],
        ["No one is perfect.", "Tom is perfect."],
        ["Tom is perfect.", "No one is perfect."],
    ],
)
def test_premises_that_clash_once_a_name_is_taken_for_a_person_are_inconsistent(prompts):
    response = last(*prompts)
    assert response.refusal_reason == "inconsistent_premises"
    assert " is a person" in response.surface


@pytest.mark.parametrize(
    "prompt",
    [
        "Everyone is mortal. Zeus is not mortal. So Zeus is not a person.",
        "No one is perfect. Tom is perfect. Tom is not a person. So Tom is perfect.",
        "No one is perfect. Tom is a perfect cat. Tom is perfect. So Tom is perfect.",
    ],
)
def test_name_is_not_taken_for_a_person_where_that_is_in_question(prompt):
    assert last(prompt).verdict == "entailed"


@pytest.mark.parametrize(
    ("prompts", "words"),
    [
        (["I am a manager.", "Managers get a car.", "Do I get a car?"], "Yes. You get a car,"),
        (["I am not rich.", "Am I rich?"], "No. You are not rich,"),
        (["Bob likes me.", "Does Bob like me?"], "Yes. Bob likes you,"),
        (["My dog is old.", "Is my dog old?"], "Yes. Your dog is old,"),
        (["Everyone who is rich is happy. I am rich. So I am happy."], "It is assumed that you are a person."),
    ],
)
def test_what_the_user_says_of_themselves_is_said_back_as_you(prompts, words):
    assert words in last(*prompts).surface


@pytest.mark.parametrize(
    ("statement", "retraction", "question"),
    [
        ("Rex is a dog.", "Rex is no longer a dog.", "Is Rex a dog?"),
        ("Rex is a dog.", "Rex isn't a dog any more.", "Is Rex a dog?"),
        ("Rex barks.", "Actually, Rex no longer barks.", "Does Rex bark?"),
        ("I am a manager.", "I am not a manager anymore.", "Am I a manager?"),
        ("Lumo is a weir.", "Lumo is no longer a dam.", "Is Lumo a weir?"),
        ("Dogs bark. Rex is a dog.", "Dogs no longer bark.", "Does Rex bark?"),
    ],
)
def test_no_longer_takes_a_statement_back_and_says_which(statement, retraction, question):
    assert f"That takes back: “{statement.partition('.')[0]}.”" in last(statement, retraction).surface
    assert last(statement, retraction, question).verdict == "refuted"


def test_fact_that_follows_from_several_statements_is_not_taken_back():
    prompts = ["Rex is a pug.", "All pugs are dogs.", "Rex is no longer a dog."]
    assert last(*prompts).refusal_reason == "inconsistent_premises"
    assert last(*prompts, "Is Rex a dog?").verdict == "entailed"


def test_declined_retraction_takes_nothing_back():
    assert last("Rex barks.", "Rex no longer barks. A weir is not a dam.", "Does Rex bark?").verdict == "entailed"


def test_fact_of_the_packs_cannot_be_taken_back():
    assert last("A weir is no longer a dam.").refusal_reason == "inconsistent_premises"


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("Ann is a mother. Every mother has a child. So Ann has a child.", ["there is a child", "Ann has that child"]),
        ("Some dogs bark. Some dogs are red. So some red dogs bark.", ["that dog barks", "the second dog is red"]),
        ("Something is red. All red things are big. So something is big.", ["a certain thing", "that thing is big"]),
    ],
)
def test_unnamed_individuals_are_spoken_of_in_plain_english(prompt, words):
    surface = last(prompt).surface
    assert [one for one in words if one in surface] == words
    assert "individual" not in surface


@pytest.mark.parametrize("phrase", ["a unicorn", "an heir", "a European", "an owl"])
def test_article_goes_by_sound(phrase):
    assert f"resemble {phrase}" in last(f"Tom resembles {phrase}. So there is {phrase}.").surface


@pytest.mark.parametrize("prompt", ["wat is devops", "Wat is devops?", "wht is devops", "wats devops", "wot's devops"])
def test_misspelt_question_word_is_read_as_meant(prompt):
    assert last(prompt, pack=TERMS).surface == last("What is devops?", pack=TERMS).surface


@pytest.mark.parametrize("prompt", ["Service mesh benefits", "pet insurance costs", "wen is payday"])
def test_search_words_are_not_kept_as_a_statement(prompt):
    assert last(prompt, pack=TERMS).refusal_reason in ("unknown_term", "no_evidence", "unreadable")


@pytest.mark.parametrize("prompt", ["Rex barks", "dogs bark", "Wen is a doctor", "Wat is a doctor.", "Ann likes tea"])
def test_plain_statement_is_kept_with_or_without_a_full_stop(prompt):
    assert last(prompt, pack=TERMS).surface.startswith("Noted")


def test_is_there_gets_the_entry_or_a_refusal_that_names_it():
    assert "cover for the bills of a vet" in last("Is there pet insurance?", pack=TERMS).surface
    assert last("Is there any dental cover?", pack=TERMS).surface.startswith("I have no entry for “dental cover”.")


def test_is_there_is_decided_from_what_was_told():
    assert last("Lumo is a weir.", "Is there a dam?").verdict == "entailed"
    assert last("There is no unicorn.", "Is there a unicorn?").verdict == "refuted"


@pytest.mark.parametrize(
    ("prompt", "links"),
    [
        (
            "No digital media are analog. All streams are digital. Nox is a stream. So Nox is not analog.",
            ("whatever is digital is a digital medium",),
        ),
        ("No red cars are fast. Nox is red. So Nox is not fast.", ("Nox is a car",)),
        ("All boats in the harbour are old. Nox is in the harbour. So Nox is old.", ("Nox is a boat",)),
        ("Every pet is a cat or a dog. Nox is not a cat. So Nox is a dog.", ("Nox is a pet",)),
        ("No red cars are fast. Nox is red. So Nox is a car.", ()),
        ("All dogs bark. Nox is red. So Nox barks.", ()),
    ],
)
def test_unknown_names_a_link_that_was_likely_left_unsaid(prompt, links):
    response = last(prompt)
    assert (response.verdict, response.assumptions) == ("unknown", links)
