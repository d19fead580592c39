"""`core promote`."""

from typing import Annotated

import typer

from core_pipelines.cli.options import AcceptRevert, AsJson, TargetName, workspace_of
from core_pipelines.cli.output import note_first_release, progress, short_digest, show
from core_runtime.errors import InputError
from core_runtime.workspace.paths import Workspace


def promote(
    context: typer.Context,
    target: TargetName = None,
    accept_drop: Annotated[
        bool,
        typer.Option("--accept-drop", help="With --target, approve a run that is worse than the last approved one."),
    ] = False,
    accept_revert: AcceptRevert = False,
    as_json: AsJson = False,
) -> None:
    """Make the working packs live, if every lane has passed on exactly them."""
    if accept_drop and not target:
        raise InputError("--accept-drop goes with --target. No regression of the packs can be accepted.")
    workspace = workspace_of(context)
    done = _approve(workspace, target, accept_drop) if target else _release(workspace, accept_revert, as_json)
    show(*done, as_json=as_json)


def _release(workspace: Workspace, accept_revert: bool, as_json: bool) -> tuple[object, list[str]]:
    from core_runtime.lifecycle import Run

    with progress("promoting") as step, Run(workspace, "promote", on_step=step, accept_revert=accept_revert) as run:
        promotion = run.promote()
    if promotion.changed and promotion.number == 1:
        note_first_release(as_json=as_json)
    said = f"Release {short_digest(promotion.candidate)} is {'now' if promotion.changed else 'already'} live."
    return {"live": promotion.candidate, "number": promotion.number, "promoted": promotion.changed}, [said]


def _approve(workspace: Workspace, name: str, accept_drop: bool) -> tuple[object, list[str]]:
    from core_runtime.lifecycle.outside.standing import approve, target_status

    entry, is_new = approve(workspace, name, accept_drop=accept_drop)
    is_live, now = target_status(workspace, name).live == entry.candidate, "now" if is_new else "already"
    packs = f"{'the live packs,' if is_live else 'candidate'} {short_digest(entry.candidate)}"
    lines = [f"Target {name} ({short_digest(entry.fingerprint)}) is {now} approved against {packs}."]
    lines += [] if is_live else [f"`core status --target {name}` passes once those packs are live."]
    return entry.listed() | {"approved": True, "promoted": is_new, "live": is_live}, lines
