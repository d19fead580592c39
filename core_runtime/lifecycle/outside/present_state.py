"""A target's present state, from the stored evidence. Dagster, `core status`, the report and the workbench show it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from core_runtime.errors import CoreError
from core_runtime.evaluation.outside.gate import TargetVerdict
from core_runtime.lifecycle.alerts import report_target
from core_runtime.lifecycle.outside.standing import TargetStatus, full_runs, stored_verdict, target_status
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.releases.candidate import form_candidate
from core_runtime.targets.outside.kinds.log import LogSettings
from core_runtime.targets.outside.settings import target_tables
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import BLOCKS, RUNS, TableRow
from core_runtime.workspace.paths import Workspace

PresentResult = Literal["passed", "failed", "undecided", "not_checked", "unusable"]
STOPPED = "stopped"
"""The step, in `blocks`, of a target's full run that ended before it had a result."""


@dataclass(frozen=True, slots=True)
class PresentState:
    """Only `passed` is green: the latest full run was of this target on these packs, and its answers pass today.

    `run` is that run, whatever it was of, and `verdict` is the gate on it. `approval` is about the live packs.
    `is_due` says that the packs or the target differ from `run`, and that it can be asked.
    """

    name: str
    result: PresentResult
    message: str
    approval: TargetStatus | None = None
    run: TableRow | None = None
    verdict: TargetVerdict | None = None
    is_due: bool = False


def working_candidate(workspace: Workspace) -> str | None:
    """None if the packs are behind their sources or are not ratified as they are. `status` says why."""
    try:
        return None if stale_packs(workspace) else form_candidate(workspace).digest
    except CoreError:
        return None


def present_states(workspace: Workspace, names: Iterable[str] | None = None) -> list[PresentState]:
    """Of these targets, or of all. It calls none, and a mistake in one is that target's state."""
    names = list(target_tables(workspace) if names is None else names)
    candidate, states = working_candidate(workspace) if names else None, []
    for name in names:
        try:
            states.append(_present_state(workspace, name, candidate))
        except CoreError as error:
            states.append(PresentState(name, "unusable", str(error)))
    return states


def _present_state(workspace: Workspace, name: str, candidate: str | None) -> PresentState:
    approval, run = target_status(workspace, name), next(reversed(full_runs(workspace, name)), None)
    verdict = stored_verdict(workspace, approval.target, run) if run else None
    content = approval.target.fingerprint, candidate
    differs = not run or (run["fingerprint"], run["candidate"]) != content
    blocks = list(TableStore(workspace).rows(BLOCKS, target=name, candidate=candidate)) if candidate else []
    stops = [row for row in blocks if row["step"] == STOPPED and (not run or row["recorded_at"] > run["recorded_at"])]
    result: PresentResult = "not_checked"
    if not run or not verdict:
        message = "It has no full run yet."
    elif differs:
        own = "Its log, settings" if isinstance(approval.target.settings, LogSettings) else "Its settings, files"
        changed = "The packs" if run["fingerprint"] == content[0] else f"{own} or judge"
        ended = "was undecided" if verdict.result == "undecided" else verdict.result
        message = f"{changed} have changed since its latest run, which {ended}."
    else:
        result, message = verdict.result, " ".join(verdict.reasons) or "It passes on the working packs."
    if stops:
        result = "undecided" if result == "passed" else result
        cause = max(stops, key=lambda row: row["recorded_at"])["reason"]
        message = f"A run stopped with no result: {cause}" + f" {message}" * (result != "undecided")
    untold = [row["reason"] for row in blocks if row["step"] == "webhook" and run and row["run_id"] == run["run_id"]]
    message += "".join(f" Also, {reason}" for reason in untold)
    return PresentState(name, result, message, approval, run, verdict, differs and candidate is not None)


def record_stop(workspace: Workspace, name: str, run_id: str, cause: str) -> None:
    """Store why a full run of the target ended with no result, once, and tell the webhook."""
    store, stamp = TableStore(workspace), Stamp(run_id, working_candidate(workspace), name)
    if not any(list(store.rows(table, run_id=run_id, target=name)) for table in (RUNS, BLOCKS)):
        store.append(BLOCKS, stamp, [{"step": STOPPED, "reason": cause}])
        report_target(workspace, stamp, "undecided", [cause])
