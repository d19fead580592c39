"""`core ui`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import Scheduler, Workers, workspace_of
from core_pipelines.cli.output import echo

if TYPE_CHECKING:
    pass


def ui(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 3000,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Serve Dagster's UI on 127.0.0.1, with the sensors and the nightly schedule running."""
    from core_pipelines.orchestration.ui import serve_ui
    from core_runtime.evaluation.executors.cluster import executor_for

    executor_for(workers, scheduler)
    if workers or scheduler:
        os.environ.update(CORE_WORKERS=str(workers or ""), CORE_SCHEDULER=scheduler or "")
    raise typer.Exit(serve_ui(workspace_of(context), port, echo))
