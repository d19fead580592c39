"""The options that several commands share, and the workspace that a command works in."""

from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.output import warn
from core_runtime.errors import InputError, IntegrityError, StoreError
from core_runtime.workspace.paths import MARKER, Workspace


def outside_target(name: str | None) -> str | None:
    """An empty name, as from an unset variable, must not pass for the packs' own status."""
    if name == "":
        raise InputError("--target is empty. Give the name of a [targets.NAME] table in core.toml.")
    return None if name == "builtin" else name


AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Fresh = Annotated[bool, typer.Option("--fresh", help="Reuse no result of an earlier run.")]
AcceptRevert = Annotated[
    bool, typer.Option("--accept-revert", help="Go on although this undoes a later release or a rollback.")
]
TargetName = Annotated[
    str | None,
    typer.Option(
        "--target",
        metavar="NAME",
        help="An outside assistant, from [targets.NAME] in core.toml.",
        callback=outside_target,
    ),
]
Workers = Annotated[int | None, typer.Option(min=1, metavar="N", help="Run lanes on N local Dask workers.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run lanes on this Dask scheduler's workers.")]


def refuse_with_target(target: str | None, **flags: object) -> None:
    if target and (given := [name for name, value in flags.items() if value]):
        raise InputError(f"--{given[0]} does not go with --target. Leave one of them out.")


def workspace_of(context: typer.Context) -> Workspace:
    return Workspace.at(context.obj) if context.obj else Workspace.above(Path.cwd())


def workspace_if_any(context: typer.Context) -> Workspace | None:
    is_in_one = context.obj or any((above / MARKER).is_file() for above in (Path.cwd(), *Path.cwd().parents))
    return workspace_of(context) if is_in_one else None


def pulled_workspace(context: typer.Context, *, needs_live: bool = True, or_cached: bool = False) -> Workspace:
    """The workspace, up to date with its store if it has one. With `or_cached`, a failure may be only a warning."""
    workspace = workspace_of(context)
    if workspace.store_url():
        from core_runtime.release_format.release import read_head
        from core_runtime.releases.sharing.cache import pull

        try:
            pull(workspace, needs_live=needs_live)
        except (StoreError, IntegrityError) as error:
            if not (or_cached and (head := read_head(workspace))):
                raise
            warn(f"Using release {head.number} from the cache, which may be out of date. {error}")
    return workspace


def collect_traffic(workspace: Workspace) -> None:
    """Fetch what replicas have handed back to the store, if there is one."""
    if workspace.store_url():
        from core_runtime.serving.hand_back import collect

        warn(*collect(workspace))
