"""The fields beside the surface say nothing that the surface contradicts."""

import pytest

from tests.builders import RIVERS, entry, knowledge, runtime


@pytest.mark.parametrize("prompt", ["Is a weir a barrier?", "Rex is a dog.", "No, a weir is a low wall."])
def test_articulation_surface_matches_the_hashed_surface(prompt):
    response = runtime(RIVERS).chat(prompt)
    assert (response.refusal, response.articulation_surface) == (None, response.hash_surface)


def test_stages_are_recorded_in_order():
    stages = [stage.name for stage in runtime(RIVERS).chat("What is a weir?").pipeline_record.stages]
    assert stages == ["read", "select", "plan", "hedge", "realize", "guard", "hash", "register"]


def test_refusal_span_defaults_to_the_whole_prompt():
    prompt = "Why does a dam hold water?"
    assert runtime(RIVERS).chat(prompt).refusal.span == (0, len(prompt))


def test_repeated_unknown_term_is_named_once():
    assert runtime(RIVERS).respond("Compare blorp and blorp.").startswith("I have no entry for “blorp”. ")


def test_row_with_no_source_lowers_alignment():
    assert runtime(knowledge(entry("weir", "a low dam"), source="")).chat("What is a weir?").alignment < 1
