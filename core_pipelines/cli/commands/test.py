"""`core test`."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, Fresh, Scheduler, TargetName, Workers, refuse_with_target, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, printable, progress, show, with_error
from core_runtime.errors import InputError, nearest
from core_runtime.workspace.atomic import write_file

if TYPE_CHECKING:
    from core_runtime.lifecycle.evaluation import Evaluation, Request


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
    from core_runtime.lifecycle.evaluation import Request

    if suite not in SUITES:
        raise InputError(f"There is no suite '{suite}'. {nearest(suite, SUITES)}")
    refuse_with_target(target, watch=watch, workers=workers, scheduler=scheduler)
    if prompts:
        _write_prompts(Request(workspace_of(context), "test", target), prompts, as_json=as_json)
        return
    request = Request(workspace_of(context), "test", target, SUITES[suite], smoke=suite == "smoke", fresh=fresh)

    def tested(guard: Callable[[], None] = lambda: None) -> "Evaluation":
        return _tested(replace(request, executor=executor_for(workers, scheduler), guard=guard), junit)

    if watch:
        _watch(request, suite, tested, quiet=quiet, as_json=as_json)
    if (found := tested()).error:
        raise found.error
    if as_json:
        echo_json(_document(found, request, suite))
    else:
        echo(*_lines(found, request, suite, quiet=quiet, each=not quiet))
    finish(found.passed, found.unusable)


def _tested(request: "Request", junit: Path | None) -> "Evaluation":
    from core_pipelines.cli.junit import finished, unfinished
    from core_runtime.lifecycle.evaluation import evaluate
    from core_runtime.lifecycle.stale_packs import stale_packs

    if junit:
        # If the run stops on an error, CI must not find the passing report of an earlier one.
        write_file(junit, unfinished())
    with progress("testing", request.target) as step:
        found = evaluate(replace(request, on_step=step))
    if junit and not found.error:
        write_file(junit, finished(found, stale_packs(request.workspace)))
    return found


def _watch(request: "Request", suite: str, tested: Callable[..., "Evaluation"], *, quiet: bool, as_json: bool) -> None:
    from core_runtime.lifecycle.watch import LibraryChanged, Watcher

    try:
        watcher = Watcher(request.workspace)
        for _ in watcher.saves():
            found = tested(watcher.check_library)
            if error := found.error or found.unusable:
                print(f"error: {printable(str(error))}", file=sys.stderr, flush=True)
            if as_json:
                print(json.dumps(_document(found, request, suite), default=str), flush=True)
            else:
                echo(*_lines(found, request, suite, quiet=quiet, each=False))
    except LibraryChanged:
        raise InputError(
            "CORE's own code has changed, and this process still runs the old code. Start `core test --watch` again."
        ) from None


def _document(found: "Evaluation", request: "Request", suite: str) -> dict[str, object]:
    from core_pipelines.cli.results import evaluation_json

    return with_error({"suite": suite} | evaluation_json(found, request), found.error or found.unusable)


def _lines(found: "Evaluation", request: "Request", suite: str, *, quiet: bool, each: bool) -> Iterator[str]:
    from core_pipelines.cli.results import evaluation_lines

    yield from () if found.error else evaluation_lines(found, request, quiet=quiet, each=each)
    yield from () if found.calls else [f"Suite {suite} {'passed' if found.passed else 'failed'}."]


def _write_prompts(request: "Request", path: Path, *, as_json: bool) -> None:
    """Rows for a recorded target's file, with their answers left to fill in."""
    from core_runtime.evaluation.outside.scoring import queries_of
    from core_runtime.lifecycle.evaluation import plan
    from core_runtime.targets.outside.kinds.recorded import blank_file

    if not request.target:
        raise InputError("--prompts goes with --target. Name the target whose prompts to write.")
    if path.exists() and path.stat().st_size:
        raise InputError(f"{path}: is there already, and may hold recorded answers. Name a new file.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()  # It may be the file that the target names.
    planned = plan(request)
    queries = queries_of(planned.cases, planned.target.settings.repeats)
    write_file(path, blank_file(queries, planned.target.settings, path))
    said = f"Wrote {len(queries):,} prompts to {path}. Nothing was called."
    show({"file": str(path), "prompts": len(queries)}, [said], as_json=as_json)
