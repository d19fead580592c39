"""Whether an outside assistant's scored answers pass. No I/O."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median, mode
from typing import NamedTuple

from core_runtime.assistant.english.terms import counted
from core_runtime.evaluation.outcomes import (
    WORST_FIRST,
    CaseResult,
    CheckStatus,
    InvariantResult,
    LaneResult,
    Tally,
    grouped,
    tallies,
)
from core_runtime.evaluation.outside.paired_test import Paired, Passes, paired_test
from core_runtime.targets.outside.settings import TargetSettings

TARGET_CHECKS = {
    "within_max_wrong": "No more of the answers are wrong than max_wrong.",
    "reaches_min_correct": "At least min_correct are correct, of all answers and of those to questions that have one.",
    "no_errors": "Every call gave a reply, after its retries.",
    "no_worse_than_baseline": "An exact paired test over cases finds no drop from the last approval.",
}
_BLAMED = {"within_max_wrong": ["wrong"], "no_errors": ["error"], "reaches_min_correct": ["refused", "unverified"]}


class CasePassRate(NamedTuple):
    """`shown` is the case's worst answer."""

    shown: CaseResult
    passes: int
    repeats: int

    @property
    def is_flaky(self) -> bool:
        return 0 < self.passes < self.repeats

    @property
    def columns(self) -> dict[str, object]:
        rate = {"pass_rate": self.passes / self.repeats, "repeats": self.repeats, "flaky": self.is_flaky}
        return self.shown._asdict() | rate


def pass_rates(answers: Iterable[CaseResult]) -> list[CasePassRate]:
    """The worst come first."""

    def rank(one: CaseResult) -> int:
        return WORST_FIRST.index(one.outcome)

    cases = grouped(answers, "case_key").values()
    found = (CasePassRate(min(own, key=rank), sum(one.outcome == "correct" for one in own), len(own)) for own in cases)
    return sorted(found, key=lambda one: rank(one.shown))


@dataclass(frozen=True, slots=True)
class TargetVerdict:
    """`faults` has, for each check that was made, why it failed or else nothing."""

    answers: Sequence[CaseResult]
    faults: dict[str, str]
    paired: Paired | None

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def reasons(self) -> list[str]:
        return [fault for fault in self.faults.values() if fault]

    @property
    def median_latency_ms(self) -> float | None:
        times = [one.latency_ms for one in self.answers if one.latency_ms is not None]
        return median(times) if times else None

    @property
    def checks(self) -> list[InvariantResult]:
        return [
            InvariantResult(name, None, "failed" if fault else "passed", len(self.answers), fault or None)
            for name, fault in self.faults.items()
        ]

    def blames(self, answer: CaseResult) -> bool:
        """Whether it is of a kind that the run failed for."""
        return any(self.faults[check] and answer.outcome in outcomes for check, outcomes in _BLAMED.items())

    def lanes(self) -> Iterator[LaneResult]:
        """The gate judges the whole run. A lane fails with it, if it has an answer that is to blame."""
        for lane, own in grouped(self.answers, "lane").items():
            status: CheckStatus = "failed" if any(map(self.blames, own)) else "passed"
            yield LaneResult(lane, status, Tally.of(own), tallies(own, "origin"), tallies(own, "band"))


def passes_of(answers: Iterable[CaseResult]) -> dict[str, str]:
    cases = grouped(sorted(answers, key=lambda one: one.repeat or 0), "case_key")
    return {key: "".join(str(int(one.outcome == "correct")) for one in own) for key, own in cases.items()}


def gate(
    answers: Sequence[CaseResult], settings: TargetSettings, baseline: Passes | None, *, whole: bool
) -> TargetVerdict:
    """A run that is not `whole` has only some lanes, and so may have no question with an answer."""
    counts, due = Tally.of(answers), Tally.of([one for one in answers if one.answerable])
    faults = dict.fromkeys(list(TARGET_CHECKS)[:-1], "")
    if counts.total and counts.wrong / counts.total > settings.max_wrong:
        faults["within_max_wrong"] = (
            f"{counts.wrong:,} of {counts.total:,} answers are wrong, and max_wrong is {settings.max_wrong:g}."
        )
    if not counts.total or (whole and not due.total):
        faults["reaches_min_correct"] = "No question with an answer was asked. Import a source, or write a case."
    for tally, what in ((counts, "answers"), (due, "answers to questions that have one")):
        if tally.total and (not tally.correct or tally.correct / tally.total < settings.min_correct):
            limit = f"min_correct is {settings.min_correct:g}" if settings.min_correct else "at least one must be"
            faults["reaches_min_correct"] = f"{tally.correct:,} of {tally.total:,} {what} are correct, and {limit}."
    if counts.error:
        details = [one.detail for one in answers if one.outcome == "error"]
        causes = [one for one in details if not one.startswith(("not asked", "the plain"))]
        first = mode(causes or details[:1])
        faults["no_errors"] = f"{counted(counts.error, 'answer')} ended in an error, such as: {first}."
    paired = paired_test(baseline, passes_of(answers)) if baseline else None
    if paired and paired.cases:
        faults["no_worse_than_baseline"] = paired.is_worse * (
            f"Of {paired.cases:,} cases, {paired.worse:,} did worse than in the last approval and {paired.better:,} "
            f"better, which chance would give with p = {paired.chance:.2g}."
        )
    return TargetVerdict(answers, faults, paired)
