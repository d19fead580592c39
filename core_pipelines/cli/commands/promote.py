"""`core promote`."""

from typing import TYPE_CHECKING

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, echo_json, progress

if TYPE_CHECKING:
    pass
from core_pipelines.cli.output import short_digest


def promote(context: typer.Context, as_json: AsJson = False) -> None:
    """Make the working packs live, if every lane has passed on exactly them."""
    from core_runtime.lifecycle import Run

    with progress("promoting") as step, Run(workspace_of(context), "promote", on_step=step) as promoting:
        promotion = promoting.promote()
    if as_json:
        echo_json({"live": promotion.candidate, "number": promotion.number, "promoted": promotion.changed})
    else:
        echo(f"Release {short_digest(promotion.candidate)} is {'now' if promotion.changed else 'already'} live.")
