"""`core report`."""

from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, TargetName, workspace_of
from core_pipelines.cli.output import echo, echo_json, progress
from core_runtime.errors import InputError


def report(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write it.")] = Path("core-report.html"),
    target: TargetName = None,
    as_json: AsJson = False,
) -> None:
    """Write the verdict, the diff, the lanes and their history as one HTML file."""
    from core_pipelines.report.page import render
    from core_pipelines.report.report_data import gather

    if out.is_dir():
        raise InputError(f"{out}: is a folder. Name a file, such as {out / 'report.html'}.")
    with progress("gathering the report"):
        findings = gather(workspace_of(context), target)
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(render(findings), encoding="utf-8", errors="replace")
    if as_json:
        standing = findings.status
        echo_json(
            {"file": str(out), "verdict": findings.verdict, "state": standing.state}
            | {key: getattr(standing, key) for key in ("blockers", "alarms", "notices")}
            | {"targets": {one.name: one.state for one in findings.targets}}
        )
    else:
        echo(f"Wrote {out}.")
