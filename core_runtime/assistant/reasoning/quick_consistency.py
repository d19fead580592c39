"""Shows that a new formula is consistent with others without grounding them, where that is easy.

It looks for predicates that can be made true of everything, or of nothing, so that the new formula holds. Only an old
formula that uses one of them the other way can become false, so only those are looked at, and made true in turn.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from core_runtime.assistant.reading.budget import spend
from core_runtime.assistant.reading.logic.formula import And, Atom, Formula, Iff, Not, Or

Use = tuple[str, bool]
"""A predicate, and whether a formula is helped by its being true."""


def uses(formula: Formula, positive: bool = True) -> Iterator[Use]:
    spend(1)
    if isinstance(formula, Atom):
        yield formula.predicate, positive
    elif isinstance(formula, Iff):
        for predicate in {predicate for side in (formula.left, formula.right) for predicate, _ in uses(side)}:
            yield from ((predicate, True), (predicate, False))
    else:
        for part, sign in _parts(formula, positive)[1]:
            yield from uses(part, sign)


def uniform_values(new: Sequence[Formula], old: Mapping[Use, Iterable[Formula]]) -> dict[str, bool] | None:
    """Values for predicates that make `new` true and keep consistent `old` formulas true. None proves nothing."""
    values: dict[str, bool] = {}
    pending = list(new)
    for formula in pending:
        chosen: list[str] = []
        if not _make(formula, True, values, chosen):
            return None
        for predicate in chosen:
            pending += old.get((predicate, not values[predicate]), ())
    return values


def _parts(formula: Formula, positive: bool) -> tuple[bool, list[tuple[Formula, bool]]]:
    """Whether all the parts are needed, or any one, and the value that each needs. A rule's result comes first."""
    assert not isinstance(formula, Atom | Iff)
    if isinstance(formula, Not):
        return True, [(formula.body, not positive)]
    if isinstance(formula, And | Or):
        return isinstance(formula, And) == positive, [(part, positive) for part in reversed(formula.parts)]
    return formula.universal != positive, [(formula.body, positive), (formula.scope, formula.universal != positive)]


def _make(formula: Formula, positive: bool, values: dict[str, bool], chosen: list[str]) -> bool:
    """Try to give a formula a value by adding to `values`, and to `chosen`. A failed try adds nothing."""
    spend(2)
    if isinstance(formula, Atom):
        if formula.predicate not in values:
            chosen.append(formula.predicate)
        return values.setdefault(formula.predicate, positive) == positive
    if isinstance(formula, Iff):
        needs_all, parts = True, [(formula.left, True), (formula.right, positive)]
    else:
        needs_all, parts = _parts(formula, positive)
    start, made = len(chosen), (_make(part, sign, values, chosen) for part, sign in parts)
    if all(made) if needs_all else any(made):
        return True
    while len(chosen) > start:
        del values[chosen.pop()]
    return False
