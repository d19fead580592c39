"""The resources: one library `Run` for the length of a Dagster run, and the cluster that runs its lanes."""

import os
from collections.abc import Iterator, Mapping

import dagster as dg
from pydantic import Field

from core_pipelines import tags
from core_runtime.errors import InputError
from core_runtime.evaluation.executors.cluster import executor_for
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.input_digests import inputs_digest
from core_runtime.lifecycle.live_nightly import run_live_nightly
from core_runtime.workspace.paths import Workspace


class DaskCluster(dg.ConfigurableResource["DaskCluster"]):
    """Where lanes are run. With neither field set, that is the run's own process."""

    workers: int | None = Field(default=None, description="Start this many Dask workers for the run, on loopback.")
    scheduler: str | None = Field(default=None, description="The address of a running Dask scheduler.")

    @classmethod
    def from_environment(cls) -> "DaskCluster":
        workers = os.environ.get("CORE_WORKERS") or "0"
        if not workers.isdecimal():
            raise InputError(f"CORE_WORKERS is {workers!r}. Set it to a number of workers, or unset it.")
        return cls(workers=int(workers) or None, scheduler=os.environ.get("CORE_SCHEDULER") or None)


def run_resource(workspace: Workspace) -> dg.ResourceDefinition:
    @dg.resource(
        description="Holds the workspace lock, does each step once and writes its rows to the warehouse.",
        required_resource_keys={"cluster"},
    )
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.run and context.instance, "the resource is made only for a run"
        given, run_id = context.run.tags, context.run.run_id
        nightly = given.get(tags.SCOPE) == "nightly"
        executor = executor_for(context.resources.cluster.workers, context.resources.cluster.scheduler)
        if nightly:
            run_live_nightly(workspace, trigger_of(given), executor=executor)
        with Run(workspace, trigger_of(given), run_id, "nightly" if nightly else "full", executor=executor) as held:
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
