"""Keeps a library `Run` and its Dagster run in agreement, as it starts and as it ends, and prunes old runs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.metadata import report_check
from core_pipelines.orchestration.assets.release import LIVE_RELEASE, newest_candidate_result
from core_pipelines.orchestration.assets.sources import source_events
from core_pipelines.orchestration.assets.targets import is_target
from core_pipelines.orchestration.internals import hidden_results
from core_runtime.errors import CoreError
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.releases.ledger import read_ledger
from core_runtime.workspace.paths import Workspace

_INTERRUPTED = dg.DagsterExecutionInterruptedError.__name__
_NOT_REACHED = "\n\nThis is its last result: a later run did not reach it."
FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]
# A long history is pruned over several runs, so that none of them is held up.
_MOST_AT_ONCE = 50
_LOST_SECONDS = 3600


@contextmanager
def recorded_in_dagster(run: Run, instance: dg.DagsterInstance) -> Iterator[None]:
    """Use it inside the run, so that the workspace is locked."""
    instance.add_run_tags(run.run_id, {tags.INPUTS: inputs_digest(run.workspace)})
    for event in source_events(instance, run.workspace, folders=False):
        instance.report_runless_asset_event(event)
    try:
        yield
    finally:
        _conclude(run, instance)


def last_run(instance: dg.DagsterInstance, given: dict[str, str]) -> dg.RunRecord | None:
    """The latest run with these tags."""
    return next(iter(instance.get_run_records(dg.RunsFilter(tags=given), limit=1)), None)


def is_under_way(record: dg.RunRecord, seconds: float = _LOST_SECONDS) -> bool:
    """A run that has not finished after so many `seconds` is taken to have been killed, and holds nothing up."""
    return not record.dagster_run.is_finished and time.time() - record.create_timestamp.timestamp() < seconds


def was_cancelled(instance: dg.DagsterInstance, run_id: str) -> bool:
    """Whether someone asked for the run to stop. Dagster may still call it failed."""
    return bool(instance.all_logs(run_id, of_type=dg.DagsterEventType.RUN_CANCELING))


def restate_results(instance: dg.DagsterInstance, run_id: str, inputs: str | None = None) -> None:
    """Report again each red check that a run planned and did not reach, which Dagster would show without its result.

    A green one is repeated only if it was found with these `inputs`.
    """
    for found_by, last in hidden_results(instance, run_id):
        found_by = found_by or str(getattr(last.metadata.get("run"), "run_id", ""))
        earlier = instance.get_run_by_id(found_by) if last.passed and inputs else None
        is_derived = is_target(last.asset_key) or last.asset_key == LIVE_RELEASE
        if not is_derived and (not last.passed or (earlier and earlier.tags.get(tags.INPUTS) == inputs)):
            metadata = {**last.metadata, "not_reached_by": dg.MetadataValue.dagster_run(run_id)}
            about = f"{last.description or ''}".removesuffix(_NOT_REACHED) + _NOT_REACHED
            again = dg.AssetCheckEvaluation(
                last.asset_key, last.check_name, last.passed, metadata, severity=last.severity, description=about
            )
            report_check(instance, found_by, again)


def _conclude(run: Run, instance: dg.DagsterInstance) -> None:
    # Dagster keeps a step's exception to itself, so a failure outside the library's steps must be looked up.
    failures = instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE)
    errors = {str(event.step_key): event.get_dagster_event().step_failure_data.error for event in failures}
    if was_cancelled(instance, run.run_id) or any(
        error and error.cls_name == _INTERRUPTED for error in errors.values()
    ):
        run.cancel()
    judged = run.digest or run.ratifications or run.errors
    for step, error in errors.items() if run.passed else ():
        run.block(step, f"{step} stopped: {(error.cause or error).message.strip() if error else 'no cause was given'}")
    restate_results(instance, run.run_id, inputs_digest(run.workspace) if run.cancelled else None)
    if judged and not run.cancelled and (run.reasons or run.promotion or run.compared):
        report_check(instance, run.run_id, newest_candidate_result(run.reasons))
    if run.passed:
        prune_history(instance, run.workspace)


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
    old = instance.get_run_records(dg.RunsFilter(statuses=FINISHED, created_before=cutoff), ascending=True)
    if ours := [one.dagster_run.run_id for one in old if tags.INPUTS in one.dagster_run.tags]:
        kept = {
            event.run_id
            for record in instance.get_asset_records()
            if (event := record.asset_entry.last_materialization)
        }
        kept.update(ledger[-1].evidence_runs if ledger else ())
        for run_id in [run_id for run_id in ours if run_id not in kept][:_MOST_AT_ONCE]:
            instance.delete_run(run_id)
