"""What is reasoned from, and what a decision holds."""

from collections.abc import Sequence
from dataclasses import dataclass

from core_runtime.assistant.knowledge.rows import Evidence
from core_runtime.assistant.reading.logic.formula import Formula, Meaning, Not, Proposition, Symbol
from core_runtime.assistant.reasoning.solver import Solution, solve
from core_runtime.assistant.reasoning.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Given:
    """One thing that may be reasoned from. An `assumed` one comes from the words, and is reported as such."""

    meaning: Meaning
    text: str
    evidence: tuple[Evidence, ...] = ()
    assumed: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    """`solution` is over `givens` and the conclusion's opposite: the clash, or else a counter-situation."""

    verdict: Verdict
    conclusion: Proposition
    givens: tuple[Given, ...]
    symbols: dict[str, Symbol]
    solution: Solution
    assumptions: tuple[str, ...] = ()
    would_settle: str = ""

    @property
    def used(self) -> list[Given]:
        return [self.givens[at] for at in self.solution.clash if at < len(self.givens)]


Premise = tuple[Proposition, Evidence]


def formulas_of(givens: Sequence[Given]) -> list[Formula]:
    return [given.meaning.formula for given in givens]


def verdict_on(premises: Sequence[Formula], goal: Formula) -> Verdict | None:
    """None if the premises are inconsistent."""
    fails, holds = solve([*premises, Not(goal)]).possible, solve([*premises, goal]).possible
    return Verdict.of(None if fails and holds else holds) if fails or holds else None
