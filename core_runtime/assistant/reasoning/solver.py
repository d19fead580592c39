"""Checks first-order formulas with a SAT solver, and returns a model or an unsatisfiable core."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Literal

from core_runtime.assistant.reading.budget import Budget, TooLargeError
from core_runtime.assistant.reading.logic.formula import TRUE, Formula
from core_runtime.assistant.reasoning.grounder import Grounder, GroundFormula

_STEPS_A_SOLVER, _STEPS_A_CALL, _STEPS_A_CONFLICT, _LITERALS_A_STEP = 60, 4, 20, 8
Explain = Literal["nothing", "clash", "either"]
"""Whether to minimise nothing, an unsatisfiable core, or whichever of a core and a model is found."""


class TooDeepError(TooLargeError):
    """Neither a model nor a contradiction was found among the unnamed individuals that are tried."""


@dataclass(frozen=True, slots=True)
class Solution:
    """The result of `solve`.

    If the formulas are satisfiable, `true` holds the atoms that are true in a model. If not, `true` is None and `clash`
    holds the indexes of the formulas in an unsatisfiable core.
    """

    grounding: Grounder
    true: frozenset[int] | None
    clash: tuple[int, ...] = ()

    @property
    def possible(self) -> bool:
        return self.true is not None


def solve(formulas: Sequence[Formula], *, explain: Explain = "nothing") -> Solution:
    """Decide whether the formulas can all be true. Raises `TooLargeError` if that cannot be done within the limits.

    What is to be explained is minimised in a fixed order, so it does not depend on the SAT solver.
    """
    solution = _search(formulas, explain)
    if solution.possible or solution.grounding.exact or explain == "nothing":
        return solution
    # The grounding was inexact, so a formula may be in the core only because instantiation stopped early. Try the core
    # without each one.
    for at in solution.clash:
        if at in solution.clash:
            rest = [one if other != at and other in solution.clash else TRUE for other, one in enumerate(formulas)]
            with suppress(TooDeepError):
                if not _search(rest, "nothing").possible:
                    solution = _search(rest, explain)
    return solution


def _search(formulas: Sequence[Formula], explain: Explain) -> Solution:
    solution = _solve(Grounder(formulas), explain)
    if solution.grounding.exact or not solution.possible:
        return solution
    if not (deeper := _solve(Grounder(formulas, depth=1), explain)).possible:
        return deeper
    if (closed := _solve(Grounder(formulas, closed=True), explain)).possible:
        return closed
    raise TooDeepError("two levels of things that exist only because of other things")


def _solve(grounding: Grounder, explain: Explain) -> Solution:
    from pysat.solvers import Minisat22

    fresh = count(len(grounding.atoms) + 1)
    selectors = [next(fresh) for _ in grounding.nodes]
    with Minisat22() as solver:
        nodes = zip(selectors, grounding.nodes, strict=True)
        budget, charged = Budget.current(), 0
        budget.spend(_STEPS_A_SOLVER)
        for selector, node in nodes:
            for clause in _clauses(node, selector, fresh, {}):
                budget.spend(2 + len(clause) // 4)
                solver.add_clause(clause)

        def possible(assumed: list[int]) -> bool:
            nonlocal charged
            budget.spend(_STEPS_A_CALL + (len(assumed) + solver.nof_vars()) // _LITERALS_A_STEP)
            left = budget.left
            solver.conf_budget(left // _STEPS_A_CONFLICT + 1)
            solver.prop_budget((left + 1) * _LITERALS_A_STEP)
            # Otherwise python-sat takes over SIGINT and raises an ordinary error, which would fail the case. This way,
            # Ctrl-C takes effect when the call returns, and the budget bounds that wait.
            result = solver.solve_limited(assumed, expect_interrupt=True)
            done = solver.accum_stats()
            before, charged = charged, done["conflicts"] * _STEPS_A_CONFLICT + done["propagations"] // _LITERALS_A_STEP
            # With no result, the solver was stopped because it had used all that was left.
            budget.spend(charged - before if result is not None else left + 1)
            return bool(result)

        if not possible(selectors):
            kept = selectors
            for selector in selectors if explain != "nothing" else ():
                if not possible(without := [other for other in kept if other != selector]):
                    kept = without
            return Solution(grounding, None, tuple(selector - selectors[0] for selector in kept))
        true = {literal for literal in solver.get_model() if 0 < literal <= len(grounding.atoms)}
        assumed = list(selectors)
        for atom in range(1, len(grounding.atoms) + 1) if explain == "either" and len(grounding.atoms) <= 2000 else ():
            if atom in true and possible([*assumed, -atom]):
                true = {literal for literal in solver.get_model() if 0 < literal <= len(grounding.atoms)}
            assumed.append(atom if atom in true else -atom)
        return Solution(grounding, frozenset(true))


def _clauses(node: GroundFormula, selector: int, fresh: Iterator[int], named: dict[int, int]) -> Iterator[list[int]]:
    """Clauses that make `node` true whenever `selector` is."""
    if isinstance(node, int):
        yield [-selector, node]
    elif node[0] == "and":
        for part in node[1]:
            yield from _clauses(part, selector, fresh, named)
    else:
        clause = [-selector]
        for part in node[1]:
            if not isinstance(part, int) and id(part) not in named:
                named[id(part)] = next(fresh)
                yield from _clauses(part, named[id(part)], fresh, named)
            clause.append(part if isinstance(part, int) else named[id(part)])
        yield clause
