"""The generated arguments: their gold against z3, their wording against their formulas, and the stream's contract."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest
import z3

from core_runtime.evaluation.arguments import connectives, deduction_cases, quantifiers, symbolic_cases
from core_runtime.evaluation.arguments.bands import BANDS
from core_runtime.evaluation.arguments.formulas import (
    VARIABLE,
    GoldAtom,
    GoldJoin,
    GoldNot,
    GoldQuantified,
    atoms,
    exclusive,
)
from core_runtime.evaluation.arguments.oracle import decide
from core_runtime.evaluation.arguments.phrases import action, adjective, event, noun
from core_runtime.evaluation.arguments.prose import prose_problems
from core_runtime.evaluation.arguments.symbols import symbolic_problems

SMT = {"and": "and", "or": "or", "xor": "xor", "implies": "=>", "iff": "="}
GOLD = {(True, True): "unknown", (True, False): "entailed", (False, True): "refuted", (False, False): "inconsistent"}


@pytest.fixture(scope="module")
def problems():
    return list(prose_problems(7, 80 * len(BANDS)))


def smt(sentence, declared):
    """First-order logic in full: a verb is a two-place relation, and nothing is grounded."""
    if isinstance(sentence, GoldQuantified):
        return f"({'forall' if sentence.universal else 'exists'} ((|{VARIABLE}| U)) {smt(sentence.body, declared)})"
    if isinstance(sentence, GoldNot):
        return f"(not {smt(sentence.body, declared)})"
    if isinstance(sentence, GoldJoin):
        return f"({SMT[sentence.connective]} {smt(sentence.left, declared)} {smt(sentence.right, declared)})"
    terms = [f"|{term}|" for term in (sentence.subject, sentence.target) if term]
    name = f"|is {sentence.predicate}|"
    declared.update(dict.fromkeys(terms, "() U"), **{name: f"({' U' * len(terms)}) Bool"})
    return f"({name} {' '.join(terms)})" if terms else name


def z3_gold(premises, conclusion):
    declared = {}
    *given, asked = (smt(sentence, declared) for sentence in (*premises, conclusion))
    script = ["(push) (declare-sort U 0)", *(f"(declare-fun {name} {sort})" for name, sort in declared.items())]
    script += [f"(assert {premise})" for premise in given]
    script += [f"(push) (assert {goal}) (check-sat) (pop)" for goal in (asked, f"(not {asked})")]
    answers = z3.Z3_eval_smtlib2_string(z3.main_ctx().ref(), " ".join([*script, "(pop)"])).split()
    return GOLD[tuple({"sat": True, "unsat": False}[answer] for answer in answers)]


def test_oracle_agrees_with_z3_on_english(problems):
    assert [each.prompt for each in problems if each.gold != z3_gold(each.premises, each.conclusion)] == []


def test_oracle_agrees_with_z3_on_symbols():
    sample = symbolic_problems(7, 720)
    assert [each.prompt for each in sample if each.gold != z3_gold(each.premises, each.conclusion)] == []


def test_settled_verdict_also_holds_with_an_exclusive_or(problems):
    settled = [each for each in problems if each.gold != "unknown" and " or " in each.prompt]
    assert settled
    for each in settled:
        assert z3_gold([*map(exclusive, each.premises)], exclusive(each.conclusion)) == each.gold, each.prompt


def test_sentences_stay_in_the_fragment_that_the_oracle_decides(problems):
    for each in problems:
        for sentence in (*each.premises, each.conclusion):
            bound = isinstance(sentence, GoldQuantified)
            for atom in atoms(sentence.body if bound else sentence):
                assert (atom.subject == VARIABLE) == bound, each.prompt
                assert atom.target != VARIABLE


def test_oracle_assumes_a_non_empty_domain():
    red = GoldAtom("red", VARIABLE)
    assert decide([GoldQuantified(True, red)], GoldQuantified(False, red)) == "entailed"


def test_arguments_about_persons_mention_only_named_individuals(problems):
    personal = [each for each in problems if re.search(r"(some|any|every)one|people|person", each.prompt, re.I)]
    assert personal
    assert [each.prompt for each in personal if re.search(r"\b(a|an|the)\b", each.prompt, re.I)] == []


def test_wording_matches_its_formula():
    rng, runs, full = Random(0), event("the pump/runs/run", False), event("the tank/is/full", True)
    poet, mouse, kind = noun("poet"), noun("mouse/mice"), adjective("kind")
    poets, chases = quantifiers.members(poet), action("chases/chase", "the hen")
    only_poets = quantifiers.only(poets, mouse)
    table = [
        ([connectives.only_if(runs, full), ~full], ~runs, "entailed"),
        ([connectives.only_if(runs, full), full], runs, "unknown"),
        ([connectives.trailing_if(runs, full), full], runs, "entailed"),
        ([connectives.unless(rng, runs, full), ~full], runs, "entailed"),
        ([connectives.unless(rng, runs, full), full], runs, "unknown"),
        ([connectives.two_subjects("neither", "Ada", "Ben", kind)], kind.of("Ben"), "refuted"),
        ([connectives.not_both("Ada", kind, poet), kind.of("Ada")], poet.of("Ada"), "refuted"),
        ([only_poets, mouse.of("Pip")], poet.of("Pip"), "entailed"),
        ([only_poets, poet.of("Pip")], mouse.of("Pip"), "unknown"),
        ([quantifiers.every(rng, poets, kind)], quantifiers.some(poets, kind), "unknown"),
        ([quantifiers.not_all(rng, poets, kind)], quantifiers.some(poets, ~kind), "entailed"),
        ([quantifiers.class_rule(poet, "the", kind, chases), kind.of("Ada")], chases.of("Ada"), "unknown"),
    ]
    for premises, conclusion, gold in table:
        assert decide([each.formula for each in premises], conclusion.formula) == gold, premises
    assert connectives.only_if(runs, ~full).text == "the pump runs only if the tank isn't full"
    assert only_poets.text == "only poets are mice"
    assert chases.of("the fox").question == "does the fox chase the hen"
    rule = quantifiers.rule("someone", "they", [kind, ~poet], ~chases)
    assert rule.text == "if someone is kind and they are not poets then they do not chase the hen"


@pytest.mark.parametrize(
    ("band", "golds"),
    [
        ("modus_ponens", {"entailed", "refuted"}),
        ("affirming_the_consequent", {"unknown"}),
        ("denying_the_antecedent", {"unknown"}),
        ("valid_syllogism", {"entailed"}),
        ("refuted_syllogism", {"refuted"}),
        ("inconsistent_clauses", {"inconsistent"}),
        ("inconsistent_classes", {"inconsistent"}),
    ],
)
def test_band_has_the_gold_verdicts_that_its_name_implies(problems, band, golds):
    assert {each.gold for each in problems if each.band == band} == golds


@pytest.mark.parametrize(("make", "count", "bands"), [(deduction_cases, 18_000, len(BANDS)), (symbolic_cases, 720, 6)])
def test_cases_are_distinct_and_balanced(make, count, bands):
    cases = list(make(3, count))
    assert len(cases) == len({case.id for case in cases}) == len({case.prompt for case in cases}) == count
    assert len({case.band for case in cases[:bands]}) == bands
    assert set(Counter(case.band for case in cases).values()) <= {count // bands, count // bands + 1}
    expected = Counter(case.expect.verdict or case.expect.refusal for case in cases)
    assert min(expected[verdict] for verdict in ("entailed", "refuted", "unknown")) > count / 5
    assert expected["inconsistent_premises"] > count / 50
    assert {(case.origin, case.config.knowledge_pack_ids) for case in cases} == {("generated", ())}


def test_different_seeds_give_different_cases():
    assert [case.prompt for case in deduction_cases(1, 5)] != [case.prompt for case in deduction_cases(2, 5)]


def test_cases_are_identical_across_hash_seeds():
    script = (
        "from core_runtime.evaluation.arguments import *;"
        "print(ascii([*deduction_cases(5, 500), *symbolic_cases(5, 60)]))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=Path(__file__).parents[2], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    )
    assert first == second
