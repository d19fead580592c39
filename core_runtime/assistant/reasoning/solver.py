"""Whether some formulas can all be true: a situation in which they are, or a least set that clashes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from core_runtime import limits
from core_runtime.assistant.reading.logic.formula import TRUE, Formula
from core_runtime.assistant.reasoning.grounder import Grounder, GroundFormula, TooLargeError


@dataclass(frozen=True, slots=True)
class Solution:
    """`true` is the atoms of a situation, if there is one. If not, `clash` is positions in the list of formulas."""

    grounding: Grounder
    true: frozenset[int] | None
    clash: tuple[int, ...] = ()

    @property
    def possible(self) -> bool:
        return self.true is not None


def solve(formulas: Sequence[Formula], *, explain: bool = False) -> Solution:
    """With `explain`, a clash is made least and a situation spare, in an order that no solver affects."""
    solution = _search(formulas, explain)
    if solution.possible or solution.grounding.exact or not explain:
        return solution
    # With witnesses left over, a formula may be needed only because the grounding stopped short.
    for at in solution.clash:
        if at in solution.clash:
            rest = [one if other != at and other in solution.clash else TRUE for other, one in enumerate(formulas)]
            with suppress(TooLargeError):
                if not _search(rest, explain=False).possible:
                    solution = _search(rest, explain)
    return solution


def _search(formulas: Sequence[Formula], explain: bool) -> Solution:
    solution = _solve(Grounder(formulas), explain)
    if solution.grounding.exact or not solution.possible:
        return solution
    if not (deeper := _solve(Grounder(formulas, depth=1), explain)).possible:
        return deeper
    if (closed := _solve(Grounder(formulas, closed=True), explain)).possible:
        return closed
    raise TooLargeError("two levels of things that exist only because of other things")


def _solve(grounding: Grounder, explain: bool) -> Solution:
    from pysat.solvers import Minisat22

    fresh = count(len(grounding.atoms) + 1)
    switches = [next(fresh) for _ in grounding.nodes]
    with Minisat22() as solver:
        nodes = zip(switches, grounding.nodes, strict=True)
        solver.append_formula([clause for switch, node in nodes for clause in _clauses(node, switch, fresh, {})])

        def possible(assumed: list[int]) -> bool:
            solver.conf_budget(limits.SOLVER_CONFLICTS)
            if (result := solver.solve_limited(assumed)) is None:
                raise TooLargeError(f"{limits.SOLVER_CONFLICTS:,} solver conflicts")
            return bool(result)

        if not possible(switches):
            kept = switches
            for switch in switches if explain else ():
                if not possible(without := [other for other in kept if other != switch]):
                    kept = without
            return Solution(grounding, None, tuple(switch - switches[0] for switch in kept))
        true = {literal for literal in solver.get_model() if 0 < literal <= len(grounding.atoms)}
        assumed = list(switches)
        for atom in range(1, len(grounding.atoms) + 1) if explain and len(grounding.atoms) <= 2000 else ():
            if atom in true and possible([*assumed, -atom]):
                true = {literal for literal in solver.get_model() if 0 < literal <= len(grounding.atoms)}
            assumed.append(atom if atom in true else -atom)
        return Solution(grounding, frozenset(true))


def _clauses(node: GroundFormula, switch: int, fresh: Iterator[int], named: dict[int, int]) -> Iterator[list[int]]:
    """Clauses that make `node` true whenever `switch` is."""
    if isinstance(node, int):
        yield [-switch, node]
    elif node[0] == "and":
        for part in node[1]:
            yield from _clauses(part, switch, fresh, named)
    else:
        clause = [-switch]
        for part in node[1]:
            if not isinstance(part, int) and id(part) not in named:
                named[id(part)] = next(fresh)
                yield from _clauses(part, named[id(part)], fresh, named)
            clause.append(part if isinstance(part, int) else named[id(part)])
        yield clause
