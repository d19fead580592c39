"""What starts runs by itself. Sensors ask for promotion or explain a block; the release asset is the lock."""

import time

import dagster as dg

from core_pipelines import tags
from core_pipelines.assets.release import LIVE_RELEASE, ledger_metadata
from core_pipelines.jobs import EVALUATE, NIGHTLY, PROMOTE
from core_pipelines.resources import trigger_of
from core_runtime.errors import InputError
from core_runtime.lifecycle import status
from core_runtime.lifecycle.failed_runs import block_reasons
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.releases.ledger import read_ledger, withdrawn
from core_runtime.workspace.lock import is_busy
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import Schedule

_RUNNING = dg.DefaultSensorStatus.RUNNING
_INTERVAL_SECONDS = 2
# A run that has neither finished nor taken the lock after this long was killed, and must not hold the sensor up.
_START_SECONDS = 120


def change_watcher(workspace: Workspace) -> dg.SensorDefinition:
    @dg.sensor(job=EVALUATE, minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING)
    def evaluate_on_change(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Evaluates the working packs whenever packs/, core.toml, a plug-in or the library changes."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        inputs = inputs_digest(workspace)
        last = context.instance.get_run_records(dg.RunsFilter(tags={tags.SENSOR: "evaluate_on_change"}), limit=1)
        if last and _is_starting(last[0]):
            return dg.SkipReason("A run is about to start, and will read the files as they are then.")
        # A run reads the files when it starts, so it may have seen others than those that it was asked for.
        seen = last[0].dagster_run.tags.get(tags.INPUTS) if last else context.cursor
        if inputs == seen:
            return dg.SkipReason("No input has changed.")
        context.update_cursor(inputs)
        if seen is None and _is_live(workspace):
            return dg.SkipReason("The working packs are live already.")
        # No run key: Dagster would drop an edit that is put back to what it once was.
        return dg.RunRequest(tags={tags.INPUTS: inputs})

    return evaluate_on_change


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
        run = context.dagster_run
        cause = context.failure_event.message or "The run ended early."
        scope, candidate = run.tags.get(tags.SCOPE, "full"), run.tags.get(tags.CANDIDATE)
        reasons = block_reasons(workspace, run.run_id, candidate, trigger_of(run.tags), scope, cause)
        metadata = {
            "blocked_run": dg.MetadataValue.dagster_run(run.run_id),
            "blocked_because": dg.MetadataValue.text("\n".join(reasons)),
        }
        context.instance.report_runless_asset_event(dg.AssetObservation(LIVE_RELEASE, metadata=metadata))

    return record_block


def ledger_watcher(workspace: Workspace) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=_INTERVAL_SECONDS, default_status=_RUNNING)
    def show_ledger(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Puts on live_release what `core rollback` and `core promote` did outside Dagster."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        ledger = read_ledger(workspace)
        if not ledger or ledger[-1].entry_sha256 == context.cursor:
            return dg.SkipReason("The ledger has no new entry.")
        live = ledger[-1]
        if context.instance.has_run(live.run_id):
            return dg.SensorResult(skip_reason="A Dagster run made the last entry.", cursor=live.entry_sha256)
        version = {"dagster/data_version": live.candidate}
        event = dg.AssetMaterialization(LIVE_RELEASE, metadata=ledger_metadata(ledger), tags=version)
        return dg.SensorResult(asset_events=[event], cursor=live.entry_sha256)

    return show_ledger


def nightly_schedule(workspace: Workspace) -> dg.ScheduleDefinition:
    """A malformed `core.toml` must not take the code location down: the sensor has to see it mended."""
    try:
        when, note = workspace.settings().schedule, ""
    except InputError as error:
        when, note = Schedule(), f" It keeps the default time until core.toml is mended: {error}"
        dg.get_dagster_logger().warning(f"The nightly schedule cannot be read.{note}")
    hour, minute = map(int, when.time.split(":"))
    return dg.ScheduleDefinition(
        name="every_night",
        job=NIGHTLY,
        cron_schedule=f"{minute} {hour} * * *",
        execution_timezone=when.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
        description=f"Runs every lane in full, at the time set in core.toml.{note}",
    )


def _is_starting(record: dg.RunRecord) -> bool:
    return not record.dagster_run.is_finished and time.time() - record.create_timestamp.timestamp() < _START_SECONDS


def _is_live(workspace: Workspace) -> bool:
    found = status(workspace)
    return found.live == found.candidate and not found.blockers
