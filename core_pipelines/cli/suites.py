"""`core test`: once, after each save, or only as far as writing its prompts."""

import json
import signal
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from core_pipelines.cli.junit import finished, unfinished
from core_pipelines.cli.output import echo, finish, print_error, progress, show, with_error
from core_pipelines.cli.results import evaluation_json, evaluation_lines
from core_runtime.errors import InputError
from core_runtime.evaluation.outside.scoring import queries_of
from core_runtime.lifecycle.evaluation import Evaluation, Request, evaluate, plan
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.targets.outside.kinds.recorded import blank_file
from core_runtime.workspace.atomic import write_file


def run_suite(request: Request, suite: str, junit: Path | None, *, quiet: bool, as_json: bool) -> None:
    if (found := _tested(request, junit)).error:
        raise found.error
    show(_document(found, request, suite), _lines(found, request, suite, quiet=quiet, each=not quiet), as_json=as_json)
    finish(found.passed, found.unusable)


def watch_suite(request: Request, suite: str, junit: Path | None, *, quiet: bool, as_json: bool) -> None:
    from core_runtime.lifecycle.watch import LibraryChanged, Watcher

    # It ends only when it is told to, and then lets go of its child process and of the run in hand.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        watcher = Watcher(request.workspace)
        for _ in watcher.saves():
            found = _tested(replace(request, guard=watcher.check_library), junit)
            if error := found.error or found.unusable:
                print_error(error)
            if as_json:
                print(json.dumps(_document(found, request, suite), default=str), flush=True)
            else:
                echo(*_lines(found, request, suite, quiet=quiet, each=False))
    except LibraryChanged:
        raise InputError(
            "CORE's own code has changed, and this process still runs the old code. Start `core test --watch` again."
        ) from None


def _tested(request: Request, junit: Path | None) -> Evaluation:
    if junit:
        # If the run stops on an error, CI must not find the passing report of an earlier one.
        write_file(junit, unfinished())
    with progress("testing", request.target) as step:
        found = evaluate(replace(request, on_step=step))
    if junit and not found.error:
        write_file(junit, finished(found, stale_packs(request.workspace)))
    return found


def _document(found: Evaluation, request: Request, suite: str) -> dict[str, object]:
    return with_error({"suite": suite} | evaluation_json(found, request), found.error or found.unusable)


def _lines(found: Evaluation, request: Request, suite: str, *, quiet: bool, each: bool) -> Iterator[str]:
    yield from () if found.error else evaluation_lines(found, request, quiet=quiet, each=each)
    yield from () if found.calls else [f"Suite {suite} {'passed' if found.passed else 'failed'}."]


def write_prompts(request: Request, path: Path, *, as_json: bool) -> None:
    """Rows for a recorded target's file, with their answers left to fill in."""
    if not request.target:
        raise InputError("--prompts goes with --target. Name the target whose prompts to write.")
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a new file, such as {path / 'prompts.jsonl'}.")
    if path.exists() and path.stat().st_size:
        raise InputError(f"{path}: is there already, and may hold recorded answers. Name a new file.")
    planned = plan(request)
    queries = queries_of(planned.cases, planned.target.settings.repeats)
    if not queries and planned.own.rows:
        raise InputError(f"'{request.target}' is a log, so it is asked nothing. Leave out --prompts.")
    write_file(path, blank_file(queries, planned.target.settings, path))
    said = f"Wrote {len(queries):,} prompts to {path}. Nothing was called."
    show({"file": str(path), "prompts": len(queries)}, [said], as_json=as_json)
