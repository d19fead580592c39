"""The options that several commands share, and the workspace that a command works in."""

from pathlib import Path
from typing import Annotated

import typer

from core_runtime.workspace.paths import Workspace

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Reuse no result of an earlier run.")]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Run lanes on N local Dask workers.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run lanes on this Dask scheduler's workers.")]


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace.at(context.obj) if context.obj else Workspace.above(Path.cwd())
