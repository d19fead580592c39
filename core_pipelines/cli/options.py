"""The options that several commands share, and the workspace that a command works in."""

from pathlib import Path
from typing import Annotated

import typer

from core_runtime.errors import InputError
from core_runtime.workspace.paths import Workspace


def _outside_target(name: str | None) -> str | None:
    """An empty name, as from an unset variable, must not pass for the packs' own status."""
    if name == "":
        raise InputError("--target is empty. Give the name of a [targets.NAME] table in core.toml.")
    return None if name == "builtin" else name


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Reuse no result of an earlier run.")]
TargetName = Annotated[
    str | None,
    typer.Option(
        "--target",
        metavar="NAME",
        help="An outside assistant, from [targets.NAME] in core.toml.",
        callback=_outside_target,
    ),
]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Run lanes on N local Dask workers.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run lanes on this Dask scheduler's workers.")]


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace.at(context.obj) if context.obj else Workspace.above(Path.cwd())
