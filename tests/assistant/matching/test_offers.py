"""A prompt with no exact answer gets the closest rows, and never gets them as the answer."""

import pytest

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.errors import InputError
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.pack_set import PackSet
from tests.builders import RIVERS, axis, entry, knowledge, passage, runtime, starter_packs
from tests.help_desk import ANSWERS, PASSAGES

DESK = knowledge(*PASSAGES)


def offered(conversation, prompt):
    return [offer.id.partition(":")[2] for offer in conversation.chat(prompt).offers]


@pytest.mark.parametrize(
    ("prompt", "best"),
    [
        ("How many days of leave do I get?", "leave"),
        ("I lost my card", "card"),
        ("The laptop is broken.", "laptop"),
        ("renewing permit", "parking"),
        ("how do i get my lpatop repared", "laptop"),
        ("parkingpermit", "parking"),
        ("Yesterday on the bus someone took my bag, so my card was stolen along with my keys. What now?", "card"),
    ],
)
def test_free_wording_is_refused_with_the_closest_passage_first(prompt, best):
    response = runtime(DESK).chat(prompt)
    first, (title, text) = response.offers[0], ANSWERS[best]
    assert (first.id, first.pack_id, first.title, first.text) == (f"terms:{best}", "terms", title, text)
    assert first.source == f"{best}.md"
    assert response.refusal_reason and response.evidence == () and response.grounding_source == "none"
    assert f"(1) “{title}”" in response.surface and text not in response.surface


@pytest.mark.parametrize("prompt", ["Who won the football?", "asdf qwer", "how do I do it", "?!"])
def test_nothing_is_offered_if_nothing_is_close(prompt):
    response = runtime(DESK).chat(prompt)
    assert response.refusal and response.offers == ()


def test_an_answer_has_no_offers_and_a_refusal_at_most_three():
    conversation = runtime(DESK)
    assert offered(conversation, "Annual leave") == []
    assert len(offered(conversation, "card leave laptop parking")) == 3


def test_short_word_is_not_respelt_into_another():
    pack = knowledge(passage("Help", "Ring the desk."), passage("Check lists", "Tick each line."))
    assert (offered(runtime(pack), "helm"), offered(runtime(pack), "chek")) == ([], ["check lists"])


def test_keywords_are_searched_and_never_served():
    conversation = runtime(knowledge(PASSAGES[0], PASSAGES[1] | {"keywords": ["vacation"]}))
    assert offered(conversation, "vacation") == ["leave"]
    assert "vacation" not in conversation.respond("1")


def test_section_gains_from_the_rest_of_its_page():
    pages = [
        passage(title, text, id=f"{page}/{title}", headings=[page])
        for page, topic in (("One", "Desks are shared."), ("Two", "Trains are booked online."))
        for title, text in (("About", topic), ("Approval", "Ask your manager."))
    ]
    found = offered(runtime(knowledge(*pages)), "who gives approval for trains")
    assert found.index("Two/Approval") < found.index("One/Approval")


def test_entry_and_its_sections_take_at_most_two_offers():
    sections = [passage(title, "A weir slows a river.", entry="weir") for title in ("History", "Uses")]
    pack = knowledge(entry("weir", "a dam that slows a river"), *sections)
    assert offered(runtime(pack), "what slows the river down") == ["weir", "history"]


def test_ethics_comes_before_offers_and_search():
    commitment = {"id": "no_laptops", "triggers": {"terms": ["laptop"]}, "action": "refuse", "message": "Ask IT."}
    examples = {"examples": ["laptop"], "counter_examples": ["card"]}
    conversation = runtime(DESK, axis("ethics", commitments=[commitment | examples]))
    assert offered(runtime(DESK), "service desk repairs") == ["laptop"]
    assert offered(conversation, "service desk repairs") == []
    assert conversation.chat("my laptop card is lost").offers == ()
    assert conversation.search("service desk repairs") == conversation.search("laptop card") == []


@pytest.mark.parametrize(
    "prompt",
    [
        "how much does a boat cost",
        "many people like boats",
        "My boat sank, so I need another.",
        "Most of the dams leak",
        "can staff claim more than 3 boats",
    ],
)
def test_only_an_argument_gets_advice_on_logic(prompt):
    for pack in (DESK, RIVERS):
        assert "“all”" not in (surface := runtime(pack).respond(prompt)) and "all, some" not in surface
    assert "“all”, “some”" in runtime(DESK).respond("Most dogs bark. Rex is a dog. Therefore Rex barks.")


def test_hand_off_line_ends_each_refusal_and_nothing_else():
    packs = PackSet([DESK, *(pack for pack in starter_packs() if pack.family is not KNOWLEDGE)], "a test")
    conversation = ChatRuntime(Mounter(packs, hand_off="Ask in #help.").mount(RuntimeConfig()))
    prompts = ("my card is lost", "Who won the football?", "Annual leave", "thanks")
    assert [conversation.respond(prompt).endswith(" Ask in #help.") for prompt in prompts] == [True, True, False, False]


def test_search_puts_an_exact_name_first_and_keeps_to_its_limit():
    conversation = runtime(RIVERS)
    assert [one.title for one in conversation.search("dam", 2)] == ["dam", "weir"]
    with pytest.raises(InputError, match="The limit is 0"):
        conversation.search("dam", 0)


def test_misspelt_term_is_offered_before_longer_names_that_hold_it():
    pack = knowledge(entry("light speed", "how fast light moves, or light travels"), entry("light", "what we see"))
    assert offered(runtime(pack), "What is ligth?") == ["light", "light speed"]


@pytest.mark.parametrize("prompt", ["order status", "refunds please", "The app crashes", "I want my refund."])
def test_request_to_a_help_desk_is_not_just_noted(prompt):
    assert "found nothing close" in runtime(DESK).chat(prompt).refusal.message


@pytest.mark.parametrize("told", ["Rex is a dog", "Rex is a dog. I lost my card."])
def test_help_desk_still_keeps_what_it_is_told(told):
    conversation = runtime(DESK)
    conversation.chat(told)
    assert conversation.chat("Is Rex a dog?").verdict == "entailed"


@pytest.mark.parametrize("frame", ["Tell me about “{}”.", 'What does "{}" mean?', "Hi. Tell me about “{}”. Thanks!"])
def test_heading_in_quotation_marks_is_found_whatever_it_holds(frame):
    heading = "If you are ill, or if a child is, so that you cannot work (part 2)"
    response = runtime(knowledge(passage(heading, "Call us.", id="ill"), *PASSAGES)).chat(frame.format(heading))
    assert [row.id for row in response.evidence] == ["terms:ill"]


def test_no_before_a_persons_story_gets_offers_and_no_advice_on_corrections():
    response = runtime(knowledge(*PASSAGES)).chat("No, I lost my card")
    assert (response.offers[0].id, "proposal" in response.surface) == ("terms:card", False)
