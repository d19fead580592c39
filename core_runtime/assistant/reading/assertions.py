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
    """`claims` are those of its sentences that are about terms which the packs know."""

    intent: ClassVar[Intent] = Intent.STATEMENT
    propositions: tuple[Proposition, ...]
    claims: tuple[Question | None, ...]

    def signature(self) -> list[object]:
        return [self.intent.value, *_formulas(self.propositions)]


@dataclass(frozen=True, slots=True)
class Enquiry:
    intent: ClassVar[Intent] = Intent.VERIFICATION
    proposition: Proposition

    def signature(self) -> list[object]:
        return [self.intent.value, *_formulas([self.proposition])]
