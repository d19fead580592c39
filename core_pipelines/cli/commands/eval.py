"""`core eval`."""

from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, Fresh, Scheduler, TargetName, Workers, refuse_with_target, workspace_of
from core_pipelines.cli.output import finish, progress, show
from core_runtime.errors import InputError


def evaluate(
    context: typer.Context,
    lane: Annotated[
        str | None, typer.Argument(metavar="[LANE]", help="A built-in lane, or a folder in packs/cases/.")
    ] = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="A case file to run instead of a lane.")] = None,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    target: TargetName = None,
    as_json: AsJson = False,
) -> None:
    """Run one lane, or a file of cases, on the working packs, and show each failure."""
    from core_pipelines.cli.results import evaluation_json, evaluation_lines
    from core_runtime.evaluation.case_files import read_cases
    from core_runtime.evaluation.executors.cluster import executor_for
    from core_runtime.lifecycle import evaluation

    if bool(lane) == bool(cases):
        raise InputError("Give a lane or a case file: `core eval cognition`, or `core eval --cases FILE`.")
    refuse_with_target(target, workers=workers, scheduler=scheduler)
    what = [lane] if lane else None, str(cases or ""), read_cases(cases) if cases else []
    workspace, executor = workspace_of(context), executor_for(workers, scheduler)
    with progress("evaluating", target) as step:
        request = evaluation.Request(workspace, "eval", target, *what, fresh=fresh, executor=executor, on_step=step)
        found = evaluation.evaluate(request)
    if found.error:
        raise found.error
    show(evaluation_json(found, request), evaluation_lines(found, request), as_json=as_json)
    finish(found.passed)
