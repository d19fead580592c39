"""Whether an outside assistant's scored answers pass. No I/O."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from core_runtime.assistant.english.terms import counted
from core_runtime.evaluation.outside.paired_test import Paired, Passes, paired_test
from core_runtime.evaluation.outside.target_case import TARGET_OUTCOMES, ScoredAnswer
from core_runtime.ratification.binomial import upper_bound
from core_runtime.targets.outside.settings import TargetSettings

TARGET_CHECKS = {
    "within_max_wrong": "No more of the answers are wrong than max_wrong.",
    "reaches_min_correct": "At least min_correct are correct, of all answers and of those to questions that have one.",
    "no_errors": "Every call gave a reply, after its retries.",
    "no_worse_than_baseline": "An exact paired test over cases finds no drop from the last approval.",
}


@dataclass(frozen=True, slots=True)
class AnswerCounts:
    """`wrong_upper_95` is over the cases that were decided, each wrong if any repeat was, since repeats are alike."""

    correct: int
    refused: int
    wrong: int
    unverified: int
    error: int
    total: int
    wrong_upper_95: float

    @classmethod
    def of(cls, answers: Iterable[ScoredAnswer]) -> "AnswerCounts":
        answers = list(answers)
        counts = Counter(one.outcome for one in answers)
        wrong, right = ({one.case_key for one in answers if one.outcome == name} for name in ("wrong", "correct"))
        correct, refused, mistaken, unverified, error = (counts[name] for name in TARGET_OUTCOMES)
        return cls(
            correct, refused, mistaken, unverified, error, len(answers), upper_bound(len(wrong), len(wrong | right))
        )

    def __str__(self) -> str:
        return ", ".join(f"{getattr(self, name):,} {name}" for name in TARGET_OUTCOMES)


@dataclass(frozen=True, slots=True)
class CasePassRate:
    """`shown` is the case's worst answer."""

    shown: ScoredAnswer
    passes: int
    repeats: int

    @property
    def is_flaky(self) -> bool:
        return 0 < self.passes < self.repeats


@dataclass(frozen=True, slots=True)
class TargetVerdict:
    """`faults` has, for each check that was made, why it failed or else nothing."""

    answers: Sequence[ScoredAnswer]
    faults: dict[str, str]
    paired: Paired | None

    @property
    def passed(self) -> bool:
        return not self.reasons

    @property
    def reasons(self) -> list[str]:
        return [fault for fault in self.faults.values() if fault]

    @property
    def counts(self) -> AnswerCounts:
        return AnswerCounts.of(self.answers)

    @property
    def median_latency_ms(self) -> float | None:
        times = [one.latency_ms for one in self.answers if one.latency_ms is not None]
        return median(times) if times else None

    def grouped(self, field: str) -> dict[str, list[ScoredAnswer]]:
        groups: dict[str, list[ScoredAnswer]] = {}
        for one in self.answers:
            groups.setdefault(getattr(one, field), []).append(one)
        return groups

    def cases(self) -> list[CasePassRate]:
        """The worst come first."""
        order = ("wrong", "error", "unverified", "refused", "correct")
        found = (
            CasePassRate(
                min(own, key=lambda one: order.index(one.outcome)),
                sum(one.outcome == "correct" for one in own),
                len(own),
            )
            for own in self.grouped("case_key").values()
        )
        return sorted(found, key=lambda one: order.index(one.shown.outcome))


def passes_of(answers: Iterable[ScoredAnswer]) -> dict[str, str]:
    passes: dict[str, str] = {}
    for one in sorted(answers, key=lambda one: one.repeat):
        passes[one.case_key] = passes.get(one.case_key, "") + str(int(one.outcome == "correct"))
    return passes


def gate(
    answers: Sequence[ScoredAnswer], settings: TargetSettings, baseline: Passes | None, *, whole: bool
) -> TargetVerdict:
    """A run that is not `whole` has only some lanes, and so may have no question with an answer."""
    counts, due = AnswerCounts.of(answers), AnswerCounts.of(one for one in answers if one.answerable)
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
        cause = Counter(
            one.detail
            for one in answers
            if one.outcome == "error" and not one.detail.startswith(("not asked", "the plain"))
        )
        first = next(iter(cause.most_common(1)), (next(one.detail for one in answers if one.outcome == "error"), 0))[0]
        faults["no_errors"] = f"{counted(counts.error, 'answer')} ended in an error, such as: {first}."
    paired = paired_test(baseline, passes_of(answers)) if baseline else None
    if paired and paired.cases:
        faults["no_worse_than_baseline"] = paired.is_worse * (
            f"Of {paired.cases:,} cases, {paired.worse:,} did worse than in the last approval and {paired.better:,} "
            f"better, which chance would give with p = {paired.chance:.2g}."
        )
    return TargetVerdict(answers, faults, paired)
