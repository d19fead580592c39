"""Keeps a library `Run` and its Dagster run in agreement, as it starts and as it ends."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.metadata import report_check
from core_pipelines.orchestration.assets.release import NEWEST_CANDIDATE, newest_candidate_result
from core_pipelines.orchestration.assets.sources import source_events
from core_pipelines.orchestration.internals import hidden_failures
from core_pipelines.orchestration.retention import prune_history
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import inputs_digest

_INTERRUPTED = dg.DagsterExecutionInterruptedError.__name__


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


def was_cancelled(instance: dg.DagsterInstance, run_id: str) -> bool:
    """Whether someone asked for the run to stop. Dagster may still call it failed."""
    return bool(instance.all_logs(run_id, of_type=dg.DagsterEventType.RUN_CANCELING))


def restate_failures(instance: dg.DagsterInstance, run_id: str) -> None:
    """Report again each red check that a run planned and did not reach, which Dagster would show without its result."""
    for failure in hidden_failures(instance, run_id):
        metadata = {**failure.metadata, "not_reached_by": dg.MetadataValue.dagster_run(run_id)}
        about = "This is its last result. A later run did not reach it."
        result = dg.AssetCheckResult(passed=False, metadata=metadata, severity=failure.severity, description=about)
        report_check(instance, None, failure.asset_check_key, result)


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
    restate_failures(instance, run.run_id)
    if judged and not run.cancelled and (run.reasons or run.promotion or run.compared):
        report_check(instance, run.run_id, NEWEST_CANDIDATE, newest_candidate_result(run.reasons))
    if run.passed:
        prune_history(instance, run.workspace)
