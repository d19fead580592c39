"""`core promote`, `core rollback`, `core push`, `core releases` and `core verify`."""

from dataclasses import asdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import (
    AcceptRevert,
    AsJson,
    TargetName,
    pulled_workspace,
    refuse_with_target,
    workspace_if_any,
    workspace_of,
)
from core_pipelines.cli.output import finish, note_first_release, progress, short_digest, show, warn
from core_runtime.assistant.english.terms import counted
from core_runtime.errors import InputError
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.releases.approvals import ApprovalEntry
    from core_runtime.releases.ledger import LedgerEntry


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
    note_first_release(promotion, as_json=as_json)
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


def rollback(
    context: typer.Context,
    to: Annotated[int | None, typer.Option(metavar="N", help="A number from `core releases`.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make an earlier release live again, as a new ledger entry."""
    from core_runtime.lifecycle import Run

    with Run(workspace_of(context), "rollback") as run:
        entry = run.roll_back(to)
    lines = [
        f"Rolled back: {entry.candidate[:12]} (release {entry.restores}) is live again as release {entry.number}.",
        "The working files are unchanged. Nothing is promoted while they hold what was rolled back: mend them.",
    ]
    show({"live": entry.candidate, "number": entry.number, "restores": entry.restores}, lines, as_json=as_json)


def push(context: typer.Context, as_json: AsJson = False) -> None:
    """Move this workspace's releases and ledgers into its store.

    The store must be empty, or hold the same history. In the second case, this mends what the store has lost.
    """
    from core_runtime.releases.sharing import publisher
    from core_runtime.workspace.lock import locked

    workspace = workspace_of(context)
    with progress("pushing"), locked(workspace):
        pushed = publisher.push(workspace)
    for lost in pushed.lost:
        warn(f"Release {short_digest(lost)} is whole neither here nor there, and cannot go live again.")
    said = f"{pushed.url} is at release {pushed.entries}, with {counted(pushed.written, 'release')} written."
    show(asdict(pushed), [said, f"Its head is signed by {pushed.signer}."], as_json=as_json)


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


def verify(
    context: typer.Context,
    folder: Annotated[Path | None, typer.Argument(metavar="[RELEASE_DIR]", help="Default: the live release.")] = None,
    key: Annotated[Path | None, typer.Option(metavar="FILE", help="The public key that must have signed it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Check a release's seals, cases, evidence and signature, and the ledger."""
    from core_runtime.releases import verification

    opened = workspace_of if folder else partial(pulled_workspace, or_cached=True)
    found = verification.verify(folder, opened(context) if workspace_if_any(context) else None, key)
    document = {key: getattr(found, key) for key in ("folder", "candidate", "signer", "trusted_by", "same_code")}
    document |= {"faults": found.faults, "passed": not found.faults, "trusted": found.trusted_by is not None}
    document["checks"] = {name: not faults for name, faults in found.checks.items()}
    lines = [f"release    {found.folder}", f"signer     {found.signer or 'unknown'}"]
    for name, faults in found.checks.items():
        lines += [f"{name:<10} {'FAILED' if faults else 'ok'}", *(f"  - {fault}" for fault in faults)]
    if found.same_code is False:
        lines += ["code       differs from the code that evaluated it, so a server replays its cases before it serves."]
    untrusted = "Consistent, but UNTRUSTED: anyone could have signed it. Give the signer's public key with --key FILE."
    trust = f"Verified: the signer is among {found.trusted_by}." if found.trusted_by else untrusted
    show(document, [*lines, "The release does not verify." if found.faults else trust], as_json=as_json)
    finish(not found.faults)
