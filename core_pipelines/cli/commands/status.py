"""`core status`."""

from dataclasses import asdict

import typer

from core_pipelines.cli.options import AsJson, TargetName, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, short_digest


def status(context: typer.Context, target: TargetName = None, as_json: AsJson = False) -> None:
    """Say what is live, what the working packs would become, and what blocks them."""
    from core_runtime import lifecycle

    if target:
        from core_pipelines.cli import targets

        targets.show_status(workspace_of(context), target, as_json=as_json)
        return
    standing = lifecycle.status(workspace_of(context))
    is_sound = not standing.alarms and not standing.stale
    if as_json:
        changed = [change._asdict() for change in standing.changed]
        echo_json(
            {key: getattr(standing, key) for key in ("live", "number", "candidate", "blockers", "alarms", "notices")}
            | {"changed": changed, "state": standing.state, "stale": list(map(asdict, standing.stale))}
        )
        finish(is_sound)
    no_live = "unknown" if standing.alarms else "nothing yet"
    echo(f"live       {f'{short_digest(standing.live)} (release {standing.number})' if standing.live else no_live}")
    echo(f"candidate  {short_digest(standing.candidate) if standing.candidate else 'none'}")
    if standing.live:
        echo(*(f"{change.change:<10} {change.family}/{change.pack_id}" for change in standing.changed))
    echo(*standing.notices)
    if standing.alarms:
        echo("The live release needs attention:", *(f"  - {alarm}" for alarm in standing.alarms))
    for heading, reasons in (("Blocked:", standing.faults), ("Not evaluated yet:", standing.unevaluated)):
        if reasons:
            echo(heading, *(f"  - {reason}" for reason in reasons))
    closing = {"live": "The working packs are live.", "ready": "Ready for `core promote`."}
    if last := closing.get(standing.state, standing.advice):
        echo(last)
    finish(is_sound)
