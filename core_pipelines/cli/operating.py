"""`core run`, `ui`, `status` and `promote`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.context import (
    AsJson,
    Fresh,
    Scheduler,
    Workers,
    echo,
    echo_json,
    finish,
    progress,
    warn,
    workspace_of,
)

if TYPE_CHECKING:
    from core_pipelines.launch import RunOutcome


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
    if watched:
        warn(*(f"the live release failed its nightly run: {reason}" for reason in watched.reasons))
    if outcome.compaction:
        warn(*outcome.compaction.damaged)
    if outcome.error:
        raise outcome.error
    if as_json:
        fields = ("run_id", "passed", "candidate", "promoted", "live", "reasons")
        echo_json(
            {key: getattr(outcome, key) for key in fields}
            | reporting.results_json(outcome.ratifications, outcome.lanes)
        )
        finish(outcome.passed)
    _show(outcome)
    finish(outcome.passed)


def _show(outcome: "RunOutcome") -> None:
    from core_pipelines.cli import reporting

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


def _short(digest: str | None) -> str:
    return (digest or "")[:12]
