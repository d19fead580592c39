"""Keeps what Dagster shows equal to the present state, whoever changed the files or the evidence."""

import time
from collections.abc import Sequence

import dagster as dg

from core_pipelines.orchestration.assets.metadata import Checked, check_key, report_check
from core_pipelines.orchestration.assets.release import release_results
from core_pipelines.orchestration.assets.sources import last_version, materialize
from core_pipelines.orchestration.assets.targets import (
    run_metadata,
    state_metadata,
    target_inputs,
    target_key,
    target_results,
)
from core_pipelines.orchestration.assets.trend import TREND, trend_metadata, trend_version
from core_pipelines.orchestration.internals import check_target, shown_checks
from core_pipelines.orchestration.outline import Outline, target_names
from core_pipelines.orchestration.run_records import FINISHED, is_under_way
from core_runtime.lifecycle.input_digests import file_digests, inputs_digest
from core_runtime.lifecycle.outside.present_state import PresentState, present_states
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.packs.canonical import digest
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import TableStore
from core_runtime.workspace.lock import is_busy
from core_runtime.workspace.paths import Workspace

# What the key cannot see, such as another clone's write to the store, shows within this long.
_REFRESH_SECONDS = 300


def state_watcher(workspace: Workspace, outline: Outline) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=1, default_status=dg.DefaultSensorStatus.RUNNING)
    def show_state(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Shows what `core status` says of each target and of the live release, and adds each run to the trend."""
        instance, is_held = context.instance, is_busy(workspace)
        if (key := f"{evidence_key(instance, workspace)} {is_held}") == context.cursor:
            return dg.SkipReason("Neither the files nor the evidence has changed.")
        for state in present_states(workspace, outline.targets):
            _show_target(instance, state)
        if not is_held:
            _show_checks(instance, release_results(workspace))
            if (version := trend_version(workspace)) and last_version(instance, TREND) != version:
                materialize(instance, TREND, version, trend_metadata(workspace, outline.targets))
        context.update_cursor(key)
        return dg.SkipReason("The present state is shown.")

    return show_state


def evidence_key(instance: dg.DagsterInstance, workspace: Workspace) -> str:
    """Changes whenever a present state, or what Dagster shows of it, may have. It costs far less than the states."""
    store = TableStore(workspace)
    stored = [path.name for table in (tables.RUNS, tables.BLOCKS, tables.APPROVALS) for path in store.files(table)]
    ended = instance.get_run_records(dg.RunsFilter(statuses=FINISHED), limit=1, order_by="update_timestamp")
    files = [inputs_digest(workspace), *(target_inputs(workspace, name) for name in target_names(workspace))]
    others = [file_digests(workspace.root, workspace.verdicts), [one.message for one in stale_packs(workspace)]]
    return digest([stored, [one.storage_id for one in ended], files, others, int(time.time() // _REFRESH_SECONDS)])


def _show_target(instance: dg.DagsterInstance, state: PresentState) -> None:
    key, results = target_key(state.name), target_results(state)
    if _planned(instance, results):
        return
    is_new = state.run and last_version(instance, key) != state.run["run_id"]
    if state.run and is_new:
        materialize(instance, key, state.run["run_id"], run_metadata(state))
    observed = [one.asset_observation for one in instance.fetch_observations(key, limit=1).records]
    if is_new or [one and one.metadata for one in observed] != [state_metadata(state)]:
        instance.report_runless_asset_event(dg.AssetObservation(key, metadata=state_metadata(state)))
    _show_checks(instance, results)


def _show_checks(instance: dg.DagsterInstance, results: Sequence[dg.AssetCheckResult]) -> None:
    """Report each result that Dagster does not show: it shows another, or one of an earlier materialization."""
    if _planned(instance, results):
        return
    shown = shown_checks(instance, list(map(check_key, results)))
    made = check_target(instance, check_key(results[0]).asset_key)
    for one in results:
        last = shown.get(check_key(one), "")
        if isinstance(last, str) or _gist(last) != _gist(one) or not _is_of(last, made.storage_id if made else None):
            report_check(instance, None, one)


def _planned(instance: dg.DagsterInstance, results: Sequence[dg.AssetCheckResult]) -> bool:
    """Whether a run that is under way will give one of them. Dagster shows that as in progress."""
    ids = [one for one in shown_checks(instance, list(map(check_key, results))).values() if isinstance(one, str)]
    return bool(ids) and any(map(is_under_way, instance.get_run_records(dg.RunsFilter(run_ids=ids))))


def _gist(result: Checked) -> tuple[object, ...]:
    return result.passed, result.severity, result.description, result.metadata.get("approval")


def _is_of(shown: dg.AssetCheckEvaluation, materialization: int | None) -> bool:
    return (shown.target_materialization_data and shown.target_materialization_data.storage_id) == materialization
