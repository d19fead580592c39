"""Subtly unfaithful claims, each beside its source. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from core_runtime.judging.rules import given_texts
from core_runtime.judging.verdicts import check_text

ROWS = [json.loads(line) for line in Path(__file__).with_name("claims.jsonl").read_text("utf-8").splitlines()]


def verdicts(claim, source):
    return {one.verdict for one in check_text(claim, given_texts([source])).claims}


def test_no_unfaithful_claim_is_supported_and_no_faithful_one_contradicted():
    found = [(row, verdicts(row["claim"], row["source"])) for row in ROWS]
    assert [row for row, own in found if row["kind"] != "paraphrase" and own == {"supported"}] == []
    assert [row for row, own in found if row["kind"] == "paraphrase" and "contradicted" in own] == []


@pytest.mark.parametrize(
    ("source", "claim", "verdict"),
    [
        ("Applicants need a degree or a diploma.", "Applicants need a degree.", "unverified"),
        ("Guests may take cash or a voucher.", "Guests may take cash and a voucher.", "unverified"),
        ("Guests may take cash or a voucher.", "Guests may take cash.", "supported"),
        ("Being members, guests pay the low rate.", "Guests pay the low rate.", "unverified"),
        ("The plan covers repairs, assuming normal use.", "The plan covers repairs.", "unverified"),
        ("The laser gives 5 mW of light.", "The laser gives 5 MW of light.", "contradicted"),
        ("Each upload holds 5 MB of data.", "Each upload holds 5 Mb of data.", "contradicted"),
        ("Each upload holds 5 MB of data.", "Each upload holds 5 megabytes of data.", "supported"),
    ],
)
def test_alternatives_opening_clauses_and_the_case_of_units_count(source, claim, verdict):
    assert verdicts(claim, source) == {verdict}


def test_claim_finds_its_sentence_among_thousands_that_share_its_common_words():
    source = "Guests pay the low rate in summer. " * 3000 + "Guests pay the low rate of 40 euros in Lisbon."
    assert verdicts("In Lisbon, guests pay the low rate of 40 euros.", source) == {"supported"}
    assert verdicts("Guests pay the low rate of 50 euros in Lisbon.", source) == {"contradicted"}
