"""`core run`, `ui`, `status`, `promote` and `sql`."""

import csv
import io
import math
import os
import sys
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated

import typer

from core_pipelines.cli.context import (
    AsJson,
    Fresh,
    Scheduler,
    Workers,
    echo,
    echo_json,
    finish,
    printable,
    progress,
    workspace_of,
)
from core_runtime.errors import InputError


def run(
    context: typer.Context,
    nightly: Annotated[bool, typer.Option("--nightly", help="Run every lane in full, with a new seed.")] = False,
    no_promote: Annotated[bool, typer.Option("--no-promote", help="Evaluate, but leave the live release.")] = False,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Ratify, evaluate and promote, as a Dagster run."""
    workspace = workspace_of(context)
    workspace.settings()
    with progress("starting Dagster") as step:
        from core_pipelines.cli import reporting
        from core_pipelines.launch import run_lifecycle
        from core_runtime.execution.cluster import player_for
        from core_runtime.lifecycle.watch import watch_live

        player = player_for(workers, scheduler)
        watched = watch_live(workspace, "cli", step, player) if nightly else None
        outcome = run_lifecycle(
            workspace, nightly=nightly, promote=not no_promote, on_step=step, fresh=fresh, player=player
        )
    for reason in watched.reasons if watched else ():
        print(f"warning: the live release failed its nightly run: {printable(reason)}", file=sys.stderr)
    for fault in outcome.compaction.damaged if outcome.compaction else ():
        print(f"warning: {printable(fault)}", file=sys.stderr)
    if outcome.error:
        raise outcome.error
    if as_json:
        fields = ("run_id", "passed", "candidate", "promoted", "live", "reasons")
        echo_json(
            {key: getattr(outcome, key) for key in fields}
            | reporting.results_json(outcome.ratifications, outcome.lanes)
        )
        finish(outcome.passed)
    echo(*reporting.ratification_lines(outcome.ratifications, each=False))
    echo(*(line for lane in outcome.lanes for line in reporting.lane_lines(lane, each=False)))
    echo(*reporting.reuse_lines(outcome.ratifications, outcome.lanes))
    if (done := outcome.compaction) and done.files_after < done.files_before:
        echo(f"Compacted the warehouse from {done.files_before:,} files to {done.files_after:,}.")
    if not outcome.passed:
        if all(one.report.ratified for one in outcome.ratifications) and all(lane.passed for lane in outcome.lanes):
            echo(*outcome.reasons)
        echo(f"Blocked. {f'Release {_short(outcome.live)} stays live.' if outcome.live else 'Nothing is live yet.'}")
    elif outcome.promoted:
        echo(f"Promoted: release {_short(outcome.live)} is live.")
    elif outcome.live == outcome.candidate:
        echo(f"Passed. Release {_short(outcome.live)} is already live.")
    else:
        echo(f"Passed. Candidate {_short(outcome.candidate)} goes live with `core promote`.")
    finish(outcome.passed)


def ui(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 3000,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Serve Dagster's UI on 127.0.0.1, with the sensors and the nightly schedule running."""
    from core_pipelines.ui import serve_ui
    from core_runtime.execution.cluster import player_for

    player_for(workers, scheduler)
    if workers or scheduler:
        os.environ.update(CORE_WORKERS=str(workers or ""), CORE_SCHEDULER=scheduler or "")
    raise typer.Exit(serve_ui(workspace_of(context), port, echo))


def status(context: typer.Context, as_json: AsJson = False) -> None:
    """Say what is live, what the working packs would become, and what blocks them."""
    from core_runtime import lifecycle

    standing = lifecycle.status(workspace_of(context))
    if as_json:
        changed = [change._asdict() for change in standing.changed]
        echo_json(
            {key: getattr(standing, key) for key in ("live", "number", "candidate", "blockers", "alarms", "notices")}
            | {"changed": changed}
        )
        finish(not standing.alarms)
    echo(f"live       {f'{_short(standing.live)} (release {standing.number})' if standing.live else 'nothing yet'}")
    echo(f"candidate  {_short(standing.candidate) if standing.candidate else 'none'}")
    if standing.live:
        echo(*(f"{change.change:<10} {change.family}/{change.pack_id}" for change in standing.changed))
    echo(*standing.notices)
    if standing.alarms:
        echo("The live release needs attention:", *(f"  - {alarm}" for alarm in standing.alarms))
    if blockers := [reason for reason in standing.blockers if reason not in standing.alarms]:
        echo("Blocked:", *(f"  - {reason}" for reason in blockers))
    elif not standing.blockers:
        echo("The working packs are live." if standing.live == standing.candidate else "Ready for `core promote`.")
    finish(not standing.alarms)


def promote(context: typer.Context, as_json: AsJson = False) -> None:
    """Make the working packs live, if every lane has passed on exactly them."""
    from core_runtime.lifecycle import Run

    with progress("promoting") as step, Run(workspace_of(context), "promote", on_step=step) as promoting:
        promotion = promoting.promote()
    if as_json:
        echo_json({"live": promotion.candidate, "number": promotion.number, "promoted": promotion.changed})
    else:
        echo(f"Release {_short(promotion.candidate)} is {'now' if promotion.changed else 'already'} live.")


def sql(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="One SELECT, in quotes.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="A query in warehouse/queries/.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Query the warehouse, read-only."""
    from core_runtime.results.query import query, saved_query
    from core_runtime.serving.loading import load_turns

    if (text is None) == (saved is None) or (as_json and as_csv):
        raise InputError("Give one query or --saved NAME, and at most one of --json and --csv.")
    workspace = workspace_of(context)
    statement = saved_query(workspace, saved) if saved is not None else str(text)
    if "turns" in statement.lower() and os.access(workspace.root, os.W_OK):
        for fault in load_turns(workspace):
            print(f"warning: {printable(fault)}", file=sys.stderr)
    columns, rows = query(workspace, statement)
    if as_json:
        echo_json([dict(zip(columns, map(_json_cell, row), strict=True)) for row in rows])
    elif as_csv:
        sys.stdout.writelines(map(_csv_line, (columns, *rows)))
    else:
        from core_pipelines.cli.grids import print_rows

        print_rows(columns, [["" if cell is None else str(cell) for cell in row] for row in rows])


def _short(digest: str | None) -> str:
    return (digest or "")[:12]


def _json_cell(cell: object) -> object:
    """JSON has no word for infinity or NaN, no decimal type, and only text for keys."""
    if isinstance(cell, dict):
        return {str(key): _json_cell(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(_json_cell, cell))
    if isinstance(cell, float) and not math.isfinite(cell):
        return str(cell)
    return float(cell) if isinstance(cell, Decimal) else cell


def _csv_line(row: Iterable[object]) -> str:
    """The writer quotes a carriage return only if its line end has one; unquoted, it would start another row."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\r\n").writerow(map(_csv_cell, row))
    return line.getvalue().removesuffix("\r\n") + "\n"


def _csv_cell(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    return (
        f"'{cell}"
        if isinstance(cell, str) and cell.lstrip(" \n").startswith(("=", "+", "-", "@", "\t", "\r"))
        else cell
    )
