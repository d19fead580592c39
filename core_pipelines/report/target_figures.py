"""Each outside target's present state and latest full run, for the report to set side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core_runtime.evaluation.outcomes import CaseResult, Tally, tallies
from core_runtime.evaluation.outside.causes import Retrieval
from core_runtime.evaluation.outside.gate import CasePassRate, pass_rates
from core_runtime.lifecycle.outside.present_state import PresentState


@dataclass(frozen=True, slots=True)
class TargetFigures:
    """Of the latest full run, which `present` may say is out of date. `cases` are those not always correct."""

    present: PresentState
    answers: Sequence[CaseResult]
    counts: Tally
    lanes: dict[str, Tally]
    cases: Sequence[CasePassRate]
    tokens: int
    retrieval: Retrieval

    @property
    def name(self) -> str:
        return self.present.name

    @property
    def state(self) -> str:
        """Of its approval."""
        return self.present.approval.state if self.present.approval else "unusable"


def target_figures(present: PresentState) -> TargetFigures:
    answers = present.verdict.answers if present.verdict else ()
    cases = [one for one in pass_rates(answers) if one.passes < one.repeats]
    used = {(one.prompt, one.voice, one.repeat): one for one in answers}.values()
    tokens = sum((one.prompt_tokens or 0) + (one.completion_tokens or 0) for one in used)
    counts = Tally.of(answers), tallies(answers, "lane")
    return TargetFigures(present, answers, *counts, cases, tokens, Retrieval.of(answers))


def offending_runs(text: str, offending: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is one of the offending sentences."""
    for sentence in offending:
        before, found, after = text.partition(sentence)
        if found:
            yield from ((before, False), (found, True))
            text = after
    yield text, False
