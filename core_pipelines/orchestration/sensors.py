"""What starts runs by itself. Sensors ask for promotion or explain a block; the release asset is the lock."""

import json
import os

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.origins import record_imported
from core_pipelines.orchestration.assets.release import LIVE_RELEASE, release_metadata
from core_pipelines.orchestration.assets.sources import DATA_VERSION, origin_key, source_events
from core_pipelines.orchestration.assets.targets import is_target, stored_run_id
from core_pipelines.orchestration.jobs import EVALUATE, IMPORT, NIGHTLY, PROMOTE
from core_pipelines.orchestration.outline import Outline, outline_key
from core_pipelines.orchestration.run_records import is_under_way, last_run, restate_results, was_cancelled
from core_runtime.importing.reimport import source_state
from core_runtime.lifecycle import status
from core_runtime.lifecycle.failed_runs import block_reasons, record_cancelled
from core_runtime.lifecycle.input_digests import file_digests, inputs_digest
from core_runtime.lifecycle.outside.present_state import record_stop
from core_runtime.packs.canonical import digest
from core_runtime.releases.ledger import read_ledger, withdrawn
from core_runtime.releases.sharing.cache import pull
from core_runtime.workspace.lock import is_busy
from core_runtime.workspace.paths import SOURCE_RECORD, Workspace

_RUNNING = dg.DefaultSensorStatus.RUNNING
# The daemon looks at its sensors every five seconds, and this makes each of them due every time.
_INTERVAL_SECONDS = 1
RELOADS_VARIABLE = "CORE_RELOADS_DEFINITIONS"
"""Set by `core ui`, which loads the definitions again as soon as their outline changes."""
# A run that has neither finished nor taken the lock after this long was killed, and must not hold the sensor up.
_START_SECONDS = 120


def build_sensors(workspace: Workspace, outline: Outline) -> list[dg.SensorDefinition]:
    others = (edit_watcher, promotion_requester, block_recorder, ledger_watcher, cancel_recorder)
    following = [source_watcher(workspace, outline)] if outline.followed else []
    return [change_watcher(workspace, outline), *(build(workspace) for build in others), *following]


def source_watcher(workspace: Workspace, outline: Outline) -> dg.SensorDefinition:
    @dg.sensor(job=IMPORT, minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING)
    def import_on_change(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Imports a source that has changed. If that fails, it waits for the source or the pack to change again."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        last = last_run(context.instance, {tags.SENSOR: "import_on_change"})
        if last and is_under_way(last, _START_SECONDS):
            return dg.SkipReason("An import is about to start.")
        interrupted = last and last.dagster_run.tags.get(tags.INPUTS) == tags.INTERRUPTED
        # For each pack: its files as the last tick saw them, and whether they have been dealt with.
        cursor, due = json.loads(context.cursor or "{}"), []
        folders = {name: folder for name, folder in workspace.followed_packs().items() if name in outline.followed}
        cursor = {name: cursor.get(name, [None, False]) for name in folders}
        for name, folder in folders.items():
            state, (seen, handled) = source_state(workspace, folder), cursor[name]
            own = (folder, folder / SOURCE_RECORD) if state.is_stale else ()
            now = digest([state.version, [file_digests(workspace.root, path) for path in own]])
            # A save or a checkout takes several steps, so the files must stand still for a tick.
            cursor[name] = [now, now == seen]
            if now == seen and state.is_stale and (not handled or interrupted):
                due.append(origin_key(name))
            elif now == seen and not handled:
                record_imported(context.instance, workspace, state)
        context.update_cursor(json.dumps(cursor))
        return dg.RunRequest(asset_selection=due) if due else dg.SkipReason("No source has a change to import.")

    return import_on_change


def change_watcher(workspace: Workspace, outline: Outline) -> dg.SensorDefinition:
    @dg.sensor(job=EVALUATE, minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING)
    def evaluate_on_change(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Evaluates the working packs whenever packs/, core.toml, a plug-in or the library changes."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        inputs = inputs_digest(workspace)
        last = last_run(context.instance, {tags.SENSOR: "evaluate_on_change"})
        if last and is_under_way(last, _START_SECONDS):
            return dg.SkipReason("A run is about to start, and will read the files as they are then.")
        # A run reads the files when it starts, so it may have seen others than those that it was asked for.
        seen = last.dagster_run.tags.get(tags.INPUTS) if last else context.cursor
        if inputs == seen:
            return dg.SkipReason("No input has changed.")
        if os.environ.get(RELOADS_VARIABLE) and outline_key(workspace) != outline.key:
            return dg.SkipReason(
                "A pack, lane or plug-in was added or removed. The run starts once the graph shows it."
            )
        context.update_cursor(inputs)
        if seen is None and _is_live(workspace):
            return dg.SkipReason("The working packs are live already.")
        # No run key: Dagster would drop an edit that is put back to what it once was.
        return dg.RunRequest(tags={tags.INPUTS: inputs})

    return evaluate_on_change


def edit_watcher(workspace: Workspace) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING)
    def show_edits(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Gives each edited source a new data version, so that what depends on it shows as unsynced."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        if (inputs := inputs_digest(workspace)) == context.cursor:
            return dg.SkipReason("No input has changed.")
        return dg.SensorResult(asset_events=[*source_events(context.instance, workspace, folders=True)], cursor=inputs)

    return show_edits


def promotion_requester(workspace: Workspace) -> dg.SensorDefinition:
    @dg.run_status_sensor(
        run_status=dg.DagsterRunStatus.SUCCESS,
        monitored_jobs=[EVALUATE, NIGHTLY],
        request_job=PROMOTE,
        minimum_interval_seconds=_INTERVAL_SECONDS,
        default_status=_RUNNING,
        description="Asks for the promotion of a candidate that passed, unless core.toml sets promotion to manual.",
    )
    def promote_on_pass(context: dg.RunStatusSensorContext) -> dg.RunRequest | dg.SkipReason:
        given = context.dagster_run.tags
        if tags.TRIGGER in given:
            return dg.SkipReason("`core run` decides on promotion itself.")
        if tags.CANDIDATE not in given:
            return dg.SkipReason("The run formed no candidate.")
        if given.get(tags.INPUTS) != inputs_digest(workspace):
            return dg.SkipReason("The working files have changed since the run started.")
        if workspace.settings().promotion.mode == "manual":
            return dg.SkipReason("Promotion is manual: run `core promote`, or materialize live_release.")
        if number := withdrawn(read_ledger(workspace)).get(given[tags.CANDIDATE]):
            return dg.SkipReason(f"This candidate was rolled back in entry {number}: only a person promotes it again.")
        return dg.RunRequest(run_key=context.dagster_run.run_id, tags={tags.EXPECTED: given[tags.CANDIDATE]})

    return promote_on_pass


def block_recorder(workspace: Workspace) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        minimum_interval_seconds=_INTERVAL_SECONDS,
        default_status=_RUNNING,
        description="Records why a failed run is blocked, on live_release and, if the run died, in the warehouse.",
    )
    def record_block(context: dg.RunFailureSensorContext) -> None:
        run, instance = context.dagster_run, context.instance
        cause, candidate = context.failure_event.message or "The run ended early.", run.tags.get(tags.CANDIDATE)
        if was_cancelled(instance, run.run_id):
            _close_cancelled(instance, workspace, run)
            return
        restate_results(instance, run.run_id)
        if _asks_only_targets(run):
            for name in (key.path[-1] for key in run.asset_selection or ()):
                record_stop(workspace, name, stored_run_id(run, name), cause)
            return
        if not (
            reasons := block_reasons(workspace, run.run_id, candidate, tags.trigger_of(run), tags.scope_of(run), cause)
        ):
            return
        metadata = {
            "blocked_run": dg.MetadataValue.dagster_run(run.run_id),
            "blocked_because": dg.MetadataValue.text("\n".join(reasons)),
        }
        instance.report_runless_asset_event(dg.AssetObservation(LIVE_RELEASE, metadata=metadata))

    return record_block


def cancel_recorder(workspace: Workspace) -> dg.SensorDefinition:
    @dg.run_status_sensor(
        run_status=dg.DagsterRunStatus.CANCELED, minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING
    )
    def record_cancel(context: dg.RunStatusSensorContext) -> None:
        """Gives the checks that a cancelled run did not reach their results back, and the run its row in SQL."""
        _close_cancelled(context.instance, workspace, context.dagster_run)

    return record_cancel


def _close_cancelled(instance: dg.DagsterInstance, workspace: Workspace, run: dg.DagsterRun) -> None:
    restate_results(instance, run.run_id, inputs_digest(workspace))
    if not _asks_only_targets(run):
        record_cancelled(workspace, run.run_id, tags.trigger_of(run), tags.scope_of(run))


def ledger_watcher(workspace: Workspace) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING)
    def show_ledger(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Puts on live_release what `core rollback` and `core promote` did outside Dagster, in any workspace."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        pull(workspace)
        ledger = read_ledger(workspace)
        if not ledger or ledger[-1].entry_sha256 == context.cursor:
            return dg.SkipReason("The ledger has no new entry.")
        live = ledger[-1]
        if context.instance.get_run_by_id(live.run_id):
            return dg.SensorResult(skip_reason="A Dagster run made the last entry.", cursor=live.entry_sha256)
        metadata = release_metadata(context.instance, workspace, ledger)
        event = dg.AssetMaterialization(LIVE_RELEASE, metadata=metadata, tags={DATA_VERSION: live.candidate})
        return dg.SensorResult(asset_events=[event], cursor=live.entry_sha256)

    return show_ledger


def _asks_only_targets(run: dg.DagsterRun) -> bool:
    """Such a run's failure says nothing of the packs."""
    selected = run.asset_selection or ()
    return run.job_name == tags.TARGETS_JOB or (bool(selected) and all(map(is_target, selected)))


def _is_live(workspace: Workspace) -> bool:
    found = status(workspace)
    return found.live == found.candidate and not found.blockers
