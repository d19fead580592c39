"""`core eval`."""

from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, Fresh, Scheduler, TargetName, Workers, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, progress
from core_runtime.errors import BlockedError, InputError
from core_runtime.packs.loader import visible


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
    from core_pipelines.cli import results
    from core_runtime.evaluation.case_files import read_cases
    from core_runtime.evaluation.executors.cluster import executor_for
    from core_runtime.evaluation.lanes import run_cases
    from core_runtime.evaluation.registry import Registry
    from core_runtime.lifecycle import Run
    from core_runtime.lifecycle.steps import take_steps

    if bool(lane) == bool(cases):
        raise InputError("Give a lane or a case file: `core eval cognition`, or `core eval --cases FILE`.")
    written = read_cases(cases) if cases else []
    if target:
        from core_pipelines.cli import targets

        targets.refuse_flags(workers=workers, scheduler=scheduler)
        lanes, own = ([lane], None) if lane else (None, written)
        targets.test_target(
            workspace_of(context), target, lanes=lanes, written=own, fresh=fresh, as_json=as_json, trigger="eval"
        )
        return
    workspace, executor = workspace_of(context), executor_for(workers, scheduler)
    if lane:
        # A mistyped name is no run, and must not stand in the warehouse as the latest failure.
        Registry().lane(lane, {path.name for path in visible(workspace.cases)})
    with progress("evaluating") as step, Run(workspace, "eval", on_step=step, fresh=fresh, executor=executor) as run:
        take_steps(run, last="ratify")
        if not run.passed:
            raise run.unusable_input or BlockedError("The packs do not ratify, so nothing was evaluated.", run.reasons)
        run.registry().check_scorers({str(cases): written})
        result = run.lane(lane) if lane else run_cases(str(cases), written, run.eval_context())
        if not lane:
            run.block("eval", *result.reasons)
    if as_json:
        echo_json(results.lane_json(result))
    else:
        echo(*results.lane_lines(result, each=True), *results.reuse_lines((), [result]))
    finish(result.passed)
