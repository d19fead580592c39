"""What an argument's answer shows, and where it stops."""

import re
from itertools import product

import pytest

from core_runtime import limits
from tests.builders import RIVERS, runtime

NAMES = ["".join(letters) for letters in product("BDGKZ", "aeiou", "bdgkp", "o", "bk")]


def test_proof_shows_every_step_and_cites_only_the_premises_used():
    response = runtime().chat("All dogs are mammals. Al is rich. No mammal is a fish. Rex is a dog. So Rex is a fish.")
    assert (response.verdict, response.grounding_source, response.alignment) == ("refuted", "deduction", 1)
    assert [row.id for row in response.evidence] == ["premise:1", "premise:3", "premise:4"]
    assert response.surface == (
        "The conclusion “Rex is a fish” is false if the premises are true. (1) It is given that Rex is a dog. "
        "(2) From (1) and “All dogs are mammals”: Rex is a mammal. "
        "(3) From (2) and “No mammal is a fish”: Rex is not a fish."
    )


def test_unknown_comes_with_a_counterexample():
    assert runtime().respond("All dogs are mammals. Rex is a mammal. So Rex is a dog.") == (
        "The premises do not settle “Rex is a dog”. It fails, with every premise true, in this situation: "
        "Rex is a mammal; Rex is not a dog."
    )


def test_inconsistent_premises_are_refused_naming_only_those_that_clash():
    response = runtime().chat("All dogs bark. Al is rich. Rex is a dog. Rex does not bark. So Al is rich.")
    assert (response.verdict, response.refusal_reason) == (None, "inconsistent_premises")
    assert ": “All dogs bark”, “Rex is a dog” and “Rex does not bark” cannot all be true." in response.surface


def test_argument_is_decided_from_its_premises_alone():
    assert runtime(RIVERS).chat("Teddington is a weir. So Teddington is a dam.").verdict == "unknown"


def test_argument_at_the_limit_of_premises_is_decided():
    chain = " ".join(f"p{at} -> p{at + 1}." for at in range(limits.PREMISES - 1))
    assert runtime().chat(f"p0. {chain} So p{limits.PREMISES - 1}.").verdict == "entailed"


@pytest.mark.parametrize(
    ("premises", "named"),
    [
        ("p. " * 201, "200 premises"),
        (" ".join(f"{NAMES[at]} likes {NAMES[at + 101]}." for at in range(101)), "200 individuals"),
        ("(" * 65 + "p" + ")" * 65 + ".", "64 levels"),
        ("Al is " + "red and " * 200 + "big.", "400 words"),
        ("p and q or " * 4 + "p.", "6 links"),
        ("p and q or r. " * 7, "64 readings"),
        ("p " * 10_000, "20,000 characters"),
    ],
    ids=lambda text: text[:18],
)
def test_argument_past_a_limit_is_refused_naming_the_limit(premises, named):
    response = runtime().chat(f"{premises} So p.")
    assert response.refusal_reason == "too_large"
    assert re.findall(r"\d[\d,]* [a-z]+", response.surface) == [named]


def test_spent_budget_is_refused_as_too_large(monkeypatch):
    # Six pigeons in five holes, which no solver settles without many conflicts.
    placed = [" ∨ ".join(f"p{pigeon}{hole}" for hole in range(5)) for pigeon in range(6)]
    apart = [f"p{one}{hole} → ¬p{other}{hole}" for hole in range(5) for one in range(6) for other in range(one)]
    prompt = ". ".join([*apart, *placed[1:]]) + f". So {placed[0]}."
    assert runtime().chat(prompt).verdict == "refuted"
    monkeypatch.setattr(limits, "WORK", 2_000)
    response = runtime().chat(prompt)
    assert response.refusal_reason == "too_large"
    assert "2,000 steps of work" in response.surface
