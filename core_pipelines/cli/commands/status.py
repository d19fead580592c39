"""`core status`."""

from dataclasses import asdict

import typer

from core_pipelines.cli.options import AsJson, TargetName, workspace_of
from core_pipelines.cli.output import finish, short_digest, show
from core_runtime.workspace.paths import Workspace


def status(context: typer.Context, target: TargetName = None, as_json: AsJson = False) -> None:
    """Say what is live, what the working packs would become, and what blocks them."""
    workspace = workspace_of(context)
    document, lines, is_sound = _of_target(workspace, target) if target else _of_packs(workspace)
    show(document, lines, as_json=as_json)
    finish(is_sound)


def _of_target(workspace: Workspace, name: str) -> tuple[object, list[str], bool]:
    from core_runtime.lifecycle.outside.standing import target_status

    found = target_status(workspace, name)
    fingerprint, approved = found.target.fingerprint, found.state == "approved"
    about = {"target": name, "fingerprint": fingerprint, "live": found.live, "state": found.state, "approved": approved}
    lines = [
        f"target     {name} ({short_digest(fingerprint)})",
        f"live       {short_digest(found.live) or 'nothing yet'}",
    ]
    return about | {"entry": found.entry and found.entry.listed()}, [*lines, found.message], approved


def _of_packs(workspace: Workspace) -> tuple[object, list[str], bool]:
    from core_runtime import lifecycle

    found = lifecycle.status(workspace)
    document = {key: getattr(found, key) for key in ("live", "number", "candidate", "blockers", "alarms", "notices")}
    document |= {"changed": [change._asdict() for change in found.changed], "state": found.state}
    no_live = "unknown" if found.alarms else "nothing yet"
    lines = [
        f"live       {f'{short_digest(found.live)} (release {found.number})' if found.live else no_live}",
        f"candidate  {short_digest(found.candidate) or 'none'}",
        *(f"{change.change:<10} {change.family}/{change.pack_id}" for change in found.changed if found.live),
        *found.notices,
    ]
    headings = "The live release needs attention:", "Blocked:", "Not evaluated yet:"
    for heading, reasons in zip(headings, (found.alarms, found.faults, found.unevaluated), strict=True):
        lines += [heading, *(f"  - {reason}" for reason in reasons)] if reasons else []
    closing = {"live": "The working packs are live.", "ready": "Ready for `core promote`."}
    lines += filter(None, [closing.get(found.state, found.advice)])
    return document | {"stale": list(map(asdict, found.stale))}, lines, not found.alarms and not found.stale
