"""The logic that arguments are generated from: connectives, and at most one quantifier, in front."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

VARIABLE = "?"
Connective = Literal["and", "or", "xor", "implies", "iff"]


class GoldAtom(NamedTuple):
    """A proposition, a property of `subject`, or a relation from it to `target`, which is never the variable."""

    predicate: str
    subject: str = ""
    target: str = ""


@dataclass(frozen=True, slots=True)
class GoldNot:
    body: "GoldFormula"


@dataclass(frozen=True, slots=True)
class GoldJoin:
    connective: Connective
    left: "GoldFormula"
    right: "GoldFormula"


GoldFormula = GoldAtom | GoldNot | GoldJoin


@dataclass(frozen=True, slots=True)
class GoldQuantified:
    """Every atom of `body` has the variable as its subject."""

    universal: bool
    body: GoldFormula


GoldSentence = GoldFormula | GoldQuantified


def denial(sentence: GoldSentence) -> GoldSentence:
    if isinstance(sentence, GoldQuantified):
        return GoldQuantified(not sentence.universal, GoldNot(sentence.body))
    return GoldNot(sentence)


def atoms(formula: GoldFormula) -> list[GoldAtom]:
    if isinstance(formula, GoldAtom):
        return [formula]
    if isinstance(formula, GoldNot):
        return atoms(formula.body)
    return atoms(formula.left) + atoms(formula.right)


def exclusive(sentence: GoldSentence) -> GoldSentence:
    """The sentence with each "or" read as "one but not both"."""
    if isinstance(sentence, GoldQuantified):
        return GoldQuantified(sentence.universal, _exclusive(sentence.body))
    return _exclusive(sentence)


def _exclusive(formula: GoldFormula) -> GoldFormula:
    if isinstance(formula, GoldAtom):
        return formula
    if isinstance(formula, GoldNot):
        return GoldNot(_exclusive(formula.body))
    connective: Connective = "xor" if formula.connective == "or" else formula.connective
    return GoldJoin(connective, _exclusive(formula.left), _exclusive(formula.right))
