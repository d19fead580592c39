"""`core test`."""

import json
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from core_pipelines.cli.options import AsJson, Fresh, Scheduler, TargetName, Workers, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, printable, progress, with_error
from core_runtime.errors import CoreError, InputError, nearest
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.evaluation.eval_context import Scope
    from core_runtime.evaluation.executors.executor import Executor
    from core_runtime.lifecycle import Run


def test(
    context: typer.Context,
    suite: Annotated[
        str, typer.Option(metavar="NAME", help="packs, smoke, cognition, runtime, teaching, algebra or full.")
    ] = "full",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    quiet: Annotated[bool, typer.Option("-q", "--quiet", help="Print only failures and the last line.")] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Keep running, and test again after each save.")] = False,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    target: TargetName = None,
    prompts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --target, write what would be asked, and call nothing.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ratify, then run lanes and invariants, without Dagster and without promoting."""
    from core_runtime.evaluation.executors.cluster import executor_for
    from core_runtime.evaluation.lanes import SUITES

    if suite not in SUITES:
        raise InputError(f"There is no suite '{suite}'. {nearest(suite, SUITES)}")
    if target:
        from core_pipelines.cli import targets

        targets.refuse_flags(watch=watch, workers=workers, scheduler=scheduler)
        if prompts:
            targets.write_prompts(workspace_of(context), target, prompts, as_json=as_json)
            return
        targets.test_target(
            workspace_of(context),
            target,
            lanes=SUITES[suite],
            smoke=suite == "smoke",
            fresh=fresh,
            quiet=quiet,
            as_json=as_json,
            junit_file=junit,
        )
        return
    if prompts:
        raise InputError("--prompts goes with --target. Name the target whose prompts to write.")
    request = _SuiteRequest(workspace_of(context), suite, junit, fresh, lambda: executor_for(workers, scheduler))
    if watch:
        _watch(request, quiet=quiet, as_json=as_json)
    run, stopped = _run_suite(request)
    if stopped:
        raise stopped
    if as_json:
        echo_json(_document(run, suite))
    else:
        echo(*_lines(run, quiet=quiet, each=not quiet), _verdict(suite, passed=run.passed))
    finish(run.passed, run.unusable_input)


class _SuiteRequest(NamedTuple):
    workspace: Workspace
    suite: str
    junit: Path | None
    fresh: bool
    executor: Callable[[], "Executor"]


def _run_suite(request: _SuiteRequest, guard: Callable[[], None] = lambda: None) -> tuple["Run", Exception | None]:
    """The run, and the error that stopped it, if one did."""
    from core_pipelines.cli.junit import finished, unfinished
    from core_runtime.evaluation.lanes import SUITES
    from core_runtime.lifecycle import Run
    from core_runtime.lifecycle.stale_packs import stale_packs
    from core_runtime.lifecycle.steps import take_steps

    workspace, suite, junit, fresh, _ = request
    lanes, executor = SUITES[suite], request.executor()
    if junit:
        # If the run stops on an error, CI must not find the passing report of an earlier one.
        write_file(junit, unfinished())
    with progress("testing") as step:
        scope: Scope = "smoke" if suite == "smoke" else "full"
        run = Run(workspace, "test", scope=scope, on_step=step, fresh=fresh, executor=executor, guard=guard)
        try:
            with run:
                take_steps(run, last="ratify" if lanes == () else "lanes", lanes=lanes)
                run.check_sources()
        except (CoreError, OSError) as error:
            return run, error
    if junit:
        write_file(junit, finished(run.ratifications, run.lanes, run.malformed, stale_packs(workspace)))
    return run, None


def _watch(request: _SuiteRequest, *, quiet: bool, as_json: bool) -> None:
    from core_runtime.lifecycle.watch import LibraryChanged, Watcher

    try:
        watcher = Watcher(request.workspace)
        for _ in watcher.saves():
            run, stopped = _run_suite(request, watcher.check_library)
            passed, error = run.passed and not stopped, stopped or run.unusable_input
            if error:
                print(f"error: {printable(str(error))}", file=sys.stderr, flush=True)
            if as_json:
                document = _document(run, request.suite) | {"passed": passed} | ({"error": str(error)} if error else {})
                print(json.dumps(document, default=str), flush=True)
            else:
                echo(*(() if stopped else _lines(run, quiet=quiet, each=False)), _verdict(request.suite, passed=passed))
    except LibraryChanged:
        raise InputError(
            "CORE's own code has changed, and this process still runs the old code. Start `core test --watch` again."
        ) from None


def _document(run: "Run", suite: str) -> dict[str, object]:
    from core_pipelines.cli import results

    summary = {"suite": suite, "passed": run.passed, "run_id": run.run_id, "candidate": run.digest}
    found = {"reasons": run.reasons} | results.results_json(run.ratifications, run.lanes)
    return with_error(summary | found | results.stale_json(run.workspace), run.unusable_input)


def _lines(run: "Run", *, quiet: bool, each: bool) -> Iterator[str]:
    """With `each`, the lanes and invariants that passed are listed too."""
    from core_pipelines.cli import results

    if not quiet or run.malformed or not all(one.report.ratified for one in run.ratifications):
        yield from results.ratification_lines(run.ratifications, run.malformed, each=False)
    for lane in run.lanes:
        yield from results.lane_lines(lane, each=each) if each or not lane.passed else ()
    if not quiet:
        yield from results.origin_lines(run.lanes)
        yield from results.reuse_lines(run.ratifications, run.lanes)
    yield from results.stale_lines(run.workspace)


def _verdict(suite: str, *, passed: bool) -> str:
    return f"Suite {suite} {'passed' if passed else 'failed'}."
