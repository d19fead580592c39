"""`core verify`, `releases` and `rollback`."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.context import AsJson, echo, echo_json, finish, workspace_of
from core_runtime.errors import InputError
from core_runtime.packs.workspace import MARKER

if TYPE_CHECKING:
    from core_runtime.releases.ledger import Entry


def verify(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[RELEASE_DIR]", help="Default: the live release.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The public key that must have signed it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check a release's seals, cases, evidence and signature, and the ledger, offline."""
    from core_runtime.releases import verification

    in_workspace = context.obj or any((above / MARKER).is_file() for above in (Path.cwd(), *Path.cwd().parents))
    found = verification.verify(folder, workspace_of(context) if in_workspace else None, key)
    if as_json:
        echo_json(
            {key: getattr(found, key) for key in ("folder", "candidate", "signer", "trusted_by", "faults")}
            | {"passed": not found.faults, "trusted": found.trusted_by is not None}
            | {"checks": {name: not faults for name, faults in found.checks.items()}}
        )
        finish(not found.faults)
    echo(f"release    {found.folder}", f"signer     {found.signer or 'unknown'}")
    for name, faults in found.checks.items():
        echo(f"{name:<10} {'FAILED' if faults else 'ok'}", *(f"  - {fault}" for fault in faults))
    if found.faults:
        echo("The release does not verify.")
    elif found.trusted_by:
        echo(f"Verified: the signer is among {found.trusted_by}.")
    else:
        echo("Consistent, but UNTRUSTED: anyone could have signed it. Give the signer's public key with --key FILE.")
    finish(not found.faults)


def releases(
    context: typer.Context,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only what was live then: ISO 8601, in UTC unless it says.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the ledger, or say what was live at a time."""
    from core_runtime.releases.history import checked_ledger
    from core_runtime.releases.ledger import live_at

    moment = None if at is None else _moment(at)
    ledger = checked_ledger(workspace_of(context))
    shown = ledger if moment is None else [entry] if (entry := live_at(ledger, moment)) else []
    if as_json:
        echo_json([entry.model_dump(mode="json") | {"live": entry is ledger[-1]} for entry in shown])
    elif shown:
        echo(*(_line(entry) + ("  (live now)" if entry is ledger[-1] else "") for entry in shown))
    else:
        echo(f"Nothing was live at {moment.isoformat()}." if moment else "Nothing has been released. Run `core run`.")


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
        echo("The working packs are unchanged. Sensors will not promote what was rolled back; `core promote` will.")


def _moment(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"--at: '{text}' is not a time. Write 2026-03-01T14:30 (UTC), or add an offset.") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _line(entry: "Entry") -> str:
    action = entry.action if entry.restores is None else f"{entry.action} to {entry.restores}"
    return f"{entry.number:>4}  {entry.at:%Y-%m-%dT%H:%M:%SZ}  {action:<15} {entry.candidate[:12]}  {entry.signer[:20]}"
