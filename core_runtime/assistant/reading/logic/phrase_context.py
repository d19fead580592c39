"""Where in a sentence a phrase stands, and what a connective does to its parts."""

from collections.abc import Sequence
from typing import NamedTuple

from core_runtime.assistant.reading.logic.formula import And, Formula, Not, Or, exclusively


class PhraseContext(NamedTuple):
    """The logical context of a phrase within its sentence.

    `binding` is true where an indefinite may become a conditional's bound variable. `supposed` is true anywhere in a
    condition. `asserted` is false under a negation, a quantifier or a conditional. `under` is the nearest enclosing
    quantifier or negation.
    """

    tense: str = ""
    binding: bool = False
    supposed: bool = False
    asserted: bool = True
    under: str = ""


def connect(connective: str, parts: Sequence[Formula]) -> Formula:
    if connective in ("and", "both", "&"):
        return And(tuple(parts))
    if connective == "one of":
        return exclusively(Or(tuple(parts), connective), (connective,))
    return (
        Not(Or(tuple(parts))) if connective == "neither" else Or(tuple(parts), "" if connective == "∨" else connective)
    )


def within(context: PhraseContext, connective: str) -> PhraseContext:
    """The context for the operands of a connective."""
    if connective in ("and", "both", "&"):
        return context
    denied = connective in ("neither", "not")
    return context._replace(
        binding=False, asserted=context.asserted and not denied, under="not" if denied else context.under
    )
