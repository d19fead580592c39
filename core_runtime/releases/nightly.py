"""Which failures of nightly runs still stand against a candidate. Only a later nightly run lifts one."""

from collections.abc import Sequence

from core_runtime.releases.evidence import PASSING
from core_runtime.warehouse.store import TableStore
from core_runtime.warehouse.tables import BLOCKS, LANE_SUMMARIES, RUNS, TableRow
from core_runtime.workspace.paths import Workspace

NO_VERDICT = ("regressions", "promote")
"""The steps that compare a candidate with what is live. Their failure does not stand against the candidate itself."""


def nightly_failures(workspace: Workspace, candidate: str) -> list[str]:
    store = TableStore(workspace)
    summaries, runs, blocks = (list(store.rows(table, candidate=candidate)) for table in (LANE_SUMMARIES, RUNS, BLOCKS))
    return standing_failures(summaries, runs, blocks)


def standing_failures(summaries: Sequence[TableRow], runs: Sequence[TableRow], blocks: Sequence[TableRow]) -> list[str]:
    """The lanes whose latest nightly result failed, and what else stopped a nightly run since every lane last ran."""
    in_order = sorted(summaries, key=lambda row: row["recorded_at"])
    latest = {row["lane"]: row for row in in_order if row["scope"] == "nightly"}
    found = [
        (row["run_id"], f"lane {lane}: {reason}")
        for lane, row in latest.items()
        if row["status"] not in PASSING
        for reason in row["reasons"] or ["it failed."]
    ]
    lanes = {row["lane"] for row in summaries}
    renewed = min(row["recorded_at"] for row in latest.values()) if lanes and lanes == latest.keys() else None
    failed = {
        row["run_id"]
        for row in runs
        if row["scope"] == "nightly" and row["passed"] is False and (renewed is None or row["recorded_at"] >= renewed)
    }
    found += [
        (row["run_id"], row["reason"]) for row in blocks if row["run_id"] in failed and row["step"] not in NO_VERDICT
    ]
    return [f"nightly run {run_id[:8]} failed: {reason}" for run_id, reason in dict.fromkeys(found)]
