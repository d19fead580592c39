import pytest

from core_runtime.assistant.expression.guard import find_fault
from core_runtime.assistant.expression.spans import quote, say
from tests.builders import RIVERS, entry, fact, knowledge, runtime, said


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("How do I moor?", "These are the steps to moor: (1) Slow down! (2) Throw a line. (3) Tie it off."),
        ("Give me examples of dams.", "These are examples of a dam: “Hoover Dam” and “Aswan High Dam”."),
        ("Is a weir a barrier?", "Yes. A weir is a barrier: a weir is a dam, and a dam is a barrier."),
        ("Is a dam a boat?", "No. A dam is not a boat: a dam is a barrier, and a barrier is not a boat."),
        ("Is a dam a weir?", "I cannot tell: nothing that I hold settles whether a dam is a weir."),
        ("Are dams made of water?", "No. A dam is not made of water."),
        ("Do rapids depend on concrete?", "No. Rapids do not depend on concrete."),
        ("Can rain carry a boat?", "No. Rain cannot carry a boat."),
        (
            "Why do boats cause floods?",
            "The packs say otherwise. A boat does not cause a flood: it displaces too little.",
        ),
        (
            "Compare barriers and boats",
            "A barrier is a thing that blocks the way. A boat is a small vessel. A barrier is not a boat.",
        ),
    ],
)
def test_answer_is_grammatical_and_keeps_its_negation(prompt, answer):
    assert said(runtime(RIVERS), prompt) == answer


@pytest.mark.parametrize("prompt", ["Why do floods cause rain?", "How do I do a weir?", "What causes rain?"])
def test_question_that_no_row_answers_is_refused(prompt):
    assert runtime(RIVERS).chat(prompt).refusal_reason == "no_evidence"


@pytest.mark.parametrize(
    ("lemma", "gloss", "answer"),
    [
        ("UX review", "A review of a design.", "A UX review is a review of a design."),
        ("weir", "A weir is a low dam.", "A weir is a low dam."),
        ("active employees", "Employees who are not on leave.", "Active employees are employees who are not on leave."),
        ("pH", "A measure of acidity.", "The term “pH” means a measure of acidity."),
        ("virus", "Not a cell.", "Virus: “Not a cell.”"),
        ("weir", None, "The term “weir” has an entry but no definition yet."),
    ],
)
def test_definition_is_worded_to_fit_the_shape_of_its_gloss(lemma, gloss, answer):
    assert said(runtime(knowledge(entry(lemma, gloss))), f"Define {lemma}.") == answer


def test_terminal_codes_in_a_pack_are_replaced():
    pack = knowledge(entry("weir", "a low \x1b[2Jdam\x00"))
    assert said(runtime(pack), "What is a weir?") == "A weir is a low \ufffd[2Jdam\ufffd."


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("light does not truth", "does not truth"),
        ("dams do not the water", "do not the"),
        ("light is not reveals", "is not reveals"),
        ("light does not always reveal truth", None),
        ("a dam is not made of water", None),
    ],
)
def test_guard_tells_a_broken_negation_from_a_sound_one(text, fault):
    assert find_fault([say(text)]) == fault
    assert find_fault([quote(text)]) is None


def test_guard_refuses_a_broken_negation():
    rows = (entry("dam"), entry("weir"), fact("dam", "odd", "weir", negated=True))
    response = runtime(knowledge(*rows, relations={"odd": {"wording": "is reveals"}})).chat("Tell me about dams.")
    assert (response.refusal_reason, response.grounding_source) == ("illegal_articulation", "none")


@pytest.mark.parametrize(
    ("wording", "denied"), [("relies on", "rely on"), ("implies", "imply"), ("supplies", "supply")]
)
def test_verb_that_ends_like_an_adverb_passes_the_guard(wording, denied):
    rows = entry("dam", "a wall"), entry("boat", "a vessel"), fact("dam", "r", "boat", negated=True)
    conversation = runtime(knowledge(*rows, relations={"r": {"wording": wording}}))
    assert said(conversation, "Tell me about dams.").endswith(f"A dam does not {denied} a boat.")
