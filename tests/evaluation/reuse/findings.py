"""A whole run, and what it found apart from when and by whom."""

from core_runtime.errors import CoreError
from core_runtime.lifecycle import Run
from core_runtime.packs.families import FAMILIES
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import TableStore

_COMPARED = (tables.GATE_RESULTS, tables.CASE_RESULTS, tables.INVARIANT_RESULTS, tables.LANE_SUMMARIES)
_OF_THE_RUN = ("run_id", "recorded_at", "reused", "reused_from")


def evaluate(workspace, lanes=None, **options):
    with Run(workspace, "test", **options) as run:
        try:
            for family in FAMILIES.values():
                run.ratify(family)
            for name in (lanes or run.lane_names()) if run.passed else ():
                run.lane(name)
        except CoreError:
            if options.get("executor"):
                raise
    return run


def stored(run, table):
    return list(TableStore(run.workspace).rows(table, run_id=run.run_id))


def findings(run):
    """Each table's rows. A lane's are in the order of playing."""
    found = {"reasons": [reason.replace(str(run.workspace.root), "") for reason in run.reasons]}
    for table in _COMPARED:
        rows = [{key: row[key] for key in row if key not in _OF_THE_RUN} for row in stored(run, table)]
        found[table.name] = sorted(rows, key=lambda row: row.get("lane") or row["family"])
    return found


def ran(run):
    """Why each pack and part ran."""
    return {(row["step"], row["part"]): row["why"] for row in stored(run, tables.REUSE) if row["why"]}
