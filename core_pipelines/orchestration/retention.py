"""Prunes Dagster's history of runs."""

from datetime import UTC, datetime, timedelta

import dagster as dg

from core_pipelines.orchestration import tags
from core_runtime.errors import CoreError
from core_runtime.releases.ledger import read_ledger
from core_runtime.workspace.paths import Workspace

_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
# A long history is pruned over several runs, so that none of them is held up.
_MOST_AT_ONCE = 50


def prune_history(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Delete CORE's runs that are older than `history_days`.

    A run stays while it holds the latest materialization of any asset, or evaluated the live release.
    """
    try:
        days, ledger = workspace.settings().retention.history_days, read_ledger(workspace)
    except CoreError as error:
        dg.get_dagster_logger().warning(f"Dagster's history was not pruned. {error}")
        return
    cutoff = datetime.now(UTC) - timedelta(days=days)
    old = instance.get_run_records(dg.RunsFilter(statuses=_FINISHED, created_before=cutoff), ascending=True)
    if ours := [one.dagster_run.run_id for one in old if tags.INPUTS in one.dagster_run.tags]:
        kept = {
            event.run_id
            for record in instance.get_asset_records()
            if (event := record.asset_entry.last_materialization)
        }
        kept.update(ledger[-1].evidence_runs if ledger else ())
        for run_id in [run_id for run_id in ours if run_id not in kept][:_MOST_AT_ONCE]:
            instance.delete_run(run_id)
