"""Plays cases through the runtime, counts the outcomes, and decides whether they pass a lane."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from core_runtime.conversation.mounting import Mount
from core_runtime.conversation.response import ChatResponse
from core_runtime.english.terms import counted
from core_runtime.errors import PackError
from core_runtime.evaluation.bench import Bench
from core_runtime.evaluation.grid import Cells, configs
from core_runtime.evaluation.outcomes import CaseResult, InvariantResult, LaneResult, Outcome, Status, Tally
from core_runtime.evaluation.scoring import Case, score
from core_runtime.packs.families import Family
from core_runtime.reading.refusal import RefusalReason

_FAILURES_KEPT = 50


class Scoreboard:
    """One lane's running score."""

    def __init__(self, lane: str, bench: Bench, sink: Callable[[CaseResult], None]) -> None:
        self._lane, self._bench, self._sink = lane, bench, sink
        self._tally = Tally()
        self._origins: dict[str, Tally] = defaultdict(Tally)
        self._bands: dict[str, Tally] = defaultdict(Tally)
        self._excused: Counter[str] = Counter()
        self._failures: list[CaseResult] = []
        self._uncovered: list[CaseResult] = []

    def play(self, case: Case) -> ChatResponse | None:
        response: ChatResponse | None = None
        outcome: Outcome
        mount = self._mount(case)
        try:
            response = self._bench.ask(case)
            outcome, detail = score(case.expect, response)
        except Exception as error:  # noqa: BLE001 - a crash is this case's outcome, and it fails the lane
            outcome, detail = "error", f"{type(error).__name__}: {error}"
        # How often a style may refuse is its own gate's to say, so it does not count against coverage here.
        by_style = response and response.refusal_reason is RefusalReason.STYLE_UNSATISFIED and case.origin != "written"
        excused = outcome == "refused" and bool(case.may_refuse or by_style)
        failed = outcome in ("wrong", "error") or (outcome == "refused" and case.origin == "written" and not excused)
        result = self._row(
            case, mount, response, outcome, failed, f"{case.place}: {detail}" if detail and case.place else detail
        )
        for tally in (self._tally, self._origins[case.origin], *([self._bands[case.band]] if case.band else [])):
            tally.add(outcome)
        self._excused[case.origin] += excused
        if (
            outcome != "correct"
            and not excused
            and len(kept := self._failures if failed else self._uncovered) < _FAILURES_KEPT
        ):
            kept.append(result)
        self._sink(result)
        return response

    def play_grid(self, probes: Iterable[Case], axes: Sequence[Family]) -> Iterator[Cells]:
        mounts = configs(self._bench, axes)
        for probe in probes:
            played = ((config, self.play(replace(probe, config=config))) for config in mounts)
            yield Cells(self._bench, probe, {config: response for config, response in played if response})

    def _mount(self, case: Case) -> Mount:
        try:
            return self._bench.mount(case.config, case.on_probes)
        except PackError as error:
            raise type(error)(f"{case.place or case.id}: its packs cannot be mounted together. {error}") from error

    def _row(
        self, case: Case, mount: Mount, response: ChatResponse | None, outcome: Outcome, failed: bool, detail: str
    ) -> CaseResult:
        return CaseResult(
            *(self._lane, case.id, case.origin, case.band, case.prompt),
            *(mount.register.pack_id, mount.identity.pack_id, mount.lens.id if mount.lens else ""),
            *(mount.style.id if mount.style else "", mount.ethics.id, tuple(mount.knowledge.packs)),
            *(outcome, failed, detail),
            surface=response.surface if response else "",
            trace_hash=response.trace_hash if response else "",
            verdict=response.verdict.value if response and response.verdict else None,
            refusal_reason=response.refusal_reason.value if response and response.refusal_reason else None,
            grounding_source=response.grounding_source.value if response else None,
        )

    def result(self, invariants: tuple[InvariantResult, ...], *, applies: bool) -> LaneResult:
        uncovered = list(self._coverage_reasons())
        reasons = [*self._case_reasons(), *uncovered]
        if applies and not self._tally.total:
            reasons.append("the lane has no case, so it shows nothing. Add one, or remove its folder")
        status: Status = "passed" if self._tally.total else "not_applicable"
        if reasons or any(invariant.status == "failed" for invariant in invariants):
            status = "failed"
        failures = (*self._failures, *(self._uncovered if uncovered else ()))[:_FAILURES_KEPT]
        return LaneResult(
            self._lane,
            status,
            self._tally,
            dict(self._origins),
            dict(self._bands),
            failures,
            tuple(reasons),
            invariants,
        )

    def _case_reasons(self) -> Iterator[str]:
        refused = self._origins["written"].refused - self._excused["written"] if "written" in self._origins else 0
        counts: dict[Outcome, int] = {"wrong": self._tally.wrong, "error": self._tally.error, "refused": refused}
        for outcome, count in counts.items():
            if count:
                first = next(
                    (f", such as {one.case_id} ({one.detail})" for one in self._failures if one.outcome == outcome), ""
                )
                yield f"{counted(count, 'case')} ended {outcome}{first}"

    def _coverage_reasons(self) -> Iterator[str]:
        floor = self._bench.settings.promotion.coverage_floor
        for origin, tally in self._origins.items():
            due = tally.total - self._excused[origin]
            refused = tally.refused - self._excused[origin]
            if origin != "written" and due and (due - refused) / due < floor:
                yield f"{refused} of {due} {origin} cases were refused, and the coverage floor is {100 * floor:g}%"
