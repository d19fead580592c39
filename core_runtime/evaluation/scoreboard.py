"""Runs cases against a target, counts the outcomes, and decides whether they pass a lane."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

from core_runtime.assistant.conversation.mount import Mount
from core_runtime.assistant.english.terms import counted
from core_runtime.assistant.knowledge.rows import Row
from core_runtime.assistant.reading.refusal import RefusalReason
from core_runtime.errors import PackError, raise_if_interrupted
from core_runtime.evaluation.case import Case
from core_runtime.evaluation.eval_context import EvalContext
from core_runtime.evaluation.invariant import Invariant, InvariantTally
from core_runtime.evaluation.outcomes import CaseResult, CheckStatus, InvariantResult, LaneResult, Outcome, Tally
from core_runtime.evaluation.places import document_and_section
from core_runtime.evaluation.scorers import score
from core_runtime.evaluation.ways import WAYS, shortfall, way_of
from core_runtime.targets.target import Answer

_FAILURES_KEPT, _ASKED_AT_ONCE = 50, 100
_STARTER = "starter"
_WRITTEN = ("written", _STARTER)


@dataclass(slots=True)
class Score:
    """A shard's counts and first failures, in constant memory. A lane's score is the sum of its shards' scores.

    `excused` counts the refusals that are allowed, and `uncovered` holds those that count against coverage.
    `wrong_matches` counts the labels that were wrongly matched, which a licence bounds and so does not forbid.
    `origins` keeps the starter cases apart: they are reported as self-tests, and must pass as any written case must.
    """

    origins: dict[str, Tally] = field(default_factory=dict)
    bands: dict[str, Tally] = field(default_factory=dict)
    excused: dict[str, int] = field(default_factory=dict)
    failures: list[CaseResult] = field(default_factory=list)
    uncovered: list[CaseResult] = field(default_factory=list)
    invariants: dict[str, InvariantTally] = field(default_factory=dict)
    wrong_matches: int = 0

    @property
    def tally(self) -> Tally:
        return sum(self.origins.values(), Tally())

    @property
    def is_sound(self) -> bool:
        """Whether nothing in it fails a lane by itself."""
        return not self.failures and not any(seen.is_broken for seen in self.invariants.values())

    def add(self, other: "Score") -> None:
        for mine, theirs in ((self.origins, other.origins), (self.bands, other.bands)):
            mine |= {name: mine.get(name, Tally()) + tally for name, tally in theirs.items()}
        self.excused |= {origin: self.excused.get(origin, 0) + count for origin, count in other.excused.items()}
        self.wrong_matches += other.wrong_matches
        self.failures = [*self.failures, *other.failures][:_FAILURES_KEPT]
        self.uncovered = [*self.uncovered, *other.uncovered][:_FAILURES_KEPT]
        for name, seen in other.invariants.items():
            self.invariants.setdefault(name, InvariantTally(seen.somewhere)).add(seen)

    def result(self, lane: str, invariants: tuple[InvariantResult, ...], floor: float, *, applies: bool) -> LaneResult:
        tally, uncovered = self.tally, list(self._coverage_reasons(floor))
        reasons = [*self._case_reasons(), *uncovered]
        if applies and not tally.total:
            reasons.append("the lane has no case, so it shows nothing. Add one, or remove its folder")
        status: CheckStatus = "passed" if tally.total else "not_applicable"
        if reasons or any(invariant.status == "failed" for invariant in invariants):
            status = "failed"
        failures = (*self.failures, *(self.uncovered if uncovered else ()))[:_FAILURES_KEPT]
        origins = dict(self.origins)
        if starter := origins.pop(_STARTER, None):
            origins["generated"] = origins.get("generated", Tally()) + starter
        return LaneResult(lane, status, tally, origins, self.bands, failures, tuple(reasons), invariants)

    def _case_reasons(self) -> Iterator[str]:
        refused = sum(self.origins.get(name, Tally()).refused - self.excused.get(name, 0) for name in _WRITTEN)
        wrong = self.tally.wrong - self.wrong_matches
        counts: dict[Outcome, int] = {"wrong": wrong, "error": self.tally.error, "refused": refused}
        for outcome, count in counts.items():
            if count:
                first = next(
                    (f", such as {one.case_id} ({one.detail})" for one in self.failures if one.outcome == outcome), ""
                )
                yield f"{counted(count, 'case')} ended {outcome}{first}"

    def _coverage_reasons(self, floor: float) -> Iterator[str]:
        for origin, tally in self.origins.items():
            excused = self.excused.get(origin, 0)
            due, refused = tally.total - excused, tally.refused - excused
            if origin not in _WRITTEN and due and (due - refused) / due < floor:
                yield f"{refused} of {due} {origin} cases were refused, and the coverage floor is {100 * floor:g}%"


def _may_refuse(case: Case, answer: Answer) -> bool:
    # How often a style may refuse is its own gate's to say, so it does not count against coverage here.
    by_style = answer.refusal_reason == RefusalReason.STYLE_UNSATISFIED and case.origin != "written"
    return case.may_refuse or by_style


def _answering(case: Case, answer: Answer, outcome: Outcome, mount: Mount) -> Row | None:
    """The row that the case names, or else the one that a correct answer cites."""
    knowledge, named = mount.knowledge, case.label.rows if case.label else case.expect.cites
    in_any_pack = (f"{pack_id}:{name}" for name in named[:1] for pack_id in knowledge.packs)
    cited = (one.id for one in answer.evidence if outcome == "correct")
    return next(
        filter(None, map(knowledge.row, chain(named, in_any_pack, [case.id.removeprefix("fact:")], cited))), None
    )


class Scoreboard:
    """Keeps the `score` of one shard of a lane, and hands each case's result to `sink`."""

    def __init__(
        self, lane: str, context: EvalContext, sink: Callable[[CaseResult], None], invariants: Iterable[Invariant] = ()
    ) -> None:
        self.lane, self.context, self.score, self._sink = lane, context, Score(), sink
        self._on_every_answer = [one for one in invariants if one.on_answer]

    def invariant_tally(self, invariant: Invariant) -> InvariantTally:
        return self.score.invariants.setdefault(invariant.name, InvariantTally(invariant.somewhere))

    def run_all(self, cases: Iterable[Case]) -> None:
        """Ask the target the cases, some at a time, then score each answer and count its outcome, in order."""
        waiting = iter(cases)
        while some := list(islice(waiting, _ASKED_AT_ONCE)):
            self.run(some)

    def run(self, cases: Sequence[Case]) -> list[Answer]:
        """Like `run_all`, for cases that are few enough to return their answers."""
        mounts = list(map(self._mount, cases))
        answers = self.context.answers(cases)
        for each in zip(cases, mounts, answers, strict=True):
            self._score(*each)
        return answers

    def _score(self, case: Case, mount: Mount, answer: Answer) -> None:
        outcome: Outcome
        if answer.error:
            outcome, detail = "error", answer.error
        elif label := case.label:
            case = replace(case, band=(way := way_of(label, answer)))
            outcome, detail = WAYS[way], shortfall(label, answer, way)
        else:
            try:
                outcome, detail = score(case, answer, self.context.scorers)
            except Exception as error:  # noqa: BLE001 - a crash of a scorer is this case's result
                raise_if_interrupted(error)
                outcome, detail = "error", f"{type(error).__name__}: {error}"
        for invariant in () if answer.error else self._on_every_answer:
            self.invariant_tally(invariant).see(invariant.on_answer, case, answer)
        excused = outcome == "refused" and _may_refuse(case, answer)
        failed = outcome in ("wrong", "error") or (outcome == "refused" and case.origin == "written" and not excused)
        if outcome == "wrong" and case.label and answer.matched:
            self.score.wrong_matches, failed = self.score.wrong_matches + 1, False
        detail = f"{case.place}: {detail}" if detail and case.place else detail
        origin = _STARTER if case.is_starter else case.origin
        self._count(self._row(case, mount, answer, outcome, failed, detail), origin, excused=excused)

    def _count(self, result: CaseResult, origin: str, *, excused: bool) -> None:
        kept = self.score
        for tallies, name in ((kept.origins, origin), (kept.bands, result.band)):
            if name:
                (tallies.get(name) or tallies.setdefault(name, Tally())).add(result.outcome)
        shown = kept.failures if result.failed else kept.uncovered
        if excused:
            kept.excused[origin] = kept.excused.get(origin, 0) + 1
        elif (result.failed or result.outcome == "refused") and len(shown) < _FAILURES_KEPT:
            shown.append(result)
        self._sink(result)

    def _mount(self, case: Case) -> Mount:
        try:
            return self.context.mount(case.config, case.on_probes)
        except PackError as error:
            raise type(error)(f"{case.place or case.id}: its packs cannot be mounted together. {error}") from error

    def _row(self, case: Case, mount: Mount, answer: Answer, outcome: Outcome, failed: bool, detail: str) -> CaseResult:
        document, section = document_and_section(None if case.on_probes else _answering(case, answer, outcome, mount))
        return CaseResult(
            self.lane,
            case.id,
            case.counted_as,
            case.band,
            case.prompt,
            outcome,
            failed,
            detail,
            answer.text,
            answer.verdict,
            answer.trace_hash or "",
            answer.refusal_reason,
            answer.grounding_source,
            mount.register.pack_id,
            mount.identity.pack_id,
            mount.lens.id if mount.lens else "",
            mount.style.id if mount.style else "",
            mount.ethics.id,
            tuple(mount.knowledge.packs),
            document=document,
            section=section,
            metadata=case.metadata,
        )
