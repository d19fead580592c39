"""What starts an outside target's run by itself, if its `run` setting asks for that."""

import json

import dagster as dg

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.assets.targets import TARGET_TAG, target_inputs, target_key
from core_pipelines.orchestration.jobs import TARGETS, nightly_schedule
from core_pipelines.orchestration.outline import Outline
from core_pipelines.orchestration.run_records import is_under_way, last_run
from core_pipelines.orchestration.shown_state import evidence_key
from core_runtime.lifecycle.outside.present_state import present_states
from core_runtime.lifecycle.outside.standing import targets_that_run
from core_runtime.packs.canonical import digest
from core_runtime.workspace.lock import is_busy
from core_runtime.workspace.paths import Workspace

_INTERVAL_SECONDS = 1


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
        requests = [_request(name, {}, name) for name in names]
        return requests or dg.SkipReason("No target asks to be run nightly.")

    return targets_every_night


def target_watcher(workspace: Workspace, outline: Outline) -> dg.SensorDefinition:
    @dg.sensor(job=TARGETS, minimum_interval_seconds=_INTERVAL_SECONDS, default_status=dg.DefaultSensorStatus.RUNNING)
    def targets_on_change(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        """Asks each target that sets run = "on_change", whenever it or the packs differ from its latest run."""
        if is_busy(workspace):
            return dg.SkipReason("A run or an import holds the workspace.")
        instance, cursor, requests = context.instance, json.loads(context.cursor or "{}"), []
        following, evidence = targets_that_run(workspace, "on_change"), evidence_key(instance, workspace)
        for name in outline.targets:
            last, wanting = (last_run(instance, tag) for tag in ({TARGET_TAG: name}, {tags.WANTS + name: "true"}))
            if last and is_under_way(last):
                continue
            is_due = wanting is not None and (not last or last.storage_id < wanting.storage_id)
            seen, inputs = cursor.get(name, ["", ""]), target_inputs(workspace, name)
            if name in following and seen[0] != evidence:
                [state] = present_states(workspace, [name])
                now = digest([inputs, state.is_due, state.run and state.run["run_id"]])
                # A run that was cancelled or came to nothing is not repeated until something changes.
                was_tried = seen[1] == now and last and last.dagster_run.tags.get(tags.INPUTS) == inputs
                is_due, cursor[name] = is_due or (state.is_due and not was_tried), [evidence, now]
            requests += [_request(name, {tags.INPUTS: inputs})] * is_due
        why = None if requests else "No target has a change to be asked about."
        return dg.SensorResult(requests, why, cursor=json.dumps(cursor))

    return targets_on_change


def _request(name: str, given: dict[str, str], run_key: str | None = None) -> dg.RunRequest:
    return dg.RunRequest(run_key, asset_selection=[target_key(name)], tags={TARGET_TAG: name, **given})
