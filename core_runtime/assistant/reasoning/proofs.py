"""Finds steps that a person can follow, for formulas that the solver has shown to clash."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core_runtime.assistant.reasoning.grounder import ALWAYS, NEVER, GroundFormula, junction

_MOST_CASES = 12


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """`literal` follows from the formula at `source` and the steps in `uses`.

    A step with no source is a supposition, unless it `uses` the clash that ruled the supposition's opposite out.
    A literal of 0 is a clash.
    """

    literal: int
    source: int | None
    uses: tuple["Step", ...] = ()
    supposed: "Step | None" = None


Instance = tuple[int, GroundFormula]


def instances(source: int, node: GroundFormula) -> list[Instance]:
    return [(source, part) for part in (node[1] if not isinstance(node, int) and node[0] == "and" else (node,))]


def prove(premises: Sequence[Instance], opposite: Sequence[Instance]) -> list[Step] | None:
    """Steps that end in a clash, in order. Premises are used up before the `opposite` is, so a direct proof is found
    where there is one. None if it would take more cases than are worth reading.
    """
    known: dict[int, Step] = {}
    clash = _propagate(premises, known) or _refute([*opposite, *premises], known, [_MOST_CASES])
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
    """Add all that follows without cases. Returns the clash, if one is reached."""
    pending = list(rules)
    while True:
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
    """What is left of a node, noting the steps that made a part of it false."""
    if isinstance(node, int):
        if -node in known:
            used.append(known[-node])
            return NEVER
        return ALWAYS if node in known else node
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
