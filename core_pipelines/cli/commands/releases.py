"""`core releases`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, TargetName, pulled_workspace, workspace_of
from core_pipelines.cli.output import echo, echo_json
from core_runtime.errors import InputError

if TYPE_CHECKING:
    from core_runtime.releases.ledger import LedgerEntry


def releases(
    context: typer.Context,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only what was live then: ISO 8601, in UTC unless it says.")
    ] = None,
    target: TargetName = None,
    as_json: AsJson = False,
) -> None:
    """List the ledger, or say what was live at a time."""
    from core_runtime.releases.ledger import checked_ledger, live_at

    if target:
        from core_pipelines.cli import targets

        targets.refuse_flags(at=at)
        targets.show_approvals(workspace_of(context), target, as_json=as_json)
        return
    moment = None if at is None else _moment(at)
    ledger = checked_ledger(pulled_workspace(context, needs_live=False))
    shown = ledger if moment is None else [entry] if (entry := live_at(ledger, moment)) else []
    if as_json:
        echo_json([entry.model_dump(mode="json") | {"live": entry is ledger[-1]} for entry in shown])
    elif shown:
        echo(*(_line(entry) + ("  (live now)" if entry is ledger[-1] else "") for entry in shown))
    else:
        echo(f"Nothing was live at {moment.isoformat()}." if moment else "Nothing has been released. Run `core run`.")


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"--at: '{text}' is not a time. Write 2026-03-01T14:30 (UTC), or add an offset.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _line(entry: "LedgerEntry") -> str:
    action = entry.action if entry.restores is None else f"{entry.action} to {entry.restores}"
    return f"{entry.number:>4}  {entry.at:%Y-%m-%dT%H:%M:%SZ}  {action:<15} {entry.candidate[:12]}  {entry.signer[:20]}"
