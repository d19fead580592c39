import pytest

from core_runtime.assistant.english.nouns import indefinite_article, plural_phrase
from core_runtime.assistant.english.terms import term_key
from core_runtime.assistant.english.verbs import Wording, participles


@pytest.mark.parametrize(
    "phrase",
    [
        "a UX review",
        "an SLA",
        "an hour meter",
        "a unit",
        "an uninsured loss",
        "a one-off",
        "an 8-bit word",
        "a NASA probe",
        "an X-ray",
        "a euro",
    ],
)
def test_article_follows_the_sound_and_not_the_letter(phrase):
    article, _, term = phrase.partition(" ")
    assert indefinite_article(term) == article


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("criterion", "criteria"),
        ("hypothesis", "hypotheses"),
        ("bill of lading", "bills of lading"),
        ("SLA", "SLAs"),
        ("lens", "lenses"),
        ("policy", "policies"),
    ],
)
def test_plural_handles_irregular_nouns_phrases_and_acronyms(one, many):
    assert plural_phrase(one) == many


@pytest.mark.parametrize(
    ("wording", "plural", "negated", "words"),
    [
        ("has", False, True, "does not have"),
        ("carries", True, False, "carry"),
        ("causes", True, True, "do not cause"),
        ("is made of", True, True, "are not"),
        ("can carry", False, True, "cannot"),
    ],
)
def test_verb_agrees_and_keeps_its_negation(wording, plural, negated, words):
    assert Wording.parse(wording).finite(plural=plural, negated=negated) == words.split()


@pytest.mark.parametrize("pair", ["cause caused", "hold held", "carry carried", "stop stopped", "employ employed"])
def test_participle_is_recognised_in_its_real_spelling(pair):
    base, participle = pair.split()
    assert participle in participles(base)


def test_key_ignores_typography_but_not_symbols():
    assert term_key("Occam’s  Razor") == term_key("occam's razor")
    assert term_key("λ\u03ccγος") == term_key("λ\u1f79γος")
    assert len({term_key(name) for name in ("C", "C++", "C#")}) == 3
