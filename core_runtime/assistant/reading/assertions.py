"""Typed readings that hold logic: arguments, statements, and yes-or-no questions about what was told."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from core_runtime.assistant.reading.logic.formula import Proposition
from core_runtime.assistant.reading.question import Intent, Question


def _formulas(propositions: Iterable[Proposition]) -> list[object]:
    return [[repr(meaning.formula) for meaning in proposition.meanings] for proposition in propositions]


@dataclass(frozen=True, slots=True)
class Argument:
    intent: ClassVar[Intent] = Intent.DEDUCTION
    premises: tuple[Proposition, ...]
    conclusion: Proposition

    def signature(self) -> list[object]:
        return [self.intent.value, *_formulas((*self.premises, self.conclusion))]


@dataclass(frozen=True, slots=True)
class Statement:
    """Sentences that the user asserts, one proposition each.

    `claims` is parallel to `propositions`: the sentence as a claim between terms that the packs know, or else None.
    """

    intent: ClassVar[Intent] = Intent.STATEMENT
    propositions: tuple[Proposition, ...]
    claims: tuple[Question | None, ...]

    def signature(self) -> list[object]:
        return [self.intent.value, *_formulas(self.propositions)]


@dataclass(frozen=True, slots=True)
class Enquiry:
    """A yes-or-no question as a logical proposition, to be decided from told statements and the packs."""

    intent: ClassVar[Intent] = Intent.VERIFICATION
    proposition: Proposition

    def signature(self) -> list[object]:
        return [self.intent.value, *_formulas([self.proposition])]
