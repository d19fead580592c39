"""Every part of CORE that reads text gets the same cuts, contractions and values."""

import pytest

from core_runtime.assistant.expression.gloss_grammar import has_main_verb
from core_runtime.assistant.reading import discourse
from core_runtime.assistant.reading.question_reader import split_words
from core_runtime.judging.rules import given_texts
from core_runtime.judging.verdicts import check_text
from core_runtime.statements.words import claim_words
from core_runtime.text.negation import is_denied
from core_runtime.text.sentences import first_sentence, sentences_of
from core_runtime.text.tokens import words_in

PHRASES = [
    "A form for Sgt. Lee",
    "A fee of approx. 40 euros",
    "A city, e.g. Paris",
    "A branch of the U.S. Army",
    "A rate of 2.5 percent",
    "A form for pens etc. in the office",
    "A visit at 5 p.m. on Monday",
    "A delay of 40 ms",
    "A meal for £3.20",
    "A bus at 23:00",
    "A town in the U.S",
]


@pytest.mark.parametrize("phrase", PHRASES)
def test_every_caller_makes_the_same_cuts(phrase):
    second = "The clerk signs the book"
    text = f"{phrase}. {second}."
    assert [text[start:end] for start, end in sentences_of(text)] == [f"{phrase}.", f"{second}."]
    assert first_sentence(text) == f"{phrase}."
    assert [text[start:end] for start, end in discourse.sentences(text)] == [phrase, second]
    assert [claim.text for claim in check_text(text, given_texts([text])).claims] == [f"{phrase}.", f"{second}."]
    assert not has_main_verb(f"{phrase}. It is free.")
    assert has_main_verb(f"{phrase} is free.")


def test_the_number_of_a_list_item_is_no_sentence():
    text = "1. Rex barks.\n2. Tom runs."
    assert [text[start:end] for start, end in sentences_of(text)] == text.splitlines()
    assert [text[start:end] for start, end in discourse.sentences(text)] == ["Rex barks", "Tom runs"]


@pytest.mark.parametrize(
    ("short", "whole"),
    [
        ("we can't", "we can not"),
        ("we cannot", "we can not"),
        ("we won’t", "we will not"),
        ("we shan't", "we shall not"),
        ("we didn't", "we did not"),
        ("it's", "it is"),
        ("they're", "they are"),
        ("we'd", "we would"),
    ],
)
def test_every_caller_opens_a_contraction_alike(short, whole):
    assert words_in(short) == [word.text for word in split_words(short)] == whole.split()
    assert [word.key for word in claim_words(short)] == [word.key for word in claim_words(whole)]
    assert is_denied(short) == whole.endswith("not")


@pytest.mark.parametrize(
    ("said", "sourced", "verdict"),
    [
        ("40.00 euros", "40 euros", "supported"),
        ("up to €40", "up to forty euros", "supported"),
        ("EUR 40", "40 euros", "supported"),
        ("$1.5 million", "$1,500,000", "supported"),
        ("2 km", "2,000 metres", "supported"),
        ("3 March 2025", "2025-03-03", "supported"),
        ("5 pm", "17:00", "supported"),
        ("₹40", "£40", "contradicted"),
        ("50 µg", "50 mg", "contradicted"),
        ("3 km", "2,000 metres", "contradicted"),
        ("$5 per month", "$5 per year", "contradicted"),
        ("5 to 10,000 m", "5 to 10 km", "contradicted"),
        ("₹40", "40", "unverified"),
        ("1 month", "30 days", "unverified"),
        ("03/04/2025", "3 April 2025", "unverified"),
    ],
)
def test_check_compares_values(said, sourced, verdict):
    opening = "The usual travel limit for staff is "
    (claim,) = check_text(opening + said, given_texts([opening + sourced])).claims
    assert claim.verdict == verdict
