"""Arguments in English, from prompt to answer. Every label here and in cases/ is model-labelled."""

from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from core_runtime.evaluation.case_files import read_cases
from core_runtime.evaluation.scorers import score
from core_runtime.targets.builtin import answer_of
from tests.builders import RIVERS, runtime, starter

CASES = {path.stem: read_cases(path) for path in sorted((Path(__file__).parent / "cases").glob("*.jsonl"))}
WORDS = sorted({word for case in CASES["arguments"] for word in case.prompt.split()})
JOINTS = [*"()~?,.", "->", "if", "not", "or", "is", "a", "all", "who", "it", "So", "therefore", "J. K.", "weir"]


def outcome(response):
    return response.refusal_reason or response.verdict


@pytest.mark.parametrize("name", ["arguments", "vault"])
def test_labelled_cases_are_correct_or_refused_where_allowed(name):
    faults = {}
    for case in CASES[name]:
        conversation = starter(knowledge_pack_ids=case.config.knowledge_pack_ids or ())
        for earlier in case.setup:
            conversation.chat(earlier)
        result, detail = score(case, answer_of(conversation.chat(case.prompt)))
        if result != "correct" and not (result == "refused" and case.may_refuse):
            faults[case.id] = detail
    assert faults == {}


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("J.K. Rowling is an author. Al likes J.K. Rowling. So Al likes an author.", "entailed"),
        ("J. K. Rowling is rich. So J. R. Rowling is rich.", "unknown"),
        ("J. K. Rowling is rich. So Rowling is rich.", "unreadable"),
        ("P. Q. Therefore P and Q.", "entailed"),
        ("P. Q. Rex is a dog. So Q.", "entailed"),
    ],
)
def test_initials_are_told_apart_from_sentence_letters(prompt, expected):
    assert outcome(runtime().chat(prompt)) == expected


@pytest.mark.parametrize(
    ("conclusion", "expected"),
    [
        ("Tom is thus not a dog.", "entailed"),
        ("Tom is therefore a dog.", "refuted"),
        ("Tom is rich and is therefore a cat.", "unreadable"),
    ],
)
def test_therefore_inside_the_conclusion_is_skipped_or_refused(conclusion, expected):
    assert outcome(runtime().chat(f"No cat is a dog. Tom is a cat. {conclusion}")) == expected


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("All axes are tools. Z is an axis. So Z is a tool.", "unreadable"),
        ("Every axis is a line. Z is an axe. So Z is a line.", "unreadable"),
        ("All axes are tools. Some axes are red. So some tools are red.", "entailed"),
        ("Al is Polish. All polish is wax. So Al is wax.", "ambiguous"),
        ("Greeks are mortal. Al is a Greek. So Al is mortal.", "entailed"),
    ],
)
def test_verdict_that_turns_on_lookalike_words_is_refused(prompt, expected):
    assert outcome(runtime().chat(prompt)) == expected


@pytest.mark.parametrize(
    ("premise", "words"),
    [
        ("Al believes that Bo is rich", "believes"),
        ("Bo might be rich", "might"),
        ("Most dogs are rich", "Most"),
        ("Bo is usually rich", "usually"),
        ("Bo is richer than Al", "richer"),
    ],
)
def test_refusal_points_at_the_unmodelled_word(premise, words):
    prompt = f"Al is kind. {premise}. So Bo is rich."
    refusal = runtime().chat(prompt).refusal
    assert (refusal.reason, prompt[slice(*refusal.span)]) == ("unreadable", words)


@pytest.mark.parametrize(
    ("prompt", "expected", "assumptions"),
    [
        ("All dogs bark. Rex is a dog. So Rex barks.", "entailed", ()),
        ("Everyone who is rich is happy. Al is rich. So Al is happy.", "entailed", ("Al is a person",)),
        ("Al is a tall man. So Al is a man.", "entailed", ("a tall man is a man",)),
        ("Al is a former senator. So Al is a senator.", "ambiguous", ()),
        ("Dogs bark. Rex is a dog. So Rex barks.", "entailed", ("“dogs” is taken to mean all of them",)),
        ("A whale is a mammal. Moby is a whale. So Moby is a mammal.", "ambiguous", ()),
        ("All dogs bark. So some dogs bark.", "unknown", ("there is at least one dog",)),
        (
            "Al is rich or famous. Al is rich. So Al is not famous.",
            "unknown",
            ("“or” is exclusive, meaning one but not both",),
        ),
        ("p or q. If p then r. If q then s. So either r or s.", "entailed", ("“either … or” allows both",)),
    ],
)
def test_verdict_states_its_assumptions(prompt, expected, assumptions):
    response = runtime().chat(prompt)
    assert (outcome(response), response.assumptions) == (expected, assumptions)


def test_someone_covers_an_animal_only_with_people_means_anything():
    prompt = "If someone is red then they are big. The hen is red. So the hen is big."
    plain, widened = runtime().chat(prompt), runtime(people_means_anything=True).chat(prompt)
    assert (plain.verdict, plain.assumptions) == ("unknown", ("the hen is a person",))
    assert (widened.verdict, widened.assumptions) == ("entailed", ())


@seed(7)
@settings(max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS) | st.sampled_from(JOINTS), max_size=12), st.sampled_from(CASES["arguments"]))
def test_word_salad_always_gets_a_reply(salad, case):
    words, conversation = case.prompt.split(), runtime(RIVERS)
    words.insert(len(salad) % len(words), " ".join(salad[:1]))
    conversation.chat("Rex is a weir.")
    assert conversation.respond(" ".join(salad)).strip()
    assert conversation.respond(" ".join(words)).strip()


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Al is rich. So Al is either rich or famous.", "ambiguous"),
        ("Al is rich. So Al is rich or famous.", "entailed"),
        ("Al is rich. Al is famous. So Al is rich or famous, but not both.", "refuted"),
    ],
)
def test_either_or_conclusion_from_one_side_alone_is_ambiguous(prompt, expected):
    assert outcome(runtime().chat(prompt)) == expected
