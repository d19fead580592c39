"""The inputs and the result of a deduction."""

from collections.abc import Sequence
from dataclasses import dataclass

from core_runtime.assistant.knowledge.rows import Evidence
from core_runtime.assistant.reading.logic.formula import Formula, Meaning, Not, Proposition, Symbol
from core_runtime.assistant.reasoning.solver import Solution, solve
from core_runtime.assistant.reasoning.verdict import Verdict


@dataclass(frozen=True, slots=True)
class Given:
    """One premise for the solver. An `assumed` one was implied by the wording, and is reported as an assumption."""

    meaning: Meaning
    text: str
    evidence: tuple[Evidence, ...] = ()
    assumed: bool = False


@dataclass(frozen=True, slots=True)
class Decision:
    """A verdict, with what is needed to explain it.

    `solution` is for `givens` plus one last formula: the conclusion if it is refuted, and otherwise its negation. It
    holds the unsatisfiable core or, for `UNKNOWN`, a counterexample. `would_settle` describes a missing assumption.
    """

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
    """Whether the premises entail the goal, refute it or leave it unknown. None if they are inconsistent."""
    fails, holds = solve([*premises, Not(goal)]).possible, solve([*premises, goal]).possible
    return Verdict.of(None if fails and holds else holds) if fails or holds else None
