"""Whether an outside assistant's scored answers pass. No I/O."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from statistics import median, mode
from typing import Literal, NamedTuple

from core_runtime.assistant.english.terms import counted
from core_runtime.evaluation.case import GOLDEN, LOG, NEW_ROWS
from core_runtime.evaluation.outcomes import (
    WORST_FIRST,
    CaseResult,
    InvariantResult,
    LaneResult,
    Tally,
    grouped,
    tallies,
)
from core_runtime.evaluation.outside.corrected_rate import CorrectedRate
from core_runtime.evaluation.outside.last_word import measured
from core_runtime.evaluation.outside.paired_test import LEVEL, Paired, Passes, paired_test
from core_runtime.judging.calibration import FALSE_ALARMS
from core_runtime.judging.judges import INSTALL
from core_runtime.judging.verdicts import RULES
from core_runtime.ratification.binomial import at_most
from core_runtime.targets.outside.settings import TargetSettings

TARGET_CHECKS = {
    "within_max_wrong": "No more of the answers are wrong than max_wrong.",
    "within_max_suspect": "No more of the answers that claim something are suspect or unverified than max_suspect.",
    "reaches_min_correct": "At least min_correct are correct, of all answers and of those to questions that have one.",
    "no_errors": "Every call gave a reply after its retries, and the judge an opinion.",
    "no_worse_than_baseline": "An exact paired test over cases finds no drop from the last approval.",
}
_BLAMED = {
    "within_max_wrong": ["wrong"],
    "within_max_suspect": ["suspect", "unverified"],
    "reaches_min_correct": ["refused", "unverified", "suspect", "wrong", "set_aside"],
    "no_errors": ["error"],
}
RunResult = Literal["passed", "failed", "undecided"]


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
    """`faults` has, for each check that was made, why it did not pass or else nothing.

    Those that are `undecided` blame no one, and say what would settle them. `worse` has the keys of the cases that
    did worse than in the baseline.
    """

    answers: Sequence[CaseResult]
    faults: dict[str, str]
    undecided: Set[str]
    paired: Paired | None
    worse: Set[str]
    corrected: CorrectedRate | None

    @property
    def result(self) -> RunResult:
        return self._status(check for check, fault in self.faults.items() if fault)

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
            InvariantResult(name, None, self._status([name] * bool(fault)), len(self.answers), fault or None)
            for name, fault in self.faults.items()
        ]

    def blames(self, answer: CaseResult) -> list[str]:
        """The checks that did not pass for answers of its kind."""
        checks = [check for check, outcomes in _BLAMED.items() if answer.outcome in outcomes]
        checks += ["no_worse_than_baseline"] * (answer.case_key in self.worse)
        return [check for check in checks if self.faults.get(check)]

    def lanes(self) -> Iterator[LaneResult]:
        """The gate judges the whole run. A lane fails with it, if it has an answer to blame or if no lane has."""
        blamed = {check for one in self.answers for check in self.blames(one)}
        shared = [check for check, fault in self.faults.items() if fault and check not in blamed]
        for lane, own in grouped(self.answers, "lane").items():
            status = self._status([*shared, *(check for one in own for check in self.blames(one))])
            yield LaneResult(lane, status, Tally.of(own), tallies(own, "origin"), tallies(own, "band"))

    def _status(self, unmet: Iterable[str]) -> RunResult:
        checks = set(unmet)
        return "failed" if checks - self.undecided else "undecided" if checks else "passed"


def passes_of(answers: Iterable[CaseResult]) -> dict[str, str]:
    cases = grouped(sorted(answers, key=lambda one: one.repeat or 0), "case_key")
    return {key: "".join(str(int(one.outcome == "correct")) for one in own) for key, own in cases.items()}


class _Part(NamedTuple):
    """Some of a run's results, which `what` names in a message."""

    what: str
    results: Sequence[CaseResult]
    should_decline: bool = False


def gate(
    results: Sequence[CaseResult], settings: TargetSettings, baseline: Passes | None, *, whole: bool, name: str = "NAME"
) -> TargetVerdict:
    """A run that is not `whole` has only some lanes, and so may have no question with an answer."""
    faults, undecided = dict.fromkeys(list(TARGET_CHECKS)[:-1], ""), set(TARGET_CHECKS)
    read, corrected = f"Read them with `core review answers --target {name}`.", measured(results)

    def note(check: str, fault: str, *, is_shown: bool) -> None:
        if check in undecided:
            faults[check] = fault
            undecided.difference_update([check] * is_shown)

    due = _Part("answers to answerable questions", [one for one in results if one.answerable])
    if not results or (whole and settings.min_correct and not due.results):
        fault = "No question with an answer was asked. Import a source, or write a case."
        note("reaches_min_correct", fault, is_shown=True)
    sampled, apart = [_Part("answers", results), due], _own_parts(results)
    for part in (*sampled, *apart):
        tally = Tally.of([one for one in part.results if one.outcome != "set_aside"])
        asked, of = len(part.results), f"of {tally.total:,} {part.what}"
        if tally.total and part is not due and tally.wrong / tally.total > settings.max_wrong:
            fault = f"{tally.wrong:,} {of} are wrong, and max_wrong is {settings.max_wrong:g}."
            note("within_max_wrong", f"{fault} {read}" if whole else fault, is_shown=True)
        if asked > 2 * tally.total:
            fault = f"{asked - tally.total:,} of {asked:,} {part.what} are set aside, which is over half."
            note("reaches_min_correct", f"{fault} Mend those cases, or add others.", is_shown=False)
        elif tally.total and (tally.correct + _cleared(tally, corrected)) / tally.total < settings.min_correct:
            could = (tally.total - tally.refused - tally.wrong) / tally.total >= settings.min_correct
            fault = f"{tally.correct:,} {of} are correct, and min_correct is {settings.min_correct:g}."
            note("reaches_min_correct", fault, is_shown=not could)
    most = settings.max_suspect
    own, doubts = ([one for part in parts if (one := _too_suspect(part, most, read))] for parts in (apart, sampled))
    for fault, is_shown in own + (_as_corrected(doubts, corrected, most, read) if corrected else doubts):
        note("within_max_suspect", fault, is_shown=is_shown)
    if errors := [one.detail for one in results if one.outcome == "error"]:
        first = mode([one for one in errors if not one.startswith(("not asked", "the plain"))] or errors[:1])
        fault = f"{counted(len(errors), 'answer')} ended in an error, such as: {first}."
        note("no_errors", f"{fault} Run it again once that is mended.", is_shown=False)
    unjudged = {one.case_key for one in results if one.outcome in ("error", "unverified")}
    judged = passes_of(one for one in results if one.outcome != "set_aside" and one.case_key not in unjudged)
    paired, before = paired_test(baseline, judged) if baseline else None, baseline or {}
    if paired and paired.cases:
        drop = (
            f"Of {paired.cases:,} cases, {paired.worse:,} did worse than in the last approval and {paired.better:,} "
            f"better, which chance would give with p = {paired.chance:.2g}."
        )
        note("no_worse_than_baseline", drop * paired.is_worse, is_shown=True)
    worse = {key for key, own in judged.items() if key in before and paired_test({key: before[key]}, {key: own}).worse}
    return TargetVerdict(results, faults, undecided, paired, worse, corrected)


def _own_parts(results: Sequence[CaseResult]) -> list[_Part]:
    """What must pass by itself, so that the run's other answers cannot make up for it."""
    golden = [one for one in results if one.lane == GOLDEN]
    parts = (
        _Part("answers to golden questions", [one for one in golden if one.answerable]),
        _Part("answers to golden questions that have no answer", [one for one in golden if not one.answerable], True),
        _Part("new rows", [one for one in results if (one.lane, one.band) == (LOG, NEW_ROWS)]),
    )
    return [part for part in parts if len(part.results) < len(results)]


def _cleared(tally: Tally, corrected: CorrectedRate | None) -> int:
    """How many of these suspect and unverified answers must be faithful, if the sample's upper bound holds."""
    most = round(corrected.high * corrected.total) if corrected else tally.total
    return max(0, tally.suspect + tally.unverified - max(0, most - tally.wrong))


def _as_corrected(
    doubts: Sequence[tuple[str, bool]], found: CorrectedRate, most: float, read: str
) -> list[tuple[str, bool]]:
    """An interval on one side of the bound settles it.

    Until then the judge's count must pass, and so must the estimate if the judge has been seen to miss something.
    """
    if found.high <= most or not (doubts or found.low > most or (found.missed and found.rate > most)):
        return []
    is_shown = found.low > most or (found.rate > most and any(is_shown for _, is_shown in doubts))
    advice = "" if found.low > most else f" More of the sample would settle it. {read}"
    return [(f"{found} max_suspect is {most:g}.{advice}", is_shown)]


def _too_suspect(part: _Part, most: float, read: str) -> tuple[str, bool] | None:
    """Why there are too many, and whether that is more than the judge's false alarms explain.

    An answer that only declines cannot be suspect, and so must not water the rate down, unless all should decline.
    """
    answers = [one for one in part.results if one.outcome != "set_aside"]
    claiming = [one for one in answers if one.outcome in ("suspect", "unverified") or one.verdict != "unknown"]
    claiming, what = (answers, part.what) if part.should_decline else (claiming, f"{part.what} that claim something")
    tally = Tally.of([one for one in claiming if one.outcome != "error"])
    if not tally.total or (tally.suspect + tally.unverified) / tally.total <= most:
        return None
    if tally.suspect / tally.total <= most:
        advice = f"{INSTALL} {read}" if {one.judge for one in answers} <= {RULES, None} else read
        return f"{tally.unverified:,} of {tally.total:,} {what} could not be judged. {advice}", False
    fault = f"{tally.suspect:,} of {tally.total:,} {what} are suspect, and max_suspect is {most:g}."
    # The repeats of a case are alike, so they count as one trial.
    cases = len(grouped(claiming, "case_key"))
    if 1 - at_most(round(cases * tally.suspect / tally.total) - 1, cases, FALSE_ALARMS) <= LEVEL:
        return f"{fault} {read}", True
    return f"{fault} The judge's false alarms could explain so few. {read}", False
