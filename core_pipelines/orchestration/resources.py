"""The resources: one library `Run` for the length of a Dagster run, and the cluster that runs its lanes."""

import os
from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from core_pipelines.orchestration import tags
from core_pipelines.orchestration.run_records import recorded_in_dagster
from core_runtime.errors import InputError
from core_runtime.evaluation.executors.cluster import executor_for
from core_runtime.lifecycle import Run
from core_runtime.lifecycle.steps import run_live_nightly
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
        scope, trigger = tags.scope_of(context.run), tags.trigger_of(context.run)
        executor = executor_for(context.resources.cluster.workers, context.resources.cluster.scheduler)
        context.instance.add_run_tags(context.run.run_id, {tags.SCOPE: scope})
        if scope == "nightly":
            run_live_nightly(workspace, trigger, executor=executor, run_id=f"{context.run.run_id}:live")
        with (
            Run(workspace, trigger, context.run.run_id, scope, executor=executor) as held,
            recorded_in_dagster(held, context.instance),
        ):
            yield held

    return run


def open_run_resource(held: Run) -> dg.ResourceDefinition:
    """The same resource, for a run that the caller has opened and will close."""

    @dg.resource
    def run(context: dg.InitResourceContext) -> Iterator[Run]:
        assert context.instance, "the resource is made only for a run"
        with recorded_in_dagster(held, context.instance):
            yield held

    return run
