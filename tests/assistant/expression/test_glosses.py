import json

import pytest

from core_runtime import ChatRuntime, RuntimeConfig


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
    assert f"is defined as “{gloss[:-1]}" in define("daily papers", gloss)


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


def test_long_gloss_is_cut_at_a_sentence_end_rather_than_inside_a_name(define):
    gloss = "A feed of prices. " + "It is busy. " * 45 + "One is Yahoo! Finance, " + "and so on " * 20 + "for ever."
    assert "It is busy. The full text is in “a test”." in define("ticker", gloss)


def test_named_condition_gets_no_indefinite_article(define):
    assert "The term “impostor syndrome” means the belief" in define(
        "impostor syndrome", "The belief that one is a fraud."
    )
