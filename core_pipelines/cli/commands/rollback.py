"""`core rollback`."""

from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, echo_json


def rollback(
    context: typer.Context,
    to: Annotated[int | None, typer.Option(metavar="N", help="A number from `core releases`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make an earlier release live again, as a new ledger entry."""
    from core_runtime.lifecycle import Run

    with Run(workspace_of(context), "rollback") as run:
        entry = run.roll_back(to)
    if as_json:
        echo_json({"live": entry.candidate, "number": entry.number, "restores": entry.restores})
    else:
        echo(f"Rolled back: {entry.candidate[:12]} (release {entry.restores}) is live again as release {entry.number}.")
        echo("The working files are unchanged. Nothing is promoted while they hold what was rolled back: mend them.")
