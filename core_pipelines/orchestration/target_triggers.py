"""What starts an outside target's run by itself, if its `run` setting asks for that."""

import json

import dagster as dg

from core_pipelines.orchestration.assets.sources import DATA_VERSION
from core_pipelines.orchestration.assets.targets import target_key
from core_pipelines.orchestration.jobs import TARGETS, nightly_schedule
from core_pipelines.orchestration.outline import Outline
from core_runtime.errors import CoreError
from core_runtime.lifecycle.outside.standing import has_changed, targets_that_run
from core_runtime.targets.outside.kinds import load_target
from core_runtime.workspace.lock import is_busy
from core_runtime.workspace.paths import Workspace

_INTERVAL_SECONDS = 5


def target_schedule(workspace: Workspace, outline: Outline) -> dg.ScheduleDefinition:
    night = nightly_schedule(outline)

    @dg.schedule(
        job=TARGETS,
        cron_schedule=night.cron_schedule,
        execution_timezone=night.execution_timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def targets_every_night() -> list[dg.RunRequest] | dg.SkipReason:
        """Asks each target that sets run = "nightly"."""
        names = [name for name in targets_that_run(workspace, "nightly") if name in outline.targets]
        requests = [dg.RunRequest(run_key=name, asset_selection=[target_key(name)]) for name in names]
        return requests or dg.SkipReason("No target asks to be run nightly.")

    return targets_every_night


def target_watcher(workspace: Workspace, outline: Outline) -> dg.SensorDefinition:
    @dg.sensor(job=TARGETS, minimum_interval_seconds=_INTERVAL_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def targets_on_change(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Asks each target that sets run = "on_change", once for each fingerprint and candidate."""
        event = context.instance.get_latest_materialization_event(dg.AssetKey("candidate"))
        formed = event and event.asset_materialization and event.asset_materialization.tags
        if not formed or is_busy(workspace):
            return dg.SkipReason("The candidate is still to be formed, or a run holds the workspace.")
        requested, requests, faults = json.loads(context.cursor or "{}"), [], []
        for name in (name for name in targets_that_run(workspace, "on_change") if name in outline.targets):
            try:
                now = [load_target(workspace, name).fingerprint, formed[DATA_VERSION]]
                if requested.get(name) != now and has_changed(workspace, name, formed[DATA_VERSION]):
                    requests.append(dg.RunRequest(asset_selection=[target_key(name)]))
                requested[name] = now
            except CoreError as error:
                faults.append(str(error))
        why = None if requests else " ".join(faults) or "No target has a change to be run for."
        return dg.SensorResult(requests, why, cursor=json.dumps(requested))

    return targets_on_change
