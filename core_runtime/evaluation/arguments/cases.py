"""Generated problems as cases for a lane."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from core_runtime.evaluation.arguments.problems import Problem
from core_runtime.evaluation.arguments.prose import prose_problems
from core_runtime.evaluation.arguments.symbols import symbolic_problems
from core_runtime.evaluation.case import Case, Expectation
from core_runtime.evaluation.eval_context import NULL_AXES

_NO_KNOWLEDGE = replace(NULL_AXES, knowledge_pack_ids=())
_CLASH = Expectation(refusal="inconsistent_premises")


def deduction_cases(seed: int, count: int) -> Iterator[Case]:
    """Exactly `count` distinct arguments in English, one from each band in turn."""
    return _cases(f"deduction-{seed}", prose_problems(seed, count))


def symbolic_cases(seed: int, count: int) -> Iterator[Case]:
    """Exactly `count` distinct propositional problems in symbols, one from each band in turn."""
    return _cases(f"symbolic-{seed}", symbolic_problems(seed, count))


def _cases(prefix: str, problems: Iterable[Problem]) -> Iterator[Case]:
    for number, problem in enumerate(problems, 1):
        expect = _CLASH if problem.gold == "inconsistent" else Expectation(verdict=problem.gold)
        yield Case(
            f"{prefix}-{number:05}", problem.prompt, expect, config=_NO_KNOWLEDGE, origin="generated", band=problem.band
        )
