"""The resource that holds one library `Run` for the length of one Dagster run."""

from collections.abc import Iterator, Mapping

import dagster as dg

from core_pipelines import tags
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.inputs import inputs_digest
from core_runtime.lifecycle.watch import watch_live
from core_runtime.packs.workspace import Workspace


def run_resource(workspace: Workspace) -> dg.ResourceDefinition:
    @dg.resource(description="Holds the workspace lock, does each step once and writes its rows to the warehouse.")
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.instance, "the resource is made only for a run"
        given, run_id = context.run.tags, context.run.run_id
        nightly = given.get(tags.SCOPE) == "nightly"
        if nightly:
            watch_live(workspace, trigger_of(given))
        with Run(workspace, trigger_of(given), run_id, "nightly" if nightly else "full") as held:
            context.instance.add_run_tags(run_id, {tags.INPUTS: inputs_digest(workspace)})
            yield held
            adopt_failures(held, context.instance)

    return run


def trigger_of(given: Mapping[str, str]) -> str:
    if tags.SCHEDULE in given:
        return "schedule"
    return "sensor" if tags.SENSOR in given else "ui"


def adopt_failures(run: Run, instance: dg.DagsterInstance) -> None:
    """Dagster keeps a step's exception to itself, so a failure outside the library's steps must be looked up."""
    if run.passed:
        for event in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_FAILURE):
            error = event.get_dagster_event().step_failure_data.error
            cause = (error.cause or error).message.strip() if error else "no cause was given"
            run.block(str(event.step_key), f"{event.step_key} stopped: {cause}")
