"""The logic that arguments are generated from: connectives, and at most one quantifier, in front."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

VARIABLE = "?"
Connective = Literal["and", "or", "xor", "implies", "iff"]


class Atom(NamedTuple):
    """A proposition, a property of `subject`, or a relation from it to `target`, which is never the variable."""

    predicate: str
    subject: str = ""
    target: str = ""


@dataclass(frozen=True, slots=True)
class Not:
    body: "Formula"


@dataclass(frozen=True, slots=True)
class Join:
    connective: Connective
    left: "Formula"
    right: "Formula"


Formula = Atom | Not | Join


@dataclass(frozen=True, slots=True)
class Quantified:
    """Every atom of `body` has the variable as its subject."""

    universal: bool
    body: Formula


Sentence = Formula | Quantified


def denial(sentence: Sentence) -> Sentence:
    if isinstance(sentence, Quantified):
        return Quantified(not sentence.universal, Not(sentence.body))
    return Not(sentence)


def atoms(formula: Formula) -> list[Atom]:
    if isinstance(formula, Atom):
        return [formula]
    if isinstance(formula, Not):
        return atoms(formula.body)
    return atoms(formula.left) + atoms(formula.right)


def exclusive(sentence: Sentence) -> Sentence:
    """The sentence with each "or" read as "one but not both"."""
    if isinstance(sentence, Quantified):
        return Quantified(sentence.universal, _exclusive(sentence.body))
    return _exclusive(sentence)


def _exclusive(formula: Formula) -> Formula:
    if isinstance(formula, Atom):
        return formula
    if isinstance(formula, Not):
        return Not(_exclusive(formula.body))
    connective: Connective = "xor" if formula.connective == "or" else formula.connective
    return Join(connective, _exclusive(formula.left), _exclusive(formula.right))
