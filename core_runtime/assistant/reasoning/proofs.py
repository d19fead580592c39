"""Builds a readable proof by contradiction for ground formulas that the solver has found unsatisfiable."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core_runtime.assistant.reading.budget import spend
from core_runtime.assistant.reasoning.grounder import ALWAYS, NEVER, GroundFormula, junction

_MAX_CASES = 12


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """One proof step: `literal` follows from the formula at index `source` and the steps in `uses`.

    A `literal` of 0 is a contradiction. A step with no `source` is a supposition or, if `supposed` is set, the negation
    of that supposition, in which case `uses` holds the contradiction that it led to.
    """

    literal: int
    source: int | None
    uses: tuple["Step", ...] = ()
    supposed: "Step | None" = None


Instance = tuple[int, GroundFormula]


def instances(source: int, node: GroundFormula) -> list[Instance]:
    return [(source, part) for part in (node[1] if not isinstance(node, int) and node[0] == "and" else (node,))]


def prove(premises: Sequence[Instance], opposite: Sequence[Instance]) -> list[Step] | None:
    """The steps that derive a contradiction, in order, or None if that takes too many case splits.

    `opposite` is the formula to refute. The premises are propagated before it is used, so that a direct proof is found
    where there is one.
    """
    known: dict[int, Step] = {}
    clash = _propagate(premises, known) or _refute([*opposite, *premises], known, [_MAX_CASES])
    return list(dict.fromkeys(_in_order(clash, set()))) if clash else None


def _in_order(step: Step, seen: set[Step]) -> Iterator[Step]:
    if step not in seen:
        seen.add(step)
        for earlier in (*([step.supposed] if step.supposed else []), *step.uses):
            yield from _in_order(earlier, seen)
        yield step


def _refute(rules: Sequence[Instance], known: dict[int, Step], cases_left: list[int]) -> Step | None:
    while not (clash := _propagate(rules, known)):
        undecided = (left for _, node in rules if (left := _simplify(node, known, [])) != ALWAYS)
        shortest = min(undecided, key=lambda node: len(repr(node)), default=None)
        if shortest is None or not cases_left[0]:
            return None
        cases_left[0] -= 1
        while not isinstance(shortest, int):
            shortest = shortest[1][0]
        supposed = Step(shortest, None)
        if not (inner := _refute(rules, known | {shortest: supposed}, cases_left)):
            return None
        if supposed not in set(_in_order(inner, set())):
            return inner
        known[-shortest] = Step(-shortest, None, (inner,), supposed)
    return clash


def _propagate(rules: Sequence[Instance], known: dict[int, Step]) -> Step | None:
    """Unit propagation: add to `known` all that follows without a case split. Returns the contradiction, if any."""
    pending = list(rules)
    while True:
        spend(3 * len(pending))
        before, remaining = len(known), []
        for source, node in pending:
            used: list[Step] = []
            left = _simplify(node, known, used)
            if left == NEVER:
                return Step(0, source, tuple(dict.fromkeys(used)))
            for _, part in instances(source, left):
                if isinstance(part, int) and -part not in known:
                    known.setdefault(part, Step(part, source, tuple(dict.fromkeys(used))))
            if left != ALWAYS:
                remaining.append((source, node))
        if len(known) == before:
            return None
        pending = remaining


def _simplify(node: GroundFormula, known: dict[int, Step], used: list[Step]) -> GroundFormula:
    """Simplify a node under the `known` literals, and append to `used` the steps that made a part of it false."""
    if isinstance(node, int):
        if -node in known:
            used.append(known[-node])
            return NEVER
        return ALWAYS if node in known else node
    spend(2 + len(node[1]))
    parts, start = [], len(used)
    for part in node[1]:
        mark = len(used)
        parts.append(left := _simplify(part, known, used))
        if node[0] == "and" and left == NEVER:
            del used[start:mark]
            return NEVER
    if (result := junction(node[0], parts)) == ALWAYS:
        del used[start:]
    return result
