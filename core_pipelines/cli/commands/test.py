"""`core test`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, Fresh, Scheduler, Workers, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, progress, with_error
from core_runtime.errors import InputError, nearest
from core_runtime.workspace.atomic import write_file

if TYPE_CHECKING:
    from core_runtime.lifecycle import Run


def test(
    context: typer.Context,
    suite: Annotated[
        str, typer.Option(metavar="NAME", help="packs, smoke, cognition, runtime, teaching, algebra or full.")
    ] = "full",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    quiet: Annotated[bool, typer.Option("-q", "--quiet", help="Print only failures and the last line.")] = False,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Ratify, then run lanes and invariants, without Dagster and without promoting."""
    from core_pipelines.cli.junit import finished, unfinished
    from core_runtime.evaluation.executors.cluster import executor_for
    from core_runtime.evaluation.lanes import SUITES
    from core_runtime.lifecycle import Run
    from core_runtime.lifecycle.steps import take_steps

    if suite not in SUITES:
        raise InputError(f"There is no suite '{suite}'. {nearest(suite, SUITES)}")
    workspace, lanes, executor = workspace_of(context), SUITES[suite], executor_for(workers, scheduler)
    if junit:
        # If the run stops on an error, CI must not find the passing report of an earlier one.
        write_file(junit, unfinished())
    with (
        progress("testing") as step,
        Run(
            workspace,
            "test",
            scope="smoke" if suite == "smoke" else "full",
            on_step=step,
            fresh=fresh,
            executor=executor,
        ) as run,
    ):
        take_steps(run, last="ratify" if lanes == () else "lanes", lanes=lanes)
    if junit:
        write_file(junit, finished(run.ratifications, run.lanes, run.malformed))
    _show_suite(run, suite, quiet=quiet, as_json=as_json)
    finish(run.passed, run.unusable_input)


def _show_suite(run: "Run", suite: str, *, quiet: bool, as_json: bool) -> None:
    from core_pipelines.cli import results

    if as_json:
        summary = {"suite": suite, "passed": run.passed, "run_id": run.run_id, "candidate": run.digest}
        found = {"reasons": run.reasons} | results.results_json(run.ratifications, run.lanes)
        echo_json(with_error(summary | found, run.unusable_input))
        return
    if not quiet or run.malformed or not all(one.report.ratified for one in run.ratifications):
        echo(*results.ratification_lines(run.ratifications, run.malformed, each=False))
    for lane in run.lanes:
        echo(*(() if quiet and lane.passed else results.lane_lines(lane, each=not quiet)))
    echo(*(() if quiet else results.origin_lines(run.lanes)))
    echo(*(() if quiet else results.reuse_lines(run.ratifications, run.lanes)))
    echo(f"Suite {suite} {'passed' if run.passed else 'failed'}.")
