"""One evaluation of a target on the working packs, be it CORE's runtime or an outside assistant."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from filelock import FileLock

from core_runtime.errors import BlockedError, CoreError, InputError
from core_runtime.evaluation.case import GOLDEN, LOG, Case
from core_runtime.evaluation.eval_context import Scope
from core_runtime.evaluation.executors.executor import Executor
from core_runtime.evaluation.lanes import run_cases
from core_runtime.evaluation.outcomes import LaneResult
from core_runtime.evaluation.outside.coverage import unreached
from core_runtime.evaluation.outside.gate import TargetVerdict
from core_runtime.evaluation.outside.lanes import is_for_any_target, written_case
from core_runtime.evaluation.outside.last_word import read_verdicts
from core_runtime.evaluation.outside.scoring import AnswerScorer, queries_of
from core_runtime.evaluation.registry import Registry
from core_runtime.importing.sheets import read_sheet
from core_runtime.judging.judges import open_judge
from core_runtime.lifecycle.alerts import report_target
from core_runtime.lifecycle.outside.cases import earlier_knowledge, made_cases
from core_runtime.lifecycle.outside.own_cases import OwnCases, golden_cases, log_cases
from core_runtime.lifecycle.outside.present_state import record_stop
from core_runtime.lifecycle.outside.standing import record_answers
from core_runtime.lifecycle.run import Run
from core_runtime.lifecycle.steps import LaneChoice, take_steps
from core_runtime.packs.loader import visible
from core_runtime.ratification.ratifier import MalformedPack, Ratification
from core_runtime.release_format.release import read_head
from core_runtime.releases.approvals import read_approvals
from core_runtime.releases.sharing.cache import pull
from core_runtime.targets.outside.caller_pool import CallerPool
from core_runtime.targets.outside.kinds import load_target
from core_runtime.targets.outside.kinds.log import LogSettings
from core_runtime.targets.outside.kinds.recorded import RecordedSettings
from core_runtime.targets.outside.reply_log import ReplyLog
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import Stamp
from core_runtime.workspace.paths import Workspace


@dataclass(frozen=True, slots=True)
class Request:
    """With no `target`, CORE's runtime is evaluated. `written` has the cases of a `file`, to run in place of `lanes`.

    Only a run of every lane, with no `smoke`, counts for an approval or against one. `fresh` reuses no earlier result,
    nor what an unfinished run was told. `executor` and `guard` are as for `Run`.
    """

    workspace: Workspace
    trigger: str
    target: str | None = None
    lanes: LaneChoice = None
    file: str = ""
    written: Sequence[Case] = ()
    smoke: bool = False
    fresh: bool = False
    run_id: str | None = None
    executor: Executor | None = None
    guard: Callable[[], None] = lambda: None
    on_step: Callable[[str], None] = lambda step: None

    @property
    def is_suite(self) -> bool:
        """Otherwise it is `core eval` of a lone lane or file."""
        return self.trigger != "eval"

    @property
    def is_unwatched(self) -> bool:
        """Otherwise a person, or CI, asked for this evaluation at a terminal and has its result."""
        return self.trigger not in ("eval", "test")


@dataclass(frozen=True, slots=True)
class Calls:
    """What only an outside target's run has: its gate's `verdict`, and the counts of `CallerPool`.

    `skipped` counts the team's cases that it cannot be asked. `withdrawn` says that the run took an approval away.
    `own` tells of its golden sheet or log. `unreached` has the ids of the rows that no case asked about.
    """

    target: OutsideTarget
    verdict: TargetVerdict
    made: int
    resumed: int
    stopped: str
    skipped: int
    withdrawn: bool
    own: OwnCases
    unreached: Sequence[str]


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`error` cut it short. `unusable` is a mistake in the input that left it its other results."""

    run_id: str
    candidate: str | None
    reasons: Sequence[str]
    lanes: Sequence[LaneResult]
    ratifications: Sequence[Ratification] = ()
    malformed: Sequence[MalformedPack] = ()
    unusable: CoreError | None = None
    error: Exception | None = None
    calls: Calls | None = None

    @property
    def passed(self) -> bool:
        return not self.reasons and not self.error


def evaluate(request: Request) -> Evaluation:
    if not request.target:
        return _run_lanes(request)
    request = replace(request, run_id=request.run_id or str(uuid.uuid4()))
    try:
        return ask(plan(request))
    except CoreError as error:
        if request.is_unwatched:
            record_stop(request.workspace, str(request.target), str(request.run_id), str(error))
        raise


def _run_lanes(request: Request) -> Evaluation:
    """A suite reports packs that do not ratify as its result. A lone lane or file has no result without them."""
    workspace, is_suite, error = request.workspace, request.is_suite, None
    for name in () if is_suite else request.lanes or ():
        # A mistyped name is no run, and must not stand in the warehouse as the latest failure.
        Registry().lane(name, {path.name for path in visible(workspace.cases)})
    scope: Scope = "smoke" if request.smoke else "full"
    how = request.trigger, request.run_id, scope, request.on_step
    run, own = Run(workspace, *how, fresh=request.fresh, executor=request.executor, guard=request.guard), []
    try:
        with run:
            take_steps(run, last="ratify")
            if not is_suite:
                _require_ready(run, request, "The packs do not ratify, so nothing was evaluated.")
            if request.file:
                own.append(run_cases(request.file, request.written, run.eval_context()))
                run.block("eval", *own[0].reasons)
            elif request.lanes != ():
                take_steps(run, first="candidate", last="lanes", lanes=request.lanes)
            if is_suite:
                run.check_sources()
    except (CoreError, OSError) as raised:
        error = raised
    found = run.lanes + own, run.ratifications, run.malformed, run.unusable_input
    return Evaluation(run.run_id, run.digest, run.reasons, *found, error)


def _require_ready(run: Run, request: Request, otherwise: str) -> None:
    if not run.passed:
        raise run.unusable_input or BlockedError(otherwise, run.reasons)
    run.registry().check_scorers({request.file: request.written})


@dataclass(frozen=True, slots=True)
class PlannedCases:
    """The cases for an outside target, which is not called until `ask`."""

    request: Request
    target: OutsideTarget
    candidate: str
    scorer: AnswerScorer
    cases: Sequence[Case]
    skipped: int
    started_at: datetime
    own: OwnCases
    unreached: Sequence[str]


def plan(request: Request) -> PlannedCases:
    """Ratify the working packs, and make the cases."""
    workspace, lanes, started_at = request.workspace, request.lanes, tables.now()
    # A model is pinned as it is first opened, and the pin is part of the target's fingerprint.
    judge = open_judge(workspace)
    target = load_target(workspace, str(request.target))
    pull(workspace)
    with Run(workspace, "target", on_step=request.on_step) as run:
        run.check_sources()
        take_steps(run, last="candidate")
        _require_ready(run, request, "The packs are not ready, so nothing was asked.")
        context, candidate = run.eval_context(), run.candidate().candidate
        scorer = AnswerScorer(target, context, run.registry(), judge)
    request.on_step("making cases")
    cases, own, skipped = [written_case("cases", case) for case in request.written], OwnCases(), 0
    if isinstance(target.settings, LogSettings):
        if request.file or not (request.smoke or lanes is None or LOG in lanes):
            raise InputError(f"'{target.name}' is a log, so its rows are its only cases. Run its lane, {LOG}.")
        own = log_cases(workspace, target, smoke=request.smoke)
    elif not request.file:
        own = golden_cases(target) if lanes is None or GOLDEN in lanes else own
        cases = made_cases(workspace, target, candidate, context, lanes, smoke=request.smoke)
        written = (case for lane, some in context.cases.items() if lanes is None or lane in lanes for case in some)
        skipped = sum(not (is_for_any_target(one) or one.is_starter) for one in written)
    cases = [*cases, *own.cases]
    left = [row.id for row in unreached(context.knowledge, cases)] if any(one.rows for one in cases) else []
    return PlannedCases(request, target, candidate, scorer, cases, skipped, started_at, own, left)


def ask(planned: PlannedCases) -> Evaluation:
    """The workspace is not locked while the target is called, so it holds up no release."""
    request, target = planned.request, planned.target
    workspace, stamp = request.workspace, Stamp(request.run_id or str(uuid.uuid4()), planned.candidate, target.name)
    scope = "smoke" if request.smoke else "full" if request.lanes is None and not request.file else "partial"
    if isinstance(target.settings, RecordedSettings):
        target = replace(target, rows=read_sheet(target.root / target.settings.file))
    (folder := workspace.state / "targets").mkdir(exist_ok=True)
    request.on_step("waiting for its turn")
    with FileLock(folder / f"{target.name}.lock"):
        read_approvals(workspace)  # A damaged ledger or verdict must stop the run before it is paid for.
        read_verdicts(workspace)
        # What an unwatched run was told is never resumed: nobody knows that the target has stayed the same since.
        log = ReplyLog(folder / f"{target.name}{'.unwatched' * request.is_unwatched}.jsonl")
        pool = CallerPool(
            target, log, lambda at, due: request.on_step(f"asked {at:,} of {due:,}" if at < due else "scoring")
        )
        keys = list(map(pool.log_key, queries_of(planned.cases, target.settings.repeats)))
        log.forget(keys if request.fresh or request.is_unwatched else ())
        answers = list(planned.scorer.results(planned.cases, pool, earlier_knowledge(workspace, planned.candidate)))
        about = {"started_at": planned.started_at, "trigger": request.trigger, "calls": pool.calls}
        verdict, withdrawn = record_answers(workspace, target, stamp, answers, scope, about)
        log.forget(() if pool.failed else keys)
        if scope == "full":
            planned.own.remember(workspace, target)
    if scope == "full" and not verdict.passed and (request.is_unwatched or _fails_live(workspace, stamp, verdict)):
        report_target(workspace, stamp, verdict.result, verdict.reasons)
    counts = pool.calls, pool.resumed, pool.stopped, planned.skipped
    calls = Calls(target, verdict, *counts, withdrawn, planned.own, planned.unreached)
    return Evaluation(stamp.run_id, stamp.candidate, verdict.reasons, list(verdict.lanes()), calls=calls)


def _fails_live(workspace: Workspace, stamp: Stamp, verdict: TargetVerdict) -> bool:
    head = read_head(workspace)
    return verdict.result == "failed" and head is not None and head.candidate == stamp.candidate
