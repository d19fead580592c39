"""`core promote`."""

from typing import Annotated

import typer

from core_pipelines.cli.options import AcceptRevert, AsJson, TargetName, workspace_of
from core_pipelines.cli.output import echo, echo_json, note_first_release, progress, short_digest
from core_runtime.errors import InputError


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
    from core_runtime.lifecycle import Run

    if target:
        from core_pipelines.cli import targets

        targets.promote_target(workspace_of(context), target, accept_drop=accept_drop, as_json=as_json)
        return
    if accept_drop:
        raise InputError("--accept-drop goes with --target. No regression of the packs can be accepted.")
    with (
        progress("promoting") as step,
        Run(workspace_of(context), "promote", on_step=step, accept_revert=accept_revert) as promoting,
    ):
        promotion = promoting.promote()
    if promotion.changed and promotion.number == 1:
        note_first_release(as_json=as_json)
    if as_json:
        echo_json({"live": promotion.candidate, "number": promotion.number, "promoted": promotion.changed})
    else:
        echo(f"Release {short_digest(promotion.candidate)} is {'now' if promotion.changed else 'already'} live.")
