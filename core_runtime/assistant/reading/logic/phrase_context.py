"""Where in a sentence a phrase stands, and what a connective does to its parts."""

from collections.abc import Sequence
from typing import NamedTuple

from core_runtime.assistant.reading.logic.formula import And, Formula, Not, Or, exclusively


class PhraseContext(NamedTuple):
    """Where in a sentence a phrase stands.

    `binding` is true where an indefinite may become a rule's variable; `supposed`, anywhere in a condition;
    `under` is the nearest quantifier or negation above it.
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


def within(setting: PhraseContext, connective: str) -> PhraseContext:
    if connective in ("and", "both", "&"):
        return setting
    denied = connective in ("neither", "not")
    return setting._replace(
        binding=False, asserted=setting.asserted and not denied, under="not" if denied else setting.under
    )
