"""Knowledge packs are judged together, and only the pack at fault is blamed."""

from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.ratification.probes import ask, baseline
from tests.ratification.packs import fact, knowledge, ratify

OLD_BOOK = knowledge(fact("whale is_a fish", id="old"), fact("fish is_a animal"))


def notes(*facts, pack_id="notes", **manifest):
    return knowledge(*facts, pack_id=pack_id, entries=(), **manifest)


def reasons(*packs, gate=""):
    return {
        one.pack.id: [reason for reason in one.report.failure_reasons if reason.startswith(gate)]
        for one in ratify(packs)
    }


def test_cycle_is_printed_and_blamed_on_the_pack_that_closes_it():
    found = reasons(OLD_BOOK, notes(fact("animal is_a whale")))
    assert found["animals"] == []
    [reason] = found["notes"]
    place, _, cycle = reason.partition(": is-a cycle: ")
    assert place == "no_is_a_cycle: packs/knowledge/notes/facts.jsonl:1"
    assert cycle.removesuffix(". Remove one of these rows.") in (
        "whale → fish → animal → whale",
        "fish → animal → whale → fish",
        "animal → whale → fish → animal",
    )


def test_diamond_hierarchy_passes():
    assert reasons(OLD_BOOK, notes(fact("whale is_a mammal"), fact("mammal is_a animal"))) == {
        "animals": [],
        "notes": [],
    }


def test_denial_of_a_chain_in_another_pack_fails_and_names_every_row():
    found = reasons(OLD_BOOK, notes(fact("whale is_a animal", negated=True)), gate="no_contradiction")
    assert found["animals"] == []
    [reason] = found["notes"]
    for place in ("notes/facts.jsonl:1", "animals/facts.jsonl:1", "animals/facts.jsonl:2"):
        assert f"packs/knowledge/{place}" in reason


def test_two_packs_that_pass_alone_both_fail_when_they_clash():
    says = notes(fact("fish part_of whale"), pack_id="says")
    denies = notes(fact("fish part_of whale", negated=True), pack_id="denies")
    assert not any(reasons(knowledge(), says).values())
    assert not any(reasons(knowledge(), denies).values())
    found = reasons(knowledge(), says, denies, gate="no_contradiction")
    assert {pack_id: len(faults) for pack_id, faults in found.items()} == {"animals": 0, "says": 1, "denies": 1}


def test_correction_replaces_the_superseded_row_in_gates_and_answers():
    correction = notes(fact("whale is_a fish", negated=True, supersedes="old"), role="teaching")
    assert reasons(OLD_BOOK, correction) == {"animals": [], "notes": []}
    assert ratify([OLD_BOOK, correction])[1].report.depends_on == {"animals": OLD_BOOK.digest}
    answer = ask(baseline().knowing(Knowledge([OLD_BOOK, correction])), "Is a whale a fish?")
    assert (answer.verdict, answer.grounding_source) == ("refuted", "teaching")


def test_only_a_teaching_pack_may_supersede():
    [reason] = reasons(OLD_BOOK, notes(fact("whale is_a mammal", supersedes="old")))["notes"]
    assert reason.startswith("references: packs/knowledge/notes/facts.jsonl:1: only a teaching pack may supersede")


def test_superseding_a_missing_row_fails():
    [reason] = reasons(OLD_BOOK, notes(fact("whale is_a mammal", supersedes="older"), role="teaching"))["notes"]
    assert reason.startswith("references: packs/knowledge/notes/facts.jsonl:1: 'older' names no row")


def test_superseding_row_still_fails_on_a_clash_with_another_row():
    correction = notes(fact("fish is_a animal", negated=True, supersedes="old"), role="teaching")
    assert len(reasons(OLD_BOOK, correction, gate="no_contradiction")["notes"]) == 1
