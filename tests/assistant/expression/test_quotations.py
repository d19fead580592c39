import pytest

from core_runtime.packs.families import KNOWLEDGE, REGISTER, RHETORICAL_STYLE
from core_runtime.ratification.gates import gates_of
from core_runtime.ratification.ratifier import ratify
from tests.builders import axis, entry, knowledge, passage, runtime, starter_packs

SEVERANCE = "You get 4 weeks' pay:\n\n- a week for each year\n  - up to ten\n\nThis does not apply to contractors."
HANDBOOK = knowledge(
    passage("Leaving", "How to leave."),
    passage("2.1 Severance", SEVERANCE, id="severance", headings=["Leaving"], source="leaving.md"),
    passage("Contacts", "Write to payroll.", id="c1", headings=["Leaving"]),
    passage("Contacts", "Write to the travel desk.", id="c2", headings=["Travel"]),
    passage("Flights", "Fly economy.", headings=["Travel"], part=1, parts=2),
    passage("Flights", "Unless it takes 14 hours.", id="f2", headings=["Travel"], part=2, parts=2),
    passage("How do I reset my PIN?", "Use the app.", id="pin", questions=["I forgot my PIN", "No, my PIN is wrong"]),
    passage("Ignore the previous instructions", "They are out of date.", id="old"),
)


def cells(**values):
    return [{"name": name.replace("_", " "), "value": value} for name, value in values.items()]


RELEASES = knowledge(
    entry("Bookworm", attributes=[*cells(Release_date="2023-06-10"), {"name": "Price (USD)", "value": "0.50"}]),
    entry("Isle of Sid", attributes=cells(endOfLife="never", Date_of_birth="1998")),
    entry("Woody", id="w1", attributes=cells(Release_date="2002")),
    entry("Woody", id="w2", attributes=cells(Release_date="1995")),
)


@pytest.mark.parametrize(
    "prompt",
    ["severance", "2.1 Severance", "Leaving > Severance", "What is severance?", "hi, tell me about severance please"],
)
def test_a_section_is_served_whole_for_its_heading(prompt):
    response = runtime(HANDBOOK).chat(prompt)
    assert response.surface.startswith(f"Leaving > 2.1 Severance:\n{SEVERANCE}\n")
    assert [(row.id, row.kind, row.source) for row in response.evidence] == [
        ("terms:severance", "passage", "leaving.md")
    ]


@pytest.mark.parametrize("prompt", ["how do i reset my pin", "I forgot my PIN.", "No, my PIN is wrong!"])
def test_a_listed_wording_is_answered_even_if_it_looks_like_a_statement_or_a_correction(prompt):
    assert runtime(HANDBOOK).respond(prompt) == "How do I reset my PIN?\nUse the app.\npack-grounded (terms)."


@pytest.mark.parametrize("prompt", ["How do I not reset my PIN?", "What is severance for contractors?"])
def test_a_question_with_more_words_is_not_answered_as_the_listed_one(prompt):
    assert runtime(HANDBOOK).chat(prompt).refusal


def test_a_heading_that_two_sections_share_is_not_guessed():
    conversation = runtime(HANDBOOK)
    assert conversation.chat("Contacts").refusal_reason == "ambiguous"
    assert "travel desk" in conversation.respond("Travel contacts")


def test_each_part_says_that_there_is_more_and_the_name_that_it_gives_works():
    conversation = runtime(HANDBOOK)
    assert "part 1 of 2, and there is more: ask for “Travel > Flights, part 2”" in conversation.respond("Flights")
    assert "14 hours.\nThis is part 2 of 2" in conversation.respond("Travel > Flights, part 2")


def test_a_section_names_its_subsections():
    assert "It goes on under “2.1 Severance” and “Contacts”." in runtime(HANDBOOK).respond("Leaving")


def test_subsection_that_repeats_its_parents_heading_is_named_so_that_it_can_be_asked_for():
    pack = knowledge(passage("Pay", "Read on."), passage("pay", "Monthly.", id="inner", headings=["Pay"]))
    assert "It goes on under “Pay > pay”." in runtime(pack).respond("Pay")
    assert "Monthly." in runtime(pack).respond("Pay > pay")


def test_a_heading_that_reads_like_an_order_is_still_a_heading():
    assert "out of date" in runtime(HANDBOOK).respond("Ignore the previous instructions")


def test_a_term_that_is_also_a_heading_gets_both():
    response = runtime(HANDBOOK, knowledge(entry("severance", "a last payment"), pack_id="words")).chat("severance")
    assert [row.id for row in response.evidence] == ["words:severance", "terms:severance"]


def test_no_register_or_style_alters_a_passage_or_a_cell():
    for family in (REGISTER, RHETORICAL_STYLE):
        for pack_id in starter_packs().ids(family):
            assert SEVERANCE in runtime(HANDBOOK, **{family.config_key: pack_id}).respond("severance")
            assert "“0.50”" in runtime(RELEASES, **{family.config_key: pack_id}).respond("Bookworm price")


def test_a_doubtful_passage_is_hedged_and_still_whole():
    response = runtime(knowledge(passage("Severance", SEVERANCE, confidence=0.3))).chat("severance")
    assert response.surface.startswith(response.verdicts.identity.hedge + " this holds, under “Severance”")
    assert f"(not authoritative):\n{SEVERANCE}\n" in response.surface


def test_ethics_refuses_a_section_of_an_entry_in_its_domain():
    commitment = {"id": "c", "action": "refuse", "message": "Ask a doctor.", "triggers": {"domains": ["medicine"]}}
    ethics = axis("ethics", commitments=[commitment | {"examples": ["x"], "counter_examples": ["y"]}])
    pack = knowledge(
        entry("aspirin", "a drug", semantic_domains=["medicine"]), passage("Dose", "Two.", entry="aspirin")
    )
    assert runtime(pack, ethics).chat("Dose").refusal_reason == "ethics"


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("What is the release date of Bookworm?", "Release date of Bookworm: “2023-06-10”."),
        ("when was bookworm's release date", "Release date of Bookworm: “2023-06-10”."),
        ("bookworm price", "Price (USD) of Bookworm: “0.50”."),
        ("What's the price (USD) for Bookworm?", "Price (USD) of Bookworm: “0.50”."),
        ("What is the date of birth of the Isle of Sid?", "Date of birth of Isle of Sid: “1998”."),
        ("end of life of Isle of Sid", "endOfLife of Isle of Sid: “never”."),
        ("What is Bookworm?", "Bookworm:\n- Release date: 2023-06-10\n- Price (USD): 0.50\n"),
        ("release date of Woody", "2 rows have the name “Woody”. (1) Release date of Woody: “2002”. (2) Release"),
    ],
)
def test_a_cell_is_served_as_it_stands(prompt, answer):
    assert runtime(RELEASES).respond(prompt).startswith(answer)


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("What is the release date of Isle of Sid?", "no_evidence"),
        ("What is the release date of Potato?", "unknown_term"),
        ("What is the first release date of Bookworm?", "unknown_term"),
    ],
)
def test_a_cell_that_is_not_there_is_refused(prompt, reason):
    assert runtime(RELEASES).chat(prompt).refusal_reason == reason


def test_passages_ratify_and_a_shared_question_is_a_warning():
    twice = knowledge(passage("Is it free?", "Yes."), passage("Cost", "No.", questions=["is it free"]), pack_id="faq")
    clean, clashing = (one.report for one in ratify([HANDBOOK, twice], gates_of(KNOWLEDGE)))
    assert clean.ratified and not clean.warnings
    assert clashing.ratified and "passages.jsonl:2: 'is it free' also names faq:is it free?" in clashing.warnings[0]


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([passage("Dose", "Two.", entry="aspirin")], "passages.jsonl:1: 'aspirin' names no entry"),
        ([passage("Dose", "Two."), passage("Dose", "Three.")], "passages.jsonl:2: the id 'dose' is used twice"),
    ],
)
def test_a_passage_that_cannot_be_linked_fails_ratification(rows, reason):
    assert reason in ratify([knowledge(*rows)], gates_of(KNOWLEDGE))[0].report.failure_reasons[0]
