"""`core releases`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, TargetName, pulled_workspace, refuse_with_target, workspace_of
from core_pipelines.cli.output import show
from core_runtime.errors import InputError

if TYPE_CHECKING:
    from core_runtime.releases.approvals import ApprovalEntry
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
    from core_runtime.lifecycle.outside.standing import approvals_of
    from core_runtime.releases.ledger import checked_ledger, live_at

    refuse_with_target(target, at=at)
    moment = None if at is None else _moment(at)
    if target:
        entries = approvals_of(workspace_of(context), target)
        lines = [_line(one, f"{one.action:<9} {one.fingerprint[:12]} on") for one in entries]
        listed, nothing = [one.listed() for one in entries], f"Target {target} has never been approved."
    else:
        ledger = checked_ledger(pulled_workspace(context, needs_live=False))
        shown = ledger if moment is None else [entry] if (entry := live_at(ledger, moment)) else []
        lines = [_line(one, f"{_action(one):<15}") + "  (live now)" * (one is ledger[-1]) for one in shown]
        listed = [one.model_dump(mode="json") | {"live": one is ledger[-1]} for one in shown]
        nothing = (
            f"Nothing was live at {moment.isoformat()}." if moment else "Nothing has been released. Run `core run`."
        )
    show(listed, lines or [nothing], as_json=as_json)


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"--at: '{text}' is not a time. Write 2026-03-01T14:30 (UTC), or add an offset.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _action(entry: "LedgerEntry") -> str:
    return entry.action if entry.restores is None else f"{entry.action} to {entry.restores}"


def _line(entry: "LedgerEntry | ApprovalEntry", action: str) -> str:
    return f"{entry.number:>4}  {entry.at:%Y-%m-%dT%H:%M:%SZ}  {action} {entry.candidate[:12]}  {entry.signer[:20]}"
