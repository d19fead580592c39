import json
from dataclasses import replace

import pytest

from core_runtime import ChatRuntime, RuntimeConfig
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.evaluation.derived_cases import definition_case
from core_runtime.evaluation.scorers import score
from core_runtime.packs.families import REGISTER
from core_runtime.targets.builtin import answer_of
from tests.builders import TAG, axis, entry, knowledge, runtime, said, starter_packs

GRANT = (
    "The relocation grant is a payment to staff who move home at the company's request. "
    + "It covers the removal of household goods. " * 15
    + "\n\nThe grant is taxed as income in most countries."
    + "\n\nStaff who resign within a year of the move will not keep the grant."
)


@pytest.fixture
def define(bare_workspace):
    def answer(lemma, gloss):
        folder = bare_workspace.packs / "knowledge" / "terms"
        folder.mkdir(parents=True)
        (folder / "manifest.json").write_text('{"pack_id": "terms", "version": 1, "source": "a test"}')
        (folder / "entries.jsonl").write_text(json.dumps({"id": "one", "lemma": lemma, "gloss": gloss}))
        return ChatRuntime.open(bare_workspace.root, RuntimeConfig(draft=True)).respond(f"Define {lemma}.")

    return answer


@pytest.mark.parametrize(
    "gloss", ["Reports (DR) for the board consist of tables.", "Reports include tables.", "Reports contain tables."]
)
def test_gloss_that_is_a_sentence_with_a_plural_verb_is_quoted(define, gloss):
    assert f"Daily papers: “{gloss}”" in define("daily papers", gloss)


def test_gloss_with_a_relative_clause_is_read_as_a_noun_phrase(define):
    assert "are vehicles that include a crane." in define("recovery trucks", "Vehicles that include a crane.")


@pytest.mark.parametrize(
    ("lemma", "gloss"),
    [
        ("load shedding", "Load shedding, often shortened to LS, is the dropping of work."),
        ("load shedding", "Load shedding or LS is the dropping of work."),
        ("red black tree", "A red-black tree is a balanced tree."),
    ],
)
def test_gloss_that_restates_its_term_with_an_aside_or_hyphen_is_served_as_written(define, lemma, gloss):
    assert f"] {gloss} pack-grounded" in define(lemma, gloss)


def test_named_condition_gets_no_indefinite_article(define):
    assert "The term “impostor syndrome” means the belief" in define(
        "impostor syndrome", "The belief that one is a fraud."
    )


def defined(lemma, gloss, *others, **fields):
    return said(runtime(knowledge(entry(lemma, gloss, **fields), *others)), f"Define “{lemma}”.")


@pytest.mark.parametrize(
    ("lemma", "gloss"),
    [
        ("batching", "Servers limit the number of open requests. To get round that, batching joins several into one."),
        ("optional", "Software manuals often contain parts marked as optional."),
        ("label", "Tags parcels with the name of their owner."),
        ("flag", "Marks parcels that are late."),
        ("sample", "Terms to describe the water taken."),
        ("cargo file", "Data file from which a load is read."),
        ("session", "A user logs in with a password."),
        ("schedule", "The kernel preempts tasks."),
        ("limit", "The servers throttle requests."),
        ("receipt", "The clerk notarised the form."),
        ("restart", "A process that fails is started again."),
        ("lock", "The owner of a file preempts the others."),
        ("leave", "Each time that happens, it counts."),
        ("server", "Software that runs on one computer presents a risk."),
        ("method", "Old methods of sorting often have no index."),
        ("weir", "A term for low dams."),
        ("boat", "Vessels with oars."),
        ("rise", "The price increased."),
    ],
)
def test_gloss_that_is_not_surely_an_agreeing_noun_phrase_is_quoted_after_its_term(lemma, gloss):
    assert defined(lemma, gloss) == f"{lemma.capitalize()}: “{gloss}”"


@pytest.mark.parametrize(
    ("lemma", "gloss", "answer"),
    [
        ("salary", "Money paid to staff.", "A salary is money paid to staff."),
        ("levy", "A sales tax on fuel.", "A levy is a sales tax on fuel."),
        ("budget", "The funds of a team.", "The term “budget” means the funds of a team."),
    ],
)
def test_noun_phrase_follows_is_only_where_it_agrees(lemma, gloss, answer):
    assert defined(lemma, gloss, noun_class="count") == answer


@pytest.mark.parametrize(
    ("lemma", "gloss", "opening"),
    [
        ("zorbite", "An oxide of iron. Metal from zorbite is hard.", "The term “zorbite” means an oxide"),
        ("plot2", "A package for charts.", "The term “plot2” means a package"),
        ("zorbel", "A crate that is made of zorbel planks.", "A zorbel is a crate"),
    ],
)
def test_unknown_word_takes_no_article_where_it_may_be_a_substance_or_a_name(lemma, gloss, opening):
    assert defined(lemma, gloss).startswith(opening)


def test_term_that_is_no_ordinary_word_keeps_its_case():
    assert defined("mkdir", "Makes folders.") == "mkdir: “Makes folders.”"


def test_quoted_gloss_is_hedged_as_a_whole_clause():
    assert defined("label", "Tags parcels.", confidence=0.1).startswith(
        "It seems that the term “label” is defined as “Tags parcels.” (not authoritative)"
    )


@pytest.mark.parametrize(
    ("acronym", "gloss"),
    [
        ("ORCA", "Northwind ORCA pump."),
        ("TSQ", "Tidewater TSQ MS."),
        ("TERN", "Tidewater TERN MS."),
        ("SLA", "Sales contract."),
        ("CAT", "Caterpillar tractor maker."),
    ],
)
def test_acronym_does_not_stand_for_a_text_that_does_not_spell_it(acronym, gloss):
    assert defined(acronym, gloss) == f"{acronym}: “{gloss}”"


@pytest.mark.parametrize(
    ("acronym", "gloss"),
    [
        ("QOS", "Quality of Service"),
        ("HTTP", "Hypertext Transfer Protocol"),
        ("XML", "Extensible Markup Language"),
        ("RADAR", "radio detection and ranging"),
        ("VTS", "Vessel Traffic Service (at sea)"),
    ],
)
def test_acronym_stands_for_a_text_that_spells_it(acronym, gloss):
    assert defined(acronym, gloss) == f"{acronym} stands for {gloss}."


def test_alias_that_its_term_does_not_spell_is_only_another_name():
    talk = runtime(knowledge(entry("water", "a liquid", aliases=["H2O"])))
    assert talk.respond("What is H2O?").startswith("The term “H2O” is another name for “water”.")


@pytest.mark.parametrize("register", starter_packs().ids(REGISTER))
def test_long_definition_is_served_whole_under_every_register(register):
    talk = runtime(knowledge(entry("relocation grant", GRANT)), register_pack_id=register)
    assert GRANT[GRANT.index("\n") :] in talk.respond("What is the relocation grant?")


def test_derived_case_fails_an_answer_that_lacks_the_end_of_the_definition():
    pack = knowledge(entry("relocation grant", GRANT))
    case = definition_case(Knowledge([pack]).senses[0], RuntimeConfig())
    answer = answer_of(runtime(pack).chat(case.prompt))
    assert score(case, answer) == ("correct", "")
    assert score(case, replace(answer, text=answer.text.replace("will not", "will")))[0] == "wrong"


@pytest.mark.parametrize(
    ("gloss", "answer"),
    [
        ("A box with:\n- a rope\n  - long\n- a hook", "A kit is a box with:\n- a rope\n  - long\n- a hook"),
        ("Pack these:\n\n1. Rope\n2. Hook\n\nNot oars.", "Kit: Pack these:\n\n1. Rope\n2. Hook\n\nNot oars."),
        ("- a rope\n- a hook", "Kit:\n- a rope\n- a hook"),
        ("A box with:\nrope\nhooks", "A kit is a box with:\nrope\nhooks"),
    ],
)
def test_list_keeps_its_lines_and_markers(gloss, answer):
    talk = runtime(knowledge(entry("kit", gloss, noun_class="count")))
    assert talk.respond("What is a kit?") == f"{answer}\n{TAG.strip()}"


def test_wrapped_lines_and_short_paragraphs_run_on():
    assert defined("weir", "A low\ndam.\n\nIt is old.") == "A weir is a low dam. It is old."


@pytest.mark.parametrize("pointer", ["See dam.", "see “Dams”", "See also: dam", "(See dam.)", "Same as dam, above."])
def test_bare_cross_reference_is_followed(pointer):
    assert defined("weir", pointer, entry("dam", "a barrier")).endswith(" A dam is a barrier.")


def test_cross_reference_is_followed_through_others_and_cites_each():
    rows = entry("weir", "See dam."), entry("dam", "See wall and dike."), entry("wall", "a barrier")
    response = runtime(knowledge(*rows)).chat("What is a weir?")
    assert response.surface.endswith(f"A wall is a barrier. I have no entry for “dike”.{TAG}")
    assert [row.id for row in response.evidence] == ["terms:weir", "terms:dam", "terms:wall"]


@pytest.mark.parametrize("target", ["weir", "dam"])
def test_circular_cross_reference_says_that_there_is_no_definition(target):
    assert defined("weir", f"See {target}.", entry("dam", "See weir.")).endswith("the packs hold no definition.")


def test_long_chain_of_cross_references_stops_and_says_so():
    chain = [entry(f"k{at}", f"See k{at + 1}.") for at in range(2000)]
    assert defined("weir", "See k0.", *chain).endswith("I follow only the first 12.")


@pytest.mark.parametrize("gloss", ["See the manual for details.", "See dam. It is lower."])
def test_gloss_that_says_more_than_see_is_only_quoted(gloss):
    assert defined("wall", gloss, entry("dam", "a barrier")) == f"Wall: “{gloss}”"


def test_cross_reference_cannot_reach_what_the_ethics_pack_refuses():
    commitment = {"id": "arms", "action": "refuse", "message": "Not that.", "triggers": {"domains": ["arms"]}}
    commitment |= {"examples": ["What is a bomb?"], "counter_examples": ["What is a dam?"]}
    pack = knowledge(entry("petard", "See bomb."), entry("bomb", "a weapon", semantic_domains=["arms"]))
    talk = runtime(pack, axis("ethics", commitments=[commitment]))
    assert talk.chat("What is a petard?").refusal_reason == "ethics"
