"""Why a finished run was blocked, even one that died before it could say."""

from core_runtime.lifecycle.alerts import report_nightly
from core_runtime.warehouse.catalog import ensure_catalog
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import BLOCKS, RUNS
from core_runtime.workspace.paths import Workspace

_UNKNOWN = {"started_at": None, "seed": None, "promoted": None}


def block_reasons(
    workspace: Workspace, run_id: str, candidate: str | None, trigger: str, scope: str, cause: str
) -> list[str]:
    """The stored reasons of a failed run. If it left none, `cause` is stored; if it left no row, one is written.

    A run that recorded itself as cancelled has no reasons.
    """
    ensure_catalog(workspace)
    store, stamp = TableStore(workspace), Stamp(run_id, candidate)
    recorded = list(store.rows(RUNS, run_id=run_id))
    if any(row["passed"] is None for row in recorded):
        return []
    reasons = [row["reason"] for row in store.rows(BLOCKS, run_id=run_id)]
    if not reasons:
        store.append(BLOCKS, stamp, [{"step": "run", "reason": cause}])
    if not recorded:
        store.append(RUNS, stamp, [{"trigger": trigger, "scope": scope, "passed": False, **_UNKNOWN}])
        if scope == "nightly":
            report_nightly(workspace, stamp, reasons or [cause])
    return reasons or [cause]


def record_cancelled(workspace: Workspace, run_id: str, trigger: str, scope: str) -> None:
    """Give a run its row, with no verdict, if it was cancelled before it could write one."""
    if not is_recorded(workspace, run_id):
        ensure_catalog(workspace)
        row = {"trigger": trigger, "scope": scope, "passed": None, **_UNKNOWN}
        TableStore(workspace).append(RUNS, Stamp(run_id, None), [row])


def is_recorded(workspace: Workspace, run_id: str) -> bool:
    """Whether a run has its row in `runs`. One that died has none."""
    return bool(list(TableStore(workspace).rows(RUNS, run_id=run_id)))
