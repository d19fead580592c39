"""Random propositional problems over single letters, in ASCII or Unicode connectives."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from random import Random

from core_runtime.evaluation.arguments.formulas import Connective, GoldAtom, GoldFormula, GoldJoin, GoldNot, atoms
from core_runtime.evaluation.arguments.oracle import Gold, decide
from core_runtime.evaluation.arguments.problems import Problem, interleaved

_NOTATIONS = {
    "ascii": {"not": "~", "and": "&", "or": "|", "implies": "->", "iff": "<->"},
    "unicode": {"not": "¬", "and": "∧", "or": "∨", "implies": "→", "iff": "↔"},
}
_SIZES = {"small": (3, 1), "medium": (4, 2), "large": (6, 3)}
"""How many letters, and how deeply connectives nest."""
_ALPHABETS = ("pqrstu", "abcdef")
_CONNECTIVES: tuple[Connective, ...] = ("and", "or", "or", "implies", "implies", "iff")
_AIMS: tuple[Gold, ...] = (*("entailed", "refuted", "unknown") * 3, "inconsistent")


def symbolic_problems(seed: int, count: int) -> Iterator[Problem]:
    makers = [partial(_problem, notation, size) for size in _SIZES for notation in _NOTATIONS]
    return interleaved(makers, seed, count)


def _problem(notation: str, size: str, rng: Random) -> Problem:
    """Pick a verdict, then generate until a problem has it. Unfiltered random problems would mostly be unknown."""
    width, depth = _SIZES[size]
    letters, aim = rng.choice(_ALPHABETS)[:width], rng.choice(_AIMS)
    while True:
        premises = tuple(dict.fromkeys(_formula(rng, letters, depth) for _ in range(rng.randint(2, width))))
        conclusion = _formula(rng, letters, rng.randint(0, depth))
        mentioned = {atom for premise in premises for atom in atoms(premise)}
        if conclusion not in premises and mentioned >= {*atoms(conclusion)} and decide(premises, conclusion) == aim:
            break
    *given, last = (_written(formula, _NOTATIONS[notation]) for formula in (*premises, conclusion))
    return Problem(f"{notation}_{size}", ". ".join([*given, f"Therefore {last}."]), premises, conclusion, aim)


def _formula(rng: Random, letters: Sequence[str], depth: int) -> GoldFormula:
    if depth == 0 or rng.random() < 0.2:
        atom = GoldAtom(rng.choice(letters))
        return GoldNot(atom) if rng.random() < 0.35 else atom
    left = right = _formula(rng, letters, depth - 1)
    while right == left:
        right = _formula(rng, letters, depth - 1)
    joined = GoldJoin(rng.choice(_CONNECTIVES), left, right)
    return GoldNot(joined) if rng.random() < 0.15 else joined


def _written(formula: GoldFormula, signs: Mapping[str, str], nested: bool = False) -> str:
    if isinstance(formula, GoldAtom):
        return formula.predicate
    if isinstance(formula, GoldNot):
        return signs["not"] + _written(formula.body, signs, nested=True)
    left, right = (_written(side, signs, nested=True) for side in (formula.left, formula.right))
    text = f"{left} {signs[formula.connective]} {right}"
    return f"({text})" if nested else text
