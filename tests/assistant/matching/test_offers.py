"""A prompt with no exact answer gets the closest rows, and never gets them as the answer."""

import pytest

from core_pipelines.reply_text import reply_text
from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.conversation.mount import Mounter
from core_runtime.assistant.conversation.offers import UNANSWERED
from core_runtime.assistant.expression.replies import opening_questions
from core_runtime.errors import InputError
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.pack_set import PackSet
from tests.builders import RIVERS, axis, entry, knowledge, passage, runtime, starter_packs
from tests.help_desk import ANSWERS, PASSAGES

DESK = knowledge(*PASSAGES)
AXES = [pack for pack in starter_packs() if pack.family is not KNOWLEDGE]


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
    packs = PackSet([DESK, *AXES], "a test")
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


@pytest.mark.parametrize("prompt", ["The printer is broken", "Slack is down.", "My printer is broken"])
def test_report_of_a_fault_is_unanswered_and_not_noted(prompt):
    response = runtime(DESK).chat(prompt)
    assert response.refusal_reason in UNANSWERED and response.grounding_source == "none"
    assert "Noted" not in response.surface


@pytest.mark.parametrize("prompt", ["Rex is a dog", "All dogs bark.", "If it rains, the ground is wet."])
def test_premise_is_noted_at_a_help_desk(prompt):
    assert runtime(DESK).chat(prompt).grounding_source == "vault"


FILLER = "Staff are asked to read the notices in the hall each week. " * 9
FEE = "A replacement 🪪 costs 12 euros."


@pytest.mark.parametrize("text", [f"{FEE} {FILLER}", f"{FILLER}{FEE} {FILLER}", f"{FILLER}\n\n- {FEE}"])
def test_offer_marks_the_sentences_that_meet_the_question(text):
    conversation = runtime(knowledge(passage("Badges", text.strip())))
    for [offer, *_] in (conversation.chat("what does a replacment cost").offers, conversation.search("replacement")):
        marked = offer.text[slice(*offer.highlight)]
        assert marked.removeprefix("- ").startswith(FEE) and len(marked) <= 400 and marked.endswith(".")


@pytest.mark.parametrize("text", ["word " * 300 + "replacement " + "word " * 300, "x" * 900 + " replacement"])
def test_sentence_that_is_too_long_is_marked_in_part(text):
    [offer] = runtime(knowledge(passage("Badges", text.strip()))).search("replacement")
    assert "replacement" in (marked := offer.text[slice(*offer.highlight)]) and len(marked) <= 400


@pytest.mark.parametrize("above", [["Kit", "Theft"], ["Kit"]])
def test_passage_that_ends_in_a_colon_leads_on(above):
    opening = passage("Theft", "If a phone is stolen, follow these steps:", headings=["Kit"])
    conversation = runtime(knowledge(opening, passage("Ring us", "Dial 100.", headings=above), *PASSAGES))
    response = conversation.chat("who stole my phone")
    [name] = response.offers[0].leads_to
    assert "It goes on under “Ring us”." in reply_text(response) and "Dial 100." in conversation.respond(name)


def test_reply_opens_at_the_mark_and_keeps_long_addresses_for_the_end():
    address, url = "https://example.org/forms/d/1vA6FRVqUnI-Z9XCgx9p6nZ7FS8/edit_(new)", "https://example.org/b"
    text = f"{FILLER}Order a replacement on the form ({address}) today."
    response = runtime(knowledge(passage("Badges", text, source="b.md", url=url))).chat("a replacement please")
    opening, source, whole, refusal, addresses = reply_text(response).split("\n\n")
    assert opening.startswith("This search result may help, from “Badges”:\n> ") and "form [1] today." in opening
    assert (source, refusal, addresses) == (f"Source: b.md {url}", response.surface, f"[1]: {address}")
    assert FILLER in whole and FILLER not in opening


def test_examples_are_whole_questions_with_answers():
    rows = [
        passage("Who approves it?", "Your manager.", headings=["Travel"]),
        passage("Can I travel by train?", "Yes, in second class.", headings=["Travel"]),
        passage("How do I book travel?", "Follow these steps:", headings=["Travel"]),
    ]
    mount = Mounter(PackSet([knowledge(*rows), *AXES], "a test")).mount(RuntimeConfig())
    assert list(opening_questions(mount.knowledge, mount.allows)) == ["Can I travel by train?"]
