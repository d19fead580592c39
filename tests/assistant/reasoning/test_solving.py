"""The solver, its situations, its clashes and its proofs, against z3 on random first-order formulas."""

from collections import Counter
from itertools import count
from random import Random

import pytest
import z3

from core_runtime.assistant.reading.budget import TooLargeError
from core_runtime.assistant.reading.logic.formula import TRUE, And, Atom, Iff, Not, Or, Quantified
from core_runtime.assistant.reasoning import proofs
from core_runtime.assistant.reasoning.solver import solve

THING = z3.DeclareSort("Thing")


def draw(random, depth, terms, fresh):
    if not depth or random.random() < 0.1:
        predicate, arity = random.choice([("p", 0), ("F", 1), ("F", 1), ("G", 1), ("R", 2), ("R", 2)])
        atom = Atom(predicate, tuple(random.choices(terms[-2:], k=arity)))
        return atom if random.random() < 0.5 else Not(atom)
    kind = random.choice([Not, And, And, Or, Iff, Quantified, Quantified, Quantified])
    if kind is Quantified:
        inner = [*terms, variable := f"?{next(fresh)}"]
        scope = draw(random, 0, inner, fresh) if random.random() < 0.4 else TRUE
        return Quantified(random.random() < 0.6, variable, scope, draw(random, depth - 1, inner, fresh))
    one, other = (draw(random, depth - 1, terms, fresh) for _ in range(2))
    return Not(one) if kind is Not else Iff(one, other) if kind is Iff else kind((one, other))


def for_z3(formula):
    match formula:
        case Atom(predicate, terms):
            function = z3.Function(predicate, *[THING] * len(terms), z3.BoolSort())
            return function(*(z3.Const(term, THING) for term in terms))
        case Not(body):
            return z3.Not(for_z3(body))
        case And(parts) | Or(parts):
            return (z3.And if isinstance(formula, And) else z3.Or)([for_z3(part) for part in parts])
        case Iff(left, right):
            return for_z3(left) == for_z3(right)
    bound, scope, body = z3.Const(formula.variable, THING), for_z3(formula.scope), for_z3(formula.body)
    return z3.ForAll(bound, z3.Implies(scope, body)) if formula.universal else z3.Exists(bound, z3.And(scope, body))


def satisfiable(terms):
    """None where z3 gives up."""
    solver = z3.Solver()
    solver.set(rlimit=300_000)
    return {"sat": True, "unsat": False}.get(str(solver.check(*terms)))


def holds(formula, domain, true, values):
    match formula:
        case Atom(predicate, terms):
            return (predicate, tuple(values.get(term, term) for term in terms)) in true
        case Not(body):
            return not holds(body, domain, true, values)
        case And(parts) | Or(parts):
            return (all if isinstance(formula, And) else any)(holds(part, domain, true, values) for part in parts)
        case Iff(left, right):
            return holds(left, domain, true, values) == holds(right, domain, true, values)
    cases = (values | {formula.variable: one} for one in domain)
    results = (holds(formula.body, domain, true, case) for case in cases if holds(formula.scope, domain, true, case))
    return all(results) if formula.universal else any(results)


def ground_for_z3(node):
    if isinstance(node, int):
        return z3.Bool(node) if node > 0 else z3.Not(z3.Bool(-node))
    return (z3.And if node[0] == "and" else z3.Or)([ground_for_z3(part) for part in node[1]])


@pytest.fixture(scope="module")
def solved():
    random, found = Random(11), []
    for _ in range(300):
        formulas = [draw(random, 3, ["a", "b"], count(1)) for _ in range(random.randint(2, 5))]
        try:
            found.append((formulas, solve(formulas, explain="either")))
        except TooLargeError:
            continue
    assert len(found) >= 285
    return found


def test_solver_agrees_with_z3(solved):
    compared = Counter()
    for formulas, solution in solved:
        if (expected := satisfiable(map(for_z3, formulas))) is not None:
            assert solution.possible == expected, formulas
            compared[expected, solution.grounding.exact] += 1
    # An inexact grounding is one with a "some" under an "every".
    assert len(compared) == 4
    assert min(compared.values()) >= 10


def test_model_satisfies_every_formula(solved):
    for formulas, solution in solved:
        if solution.possible:
            true = {atom for atom, number in solution.grounding.atoms.items() if number in solution.true}
            assert all(holds(formula, solution.grounding.individuals, true, {}) for formula in formulas), formulas


def test_clash_is_a_minimal_unsatisfiable_set(solved):
    for formulas, solution in solved:
        if not solution.possible:
            clash = [for_z3(formulas[at]) for at in solution.clash]
            assert satisfiable(clash) is not True, formulas
            assert all(satisfiable(clash[:at] + clash[at + 1 :]) is not False for at in range(len(clash))), formulas


def test_each_proof_step_follows_from_what_it_cites(solved):
    kinds = Counter()
    for _, solution in solved:
        nodes = solution.grounding.nodes
        rules = [one for at in solution.clash for one in proofs.instances(at, nodes[at])]
        if solution.possible or not (steps := proofs.prove(rules, [])):
            continue
        resting_on = {}
        for step in steps:
            resting_on[step] = set().union(*(resting_on[earlier] for earlier in step.uses))
            if step.source is not None:
                cited = [nodes[step.source], *(earlier.literal for earlier in step.uses)]
                assert satisfiable(map(ground_for_z3, cited + [-step.literal] * bool(step.literal))) is False
                kinds["inference"] += 1
            elif step.supposed:
                assert ([one.literal for one in step.uses], step.literal) == ([0], -step.supposed.literal)
                resting_on[step].remove(step.supposed)
                kinds["discharge"] += 1
            else:
                resting_on[step] = {step}
        assert (steps[-1].literal, resting_on[steps[-1]]) == (0, set())
    assert kinds["inference"] > 100
    assert kinds["discharge"] > 0


def test_formulas_with_only_infinite_models_are_too_large():
    def every(variable, body):
        return Quantified(True, variable, TRUE, body)

    def below(one, other):
        return Atom("R", (one, other))

    chained = Or((Not(below("?1", "?2")), Not(below("?2", "?3")), below("?1", "?3")))
    endless = every("?1", Quantified(False, "?2", TRUE, below("?1", "?2")))
    with pytest.raises(TooLargeError):
        solve([endless, every("?1", Not(below("?1", "?1"))), every("?1", every("?2", every("?3", chained)))])
