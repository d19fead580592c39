"""Other names for a term, lists, follow-ups and small talk."""

import pytest

from tests.builders import RIVERS, entry, knowledge, passage, runtime
from tests.help_desk import PASSAGES

CLOUD = knowledge(
    entry("datacenter", "a building full of servers", semantic_domains=["hardware"]),
    entry("idempotence", "the property of giving one result however often it is run", noun_class="mass"),
    entry("Kubernetes", "Kubernetes, often abbreviated as K8s, is an orchestrator."),
    entry("virtual machine", "A virtual machine (VM) is an emulated computer.", semantic_domains=["hardware"]),
    entry("Storage : Volume", "a named disk"),
    entry("Storage : Snapshot", "a copy of a disk"),
    entry("computer", "a machine that runs programs"),
    passage("Why it helps", "It restarts what fails.", entry="Kubernetes", headings=["Kubernetes"], source="k.md"),
)


def cited(conversation, prompt):
    return [row.id.partition(":")[2] for row in conversation.chat(prompt).evidence]


@pytest.mark.parametrize(
    ("prompt", "rows"),
    [
        ("What is a data center?", ["datacenter"]),
        ("data-centers", ["datacenter"]),
        ("What does idempotent mean?", ["idempotence"]),
        ("k8s", ["Kubernetes"]),
        ("vm definition", ["virtual machine"]),
        ("What is a volume?", ["Storage : Volume"]),
        ("What is storage?", ["Storage : Volume", "Storage : Snapshot"]),
        ("list hardware terms", ["datacenter", "virtual machine"]),
        ("What is computing?", []),
        ("What is a machine?", []),
    ],
)
def test_term_is_found_by_what_the_entry_itself_gives(prompt, rows):
    assert cited(runtime(CLOUD), prompt) == rows


def test_a_name_that_was_inferred_is_disclosed():
    assert runtime(CLOUD).respond("k8s").startswith("I take “k8s” to mean “Kubernetes”. ")


def test_kinds_are_listed_under_their_parent_and_links_are_given():
    assert "\n- weir" in runtime(RIVERS).respond("list all dams")
    assert "A weir is a dam." in runtime(RIVERS).respond("how is a weir related to a dam")


def test_follow_up_keeps_the_question_or_the_topic():
    conversation = runtime(RIVERS)
    conversation.chat("What is a weir?")
    assert conversation.chat("Is it a barrier?").verdict == "entailed"
    assert conversation.chat("and what about a boat?").verdict == "refuted"
    assert conversation.new_conversation().chat("Is it a barrier?").verdict != "entailed"


def test_tell_me_more_reads_on_until_nothing_is_left():
    conversation = runtime(CLOUD)
    assert conversation.respond("tell me more").startswith("I have given no answer to go on from.")
    conversation.chat("k8s")
    assert cited(conversation, "tell me more") == ["why it helps"]
    assert "“k.md”" in conversation.respond("where is that from?")
    assert conversation.respond("go on").startswith("That is all that the packs hold on “Kubernetes”.")


@pytest.mark.parametrize("pick", ["2", "the second one", "number 2 please", "#2"])
def test_offer_is_picked_by_its_number(pick):
    conversation = runtime(knowledge(*PASSAGES))
    offers = conversation.chat("lost card or laptop").offers
    response = conversation.chat(pick)
    assert [row.id for row in response.evidence] == [offers[1].id] and offers[1].text in response.surface
    assert conversation.chat("1").evidence[0].id == offers[0].id
    assert conversation.respond("7").startswith("I made 2 offers, so there is no number 7.")
    conversation.chat("Parking permits")
    assert conversation.chat("1").refusal


@pytest.mark.parametrize("prompt", ["hi", "Good morning!", "what can I ask?", "help"])
@pytest.mark.parametrize("pack", [RIVERS, CLOUD, knowledge(*PASSAGES)], ids=["rivers", "cloud", "desk"])
def test_greeting_suggests_questions_that_the_packs_answer(prompt, pack):
    response = runtime(pack).chat(prompt)
    assert response.intent == "small_talk" and response.refusal.suggestions
    for question in response.refusal.suggestions:
        assert question in response.surface and runtime(pack).chat(question).evidence


def test_thanks_does_not_end_the_topic():
    conversation = runtime(CLOUD)
    conversation.chat("k8s")
    assert conversation.respond("thanks!").startswith("You are welcome.")
    assert cited(conversation, "tell me more") == ["why it helps"]


@pytest.mark.parametrize("prompt", ["thanks, that helped a lot", "cool, bye for now", "hi there, how are you today?"])
def test_courtesies_may_be_strung_together(prompt):
    assert runtime(CLOUD).chat(prompt).intent == "small_talk"
    assert runtime(CLOUD).chat(f"{prompt} restarts").intent != "small_talk"


@pytest.mark.parametrize("prompt", ["are you a real person?", "I want to speak to a human please"])
def test_request_for_a_person_is_told_the_truth(prompt):
    assert runtime(CLOUD).respond(prompt).startswith("I am a program")


@pytest.mark.parametrize("first", ["Gym", "is there a gym near the office"])
def test_follow_up_is_searched_with_the_last_answer_or_offer(first):
    pages = [
        passage(title, text, id=f"{page}/{title}", headings=[page] * (title != page))
        for page in ("Parking", "Gym")
        for title, text in ((page, "It is near the office."), ("Cancelling", "Write to the desk to cancel."))
    ]
    conversation = runtime(knowledge(*pages))
    assert conversation.new_conversation().chat("how do I cancel it?").offers[0].id == "terms:Parking/Cancelling"
    conversation.chat(first)
    assert conversation.chat("how do I cancel it?").offers[0].id == "terms:Gym/Cancelling"
