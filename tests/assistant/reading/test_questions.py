import pytest

from tests.builders import RIVERS, entry, fact, knowledge, runtime, said

WEIR = "A weir is a low dam built across a river."


@pytest.fixture(scope="module")
def rivers():
    return runtime(RIVERS)


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("what's a weir", WEIR),
        ("What are WEIRS?", WEIR),
        ("Hi, could you please tell me what a weir is? Thanks!", WEIR),
        ("What does the term “weir” mean?", WEIR),
        ("Remind me what a weir is.", WEIR),
        ("What does it mean to moor?", "To moor is to tie up a boat."),
        ("Define to moor", "To moor is to tie up a boat."),
        ("What does it mean to be navigable?", "The term “navigable” means deep enough for boats."),
        ("What is a weir and a boat?", f"{WEIR} A boat is a small vessel."),
        ("What is a weir? What is a boat?", f"{WEIR} A boat is a small vessel."),
        ("What kinds of dam are there?", "A weir is a dam."),
        ("What causes floods?", "Rain causes a flood."),
        ("What are the effects of rain?", "Rain causes a flood."),
        ("What is caused by rain?", "Rain causes a flood."),
        ("What is water held by?", "A dam holds water."),
        ("What doesn't cause floods?", "A boat does not cause a flood."),
        ("What is a dam not made of?", "A dam is not made of water."),
        ("Why are floods caused by rain?", "Rain causes a flood: the ground cannot soak it all up."),
        ("Why don't boats cause floods?", "A boat does not cause a flood: it displaces too little."),
    ],
)
def test_ordinary_question_is_answered(rivers, prompt, answer):
    assert said(rivers, prompt) == answer


@pytest.mark.parametrize(
    ("prompt", "verdict", "answer"),
    [
        ("Isn't a weir a dam?", "refuted", "A weir is a dam."),
        ("Aren’t weirs dams?", "refuted", "A weir is a dam."),
        ("A weir is a dam, isn't it?", "entailed", "Yes. A weir is a dam."),
        ("Don't boats cause floods?", "entailed", "A boat does not cause a flood."),
        ("Is it true that a weir is a dam?", "entailed", "Yes. A weir is a dam."),
        ("Is a weir not a dam?", "refuted", "A weir is a dam."),
        ("Boats don't cause floods, do they?", "entailed", "That is so. A boat does not cause a flood."),
    ],
)
def test_negative_or_tagged_question_is_read_literally(rivers, prompt, verdict, answer):
    assert (rivers.chat(prompt).verdict, said(rivers, prompt)) == (verdict, answer)


@pytest.mark.parametrize(
    ("prompt", "verdict"),
    [
        ("Are floods caused by rain?", "entailed"),
        ("Is rain caused by floods?", "unknown"),
        ("Are floods caused by boats?", "refuted"),
        ("Are floods not caused by rain?", "refuted"),
        ("Is water held by a dam?", "entailed"),
    ],
)
def test_passive_keeps_the_direction_of_the_claim(rivers, prompt, verdict):
    assert rivers.chat(prompt).verdict == verdict


def test_relation_worded_in_the_passive_is_matched_as_declared():
    relations = {"causes": {"wording": "causes"}, "caused_by": {"wording": "is caused by"}}
    pack = knowledge(entry("rust"), entry("damp"), fact("rust", "caused_by", "damp"), relations=relations)
    assert runtime(pack).chat("Is rust caused by damp?").verdict == "entailed"


@pytest.mark.parametrize(
    "prompt",
    [
        "What is a tall weir?",
        "What is my weir?",
        "What is not a weir?",
        "What does it mean to dam?",
        "Is a weir a dam in France?",
        "Did rain cause the flood?",
    ],
)
def test_question_with_a_word_left_over_is_refused(rivers, prompt):
    response = rivers.chat(prompt)
    assert response.refusal_reason in ("unknown_term", "no_evidence", "unreadable")
    assert response.evidence == ()


@pytest.mark.parametrize(
    "prompt",
    [
        "Does rain always cause floods?",
        "Is a weir the same as a dam?",
        "Is a weir a dam or a boat?",
        "Is a weir bigger than a dam?",
    ],
)
def test_unsupported_question_about_known_terms_is_refused_as_no_evidence(rivers, prompt):
    assert rivers.chat(prompt).refusal_reason == "no_evidence"


def test_unknown_term_is_located_and_a_near_miss_only_suggested(rivers):
    response = rivers.chat("What is a wier?")
    assert response.surface == "I have no entry for “wier”. Did you mean “weir”? The closest that I found: (1) “weir”."
    assert (response.refusal_reason, response.refusal.span) == ("unknown_term", (10, 14))


def test_case_tells_a_pronoun_from_an_acronym():
    office = runtime(knowledge(entry("IT", "Information Technology")))
    assert said(office, "What is IT?") == "IT stands for Information Technology."
    assert office.new_conversation().chat("What is it?").refusal_reason == "unreadable"


@pytest.mark.parametrize("lemma", ["thank you letter", "profit and loss", "C++", "C#", ".NET", "401(k)", "no-fly zone"])
def test_term_containing_punctuation_or_a_courtesy_is_matched_whole(lemma):
    others = [entry(other, "a decoy") for other in ("letter", "profit", "loss", "C", "NET", "401", "zone")]
    response = runtime(knowledge(*others, entry(lemma, "a thing"))).chat(f"What is {lemma}?")
    assert [row.id for row in response.evidence] == [f"terms:{lemma}"]


def test_some_claim_is_unknown_until_the_class_has_a_member(rivers):
    response = rivers.chat("Are some dams weirs?")
    assert (response.verdict, response.assumptions) == ("unknown", ("there is at least one weir",))


def test_article_inside_quotation_marks_is_part_of_the_term():
    both = runtime(knowledge(entry("city", "a large town"), entry("the city", "the financial district")))
    assert "financial district" in said(both, "Define “the city”.")
    assert "large town" in said(both, "What is the city?")


def test_each_reader_knows_only_its_own_relations_and_terms():
    def knowing(wording, subject):
        rows = (entry(subject, "a thing"), entry("silt", "fine sand"), fact(subject, "link", "silt"))
        return runtime(knowledge(*rows, relations={"link": {"wording": wording}}))

    readers = [knowing("carries", "water"), knowing("traps", "water"), knowing("carries", "ice")]
    prompts = ["Does water carry silt?", "Does water trap silt?", "Does ice carry silt?"]
    for reader, own in zip(readers, prompts, strict=True):
        assert [prompt for prompt in prompts if reader.chat(prompt).verdict == "entailed"] == [own]


def test_edited_entry_is_served_with_its_new_gloss():
    for gloss in ("a low dam", "a fence in a stream"):
        assert gloss in runtime(knowledge(entry("weir", gloss))).respond("What is a weir?")
