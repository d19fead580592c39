"""Computes an argument's expected (gold) verdict by truth tables: classical, open-world, non-empty domain.

A quantified sentence has a single variable, and there is no equality. So sentences have a model exactly when the named
individuals can satisfy the universals together with the facts, and each existential has a witness of its own that
satisfies the universals.
"""

from collections.abc import Sequence
from functools import cache
from typing import Literal

from core_runtime.evaluation.arguments.formulas import (
    VARIABLE,
    GoldAtom,
    GoldFormula,
    GoldNot,
    GoldQuantified,
    GoldSentence,
    atoms,
    denial,
)

Gold = Literal["entailed", "refuted", "unknown", "inconsistent"]
_About = tuple[GoldFormula, str]
"""A formula, and who stands in for its variable."""


def decide(premises: Sequence[GoldSentence], conclusion: GoldSentence) -> Gold:
    can_hold = _satisfiable([*premises, conclusion])
    can_fail = _satisfiable([*premises, denial(conclusion)])
    if can_hold:
        return "unknown" if can_fail else "entailed"
    return "refuted" if can_fail else "inconsistent"


def _satisfiable(sentences: Sequence[GoldSentence]) -> bool:
    facts = [each for each in sentences if not isinstance(each, GoldQuantified)]
    quantified = [each for each in sentences if isinstance(each, GoldQuantified)]
    rules = [each.body for each in quantified if each.universal]
    wanted = [each.body for each in quantified if not each.universal]
    names = dict.fromkeys(atom.subject for fact in facts for atom in atoms(fact) if atom.subject)
    named = [(fact, "") for fact in facts] + [(rule, name) for name in names for rule in rules]
    witnesses = [[*rules, body] for body in wanted] or [rules]
    return _has_row(named) and all(_has_row([(body, VARIABLE) for body in bodies]) for bodies in witnesses)


def _has_row(formulas: Sequence[_About]) -> bool:
    """Whether some row of the truth table makes them all true. A column is an integer with one bit a row."""
    keys = dict.fromkeys(_key(atom, who) for formula, who in formulas for atom in atoms(formula))
    columns = dict(zip(keys, _columns(len(keys)), strict=True))
    rows = (1 << (1 << len(keys))) - 1
    for formula, who in formulas:
        rows &= _column(formula, who, columns)
    return rows != 0


def _key(atom: GoldAtom, who: str) -> tuple[str, str, str]:
    return (atom.predicate, who, atom.target) if atom.subject == VARIABLE else atom


def _column(formula: GoldFormula, who: str, columns: dict[tuple[str, str, str], int]) -> int:
    if isinstance(formula, GoldAtom):
        return columns[_key(formula, who)]
    if isinstance(formula, GoldNot):
        return ~_column(formula.body, who, columns)
    left, right = _column(formula.left, who, columns), _column(formula.right, who, columns)
    match formula.connective:
        case "and":
            return left & right
        case "or":
            return left | right
        case "xor":
            return left ^ right
        case "implies":
            return ~left | right
        case "iff":
            return ~(left ^ right)


@cache
def _columns(count: int) -> tuple[int, ...]:
    if count == 0:
        return ()
    half = 1 << (count - 1)
    return (*(column | column << half for column in _columns(count - 1)), ((1 << half) - 1) << half)
