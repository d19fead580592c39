"""`core status`, `core report` and `core sql`."""

import math
import sys
from contextlib import suppress
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, TargetName, collect_traffic, workspace_of
from core_pipelines.cli.output import echo_json, finish, progress, short_digest, show, warn
from core_runtime.errors import InputError
from core_runtime.workspace.csv_files import csv_line
from core_runtime.workspace.paths import Workspace


def status(context: typer.Context, target: TargetName = None, as_json: AsJson = False) -> None:
    """Say what is live, what the working packs would become, and what blocks them."""
    workspace = workspace_of(context)
    document, lines, is_sound = _of_target(workspace, target) if target else _of_packs(workspace)
    show(document, lines, as_json=as_json)
    finish(is_sound)


def _of_target(workspace: Workspace, name: str) -> tuple[object, list[str], bool]:
    from core_runtime.lifecycle.outside.present_state import present_states
    from core_runtime.lifecycle.outside.standing import target_status

    [now] = present_states(workspace, [name])
    found = now.approval or target_status(workspace, name)  # It raises whatever makes the target unusable.
    fingerprint, approved = found.target.fingerprint, found.state == "approved"
    about = {"target": name, "fingerprint": fingerprint, "live": found.live, "state": found.state, "approved": approved}
    lines = [
        f"target     {name} ({short_digest(fingerprint)})",
        f"live       {short_digest(found.live) or 'nothing yet'}",
        f"result     {now.result.replace('_', ' ')}. {now.message}",
    ]
    about |= {"result": now.result, "message": now.message}
    return about | {"entry": found.entry and found.entry.listed()}, [*lines, found.message], approved


def _of_packs(workspace: Workspace) -> tuple[object, list[str], bool]:
    from core_runtime import lifecycle
    from core_runtime.lifecycle.outside.present_state import present_states

    found, targets = lifecycle.status(workspace), []
    with suppress(InputError):  # A core.toml that cannot be read is among the blockers.
        targets = present_states(workspace)
    document = {key: getattr(found, key) for key in ("live", "number", "candidate", "blockers", "alarms", "notices")}
    document |= {"changed": [change._asdict() for change in found.changed], "state": found.state}
    document["targets"] = [{"target": one.name, "result": one.result, "message": one.message} for one in targets]
    no_live = "unknown" if found.alarms else "nothing yet"
    lines = [
        f"live       {f'{short_digest(found.live)} (release {found.number})' if found.live else no_live}",
        f"candidate  {short_digest(found.candidate) or 'none'}",
        *(f"{change.change:<10} {change.family}/{change.pack_id}" for change in found.changed if found.live),
        *(f"target     {one.name}: {one.result.replace('_', ' ')}. {one.message}" for one in targets),
        *found.notices,
    ]
    headings = "The live release needs attention:", "Blocked:", "Not evaluated yet:"
    for heading, reasons in zip(headings, (found.alarms, found.faults, found.unevaluated), strict=True):
        lines += [heading, *(f"  - {reason}" for reason in reasons)] if reasons else []
    closing = {"live": "The working packs are live.", "ready": "Ready for `core promote`."}
    lines += filter(None, [closing.get(found.state, found.advice)])
    return document | {"stale": list(map(asdict, found.stale))}, lines, not found.alarms and not found.stale


def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = Path("core-report.html"),
    target: TargetName = None,
    as_json: AsJson = False,
) -> None:
    """Write the verdict, the diff, the lanes and their history as one HTML file."""
    from core_pipelines.report.page import render
    from core_pipelines.report.report_data import gather
    from core_runtime.evaluation.case import LOG
    from core_runtime.workspace.checkout import git_would_add

    if out.is_dir():
        raise InputError(f"{out}: is a folder. Name a file, such as {out / 'report.html'}.")
    with progress("gathering the report"):
        findings = gather(workspace_of(context), target)
    out.parent.mkdir(parents=True, exist_ok=True)
    if any(LOG in one.lanes for one in findings.targets) and git_would_add(out.resolve()):
        raise InputError(
            f"{out}: would hold a log's text, and git would add it. Put it in .gitignore (with `git rm --cached` if "
            "it is committed), or give --out a path outside the repository."
        )
    out.write_text(render(findings), encoding="utf-8", errors="replace")
    document = {"file": str(out), "verdict": findings.verdict}
    document |= {key: getattr(findings.status, key) for key in ("state", "blockers", "alarms", "notices")}
    show(document | {"targets": {one.name: one.state for one in findings.targets}}, [f"Wrote {out}."], as_json=as_json)


def sql(
    context: typer.Context,
    text: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="One SELECT, in quotes.")] = None,
    saved: Annotated[str | None, typer.Option(metavar="NAME", help="One of CORE's, or of warehouse/queries/.")] = None,
    as_json: AsJson = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Query the warehouse, read-only."""
    from core_pipelines.scaffold import QUERIES
    from core_runtime.serving.turns_table import catch_up
    from core_runtime.warehouse.query import query, saved_query

    if (text is None) == (saved is None) or (as_json and as_csv):
        raise InputError("Give one query or --saved NAME, and at most one of --json and --csv.")
    workspace = workspace_of(context)
    statement = saved_query(workspace, saved, QUERIES) if saved is not None else str(text)
    if "turns" in statement.lower():
        collect_traffic(workspace)
    unstored, warnings = catch_up(workspace) if "turns" in statement.lower() else (None, [])
    warn(*warnings)
    columns, rows = query(workspace, statement, unstored)
    if as_json:
        echo_json([dict(zip(columns, map(_json_cell, row), strict=True)) for row in rows])
    elif as_csv:
        sys.stdout.writelines(map(csv_line, (columns, *rows)))
    else:
        from core_pipelines.cli.tables import print_rows

        print_rows(columns, [["" if cell is None else str(cell) for cell in row] for row in rows])


def _json_cell(cell: object) -> object:
    """JSON has no word for infinity or NaN, no decimal type, and only text for keys."""
    if isinstance(cell, dict):
        return {str(key): _json_cell(value) for key, value in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(_json_cell, cell))
    if isinstance(cell, float) and not math.isfinite(cell):
        return str(cell)
    return float(cell) if isinstance(cell, Decimal) else cell
