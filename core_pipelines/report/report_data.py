"""Reads all that the report shows. A part that cannot be made leaves its reason, and the others are still shown."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from core_pipelines.report.match_figures import MatchFigures, match_figures
from core_pipelines.report.report_metrics import Reach, RegisterGrid, orthogonality_grid, reach
from core_pipelines.report.target_figures import TargetFigures, target_figures
from core_pipelines.report.trends import Trend, trends
from core_runtime.assistant.conversation.mount import RuntimeConfig
from core_runtime.errors import CoreError, InputError, PackError
from core_runtime.evaluation.outcomes import CaseResult
from core_runtime.evaluation.outside.gate import CasePassRate
from core_runtime.lifecycle import Status, status
from core_runtime.lifecycle.outside.present_state import present_states
from core_runtime.packs.conflict import Conflict
from core_runtime.release_format.release import Release
from core_runtime.releases.diff import explain
from core_runtime.releases.diff.compare import Diff, compare, unanswered
from core_runtime.releases.sides import Side, live_side, named_side, release_side, scorers_for, working_side
from core_runtime.targets.outside.kinds import load_target
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import TableRow
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import BUILTIN

_RUNS_SHOWN = 40


@dataclass(slots=True)
class ReportData:
    """`lanes` and their `failing` cases are of this candidate alone. `faults` are by part.

    Each of `runs` has its `lanes`, and as `release` the ledger entry that it made, if any.
    If `released`, the report is of a release and not of the working packs.
    """

    name: str
    at: datetime
    status: Status
    diff: Diff | None = None
    grid: RegisterGrid | None = None
    reach: list[Reach] = field(default_factory=list)
    lanes: list[TableRow] = field(default_factory=list)
    gates: list[TableRow] = field(default_factory=list)
    failing: list[CasePassRate] = field(default_factory=list)
    trends: list[Trend] = field(default_factory=list)
    runs: list[TableRow] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    released: bool = False
    conflicts: list[Conflict] = field(default_factory=list)
    matching: list[MatchFigures] = field(default_factory=list)
    targets: list[TargetFigures] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        """The three values that scripts rely on. `status.state` is finer."""
        if self.status.blockers:
            return "blocked"
        return "live" if self.status.live == self.status.candidate else "ready"


def gather(workspace: Workspace, target: str | None = None) -> ReportData:
    """Writes nothing, calls nothing and takes no lock. With `target`, the other outside targets are left out."""
    found = ReportData(workspace.root.name, tables.now(), status(workspace))
    only = [load_target(workspace, target).name] if target else None
    with _noting(found, "targets"):
        found.targets = list(map(target_figures, present_states(workspace, only)))
    with _noting(found, "trends"):
        found.trends = trends(workspace, [BUILTIN, *(one.name for one in found.targets)])
    # Once the working packs are live, the changes to show are those that their release made.
    last = (found.status.number or 1) - 1 if found.status.state == "live" else 0
    before = partial(named_side, workspace, str(last)) if last else partial(live_side, workspace)
    return _filled(found, workspace, before, lambda: working_side(workspace))


def gather_release(workspace: Workspace, release: Release, number: int) -> ReportData:
    """The same of ledger entry `number`, with its changes from the entry before, whatever the working packs are."""
    digest = release.candidate
    found = ReportData(workspace.root.name, tables.now(), Status(digest, number, digest, (), (), (), ()), released=True)
    return _filled(
        found,
        workspace,
        lambda: named_side(workspace, str(number - 1)) if number > 1 else None,
        lambda: release_side(release, f"release {number}"),
    )


def _filled(
    found: ReportData, workspace: Workspace, before: Callable[[], Side | None], after: Callable[[], Side]
) -> ReportData:
    """A side is opened within the parts that need it, so that a fault in it leaves the others standing."""
    with _noting(found, "diff", "grid", "reach", "matching"):
        side = after()
        found.conflicts = side.conflicts
        with _noting(found, "diff"):
            found.diff = _diff(workspace, before(), side)
        if not found.released:
            found.status = _with_findings(found.status, side, found.diff)
        with _noting(found, "grid"):
            found.grid = orthogonality_grid(side.context)
        with _noting(found, "reach"):
            found.reach = reach(side.context, [answer for one in found.targets for answer in one.answers])
        with _noting(found, "matching"):
            found.matching = list(match_figures(side))
    with _noting(found, "results"):
        _add_results(found, TableStore(workspace))
    return found


def _diff(workspace: Workspace, before: Side | None, after: Side) -> Diff:
    try:
        after.check()
        return compare(before, after, scorers_for(workspace, before, after))
    except (InputError, PackError) as error:
        return unanswered(before, after, error)


def _with_findings(standing: Status, side: Side, diff: Diff | None) -> Status:
    """The report asks the working packs, so it can know that an edit is blocked before it is evaluated."""
    if not standing.blockers:
        return standing
    reasons = [*map(str, side.faults), *(explain.blocking(diff) if diff else ())]
    reasons += [one.describe() for one in side.conflicts if one.blocks]
    if not side.faults:
        try:
            side.context.mount(RuntimeConfig())
        except CoreError as error:
            reasons += str(error).splitlines()
    new = [reason for reason in reasons if not any(reason in known for known in standing.blockers)]
    return replace(standing, blockers=(*standing.blockers, *new))


def _add_results(found: ReportData, store: TableStore) -> None:
    summaries = sorted(store.rows(tables.LANE_SUMMARIES), key=lambda row: row["recorded_at"])
    by_run: dict[str, list[TableRow]] = {}
    for row in summaries:
        by_run.setdefault(row["run_id"], []).append(row)
    runs = sorted(store.rows(tables.RUNS), key=lambda row: row["recorded_at"])
    releases = {row["run_id"]: row for row in store.rows(tables.RELEASES)}
    runs = [run | {"lanes": by_run.get(run["run_id"], []), "release": releases.get(run["run_id"])} for run in runs]
    found.runs = [run for run in runs if run["lanes"] or run["promoted"] or not run["passed"]][-_RUNS_SHOWN:]

    if last := store.latest(tables.RATIFICATIONS, candidate=found.status.candidate):
        found.gates = [
            row for row in store.rows(tables.GATE_RESULTS, run_id=last["run_id"]) if row["passed"] is not None
        ]

    candidate = found.status.candidate
    latest = {row["lane"]: row for row in summaries if row["scope"] != "smoke" and row["candidate"] == candidate}
    invariants = list(store.rows(tables.INVARIANT_RESULTS, candidate=candidate)) if latest else []
    for lane in (row for row in latest.values() if row["status"] == "failed"):
        rows = store.rows(tables.CASE_RESULTS, run_id=lane["run_id"], columns=CaseResult._fields)
        own = (CaseResult._make(map(row.get, CaseResult._fields)) for row in rows if row["lane"] == lane["lane"])
        found.failing += [CasePassRate(one, 0, 1) for one in own if one.failed]
    found.lanes = [
        row | {"invariants": [one for one in invariants if (one["lane"], one["run_id"]) == (lane, row["run_id"])]}
        for lane, row in sorted(latest.items(), key=lambda item: (item[1]["status"] != "failed", item[0]))
    ]


@contextmanager
def _noting(found: ReportData, *parts: str) -> Iterator[None]:
    try:
        yield
    except CoreError as error:
        found.faults |= dict.fromkeys(parts, str(error))
