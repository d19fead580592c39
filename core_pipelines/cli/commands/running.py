"""`core run` and `core ui`, which go through Dagster."""

import os
from collections.abc import Iterator
from typing import Annotated

import typer

from core_pipelines.cli.options import AcceptRevert, AsJson, Fresh, Scheduler, Workers, pulled_workspace, workspace_of
from core_pipelines.cli.output import (
    echo,
    echo_json,
    finish,
    note_first_release,
    progress,
    warn,
    with_error,
)
from core_runtime.errors import CoreError
from core_runtime.release_format.release import read_head
from core_runtime.workspace.paths import Workspace


def run(
    context: typer.Context,
    nightly: Annotated[bool, typer.Option("--nightly", help="Run every lane in full, with a new seed.")] = False,
    no_promote: Annotated[bool, typer.Option("--no-promote", help="Evaluate, but leave the live release.")] = False,
    accept_revert: AcceptRevert = False,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
    verbose: Annotated[bool, typer.Option("--verbose", help="List every import, pack and lane too.")] = False,
) -> None:
    """Import what has changed, then ratify, evaluate and promote, as a Dagster run."""
    workspace = pulled_workspace(context, needs_live=False)
    workspace.settings()
    with progress("starting Dagster") as step:
        from core_pipelines.cli import results, run_summary
        from core_pipelines.orchestration.launch import run_lifecycle
        from core_runtime.evaluation.eval_context import Scope
        from core_runtime.evaluation.executors.cluster import executor_for
        from core_runtime.lifecycle import Run
        from core_runtime.lifecycle.outside.present_state import present_states
        from core_runtime.lifecycle.steps import run_live_nightly

        executor = executor_for(workers, scheduler)
        watched = run_live_nightly(workspace, "cli", step, executor) if nightly else None
        scope: Scope = "nightly" if nightly else "full"
        outcome = Run(workspace, "cli", None, scope, step, fresh=fresh, accept_revert=accept_revert, executor=executor)
        run_lifecycle(outcome, promote=not no_promote)
    if watched:
        warn(*(f"the live release failed its nightly run: {reason}" for reason in watched.reasons))
    if outcome.compaction:
        warn(*outcome.compaction.damaged)
    if (error := outcome.unusable_input) and not outcome.malformed:
        raise error
    live = outcome.promotion or read_head(workspace)
    is_due = outcome.passed and workspace.settings().targets
    try:
        targets = list(_due_targets(workspace, outcome.digest, nightly=nightly)) if is_due and outcome.digest else []
    finally:
        # An interrupt while a target is asked must not hide that a release went live.
        if not as_json:
            before = (live.number - outcome.promoted or None) if live else None
            states = present_states(workspace)
            echo(*run_summary.run_lines(outcome, before, live.candidate if live else None, states, verbose=verbose))
    if as_json:
        note_first_release(outcome.promotion, as_json=True)
        document: dict[str, object] = {"run_id": outcome.run_id, "passed": outcome.passed, "candidate": outcome.digest}
        document |= {"promoted": outcome.promoted, "live": live and live.candidate, "reasons": outcome.reasons}
        document |= results.results_json(outcome.ratifications, outcome.lanes) | results.stale_json(workspace)
        imported = [one.pack_id for one in outcome.imports if one.passed]
        echo_json(with_error(document | {"imported": imported, "targets": targets}, error))
    finish(outcome.passed, error)


def _due_targets(workspace: Workspace, candidate: str, *, nightly: bool) -> Iterator[dict[str, object]]:
    """The targets that asked to follow the run. No failure or mistake in one changes that run's verdict."""
    from core_runtime.lifecycle.evaluation import Request, evaluate
    from core_runtime.lifecycle.outside.standing import has_changed, targets_that_run

    every_night = targets_that_run(workspace, "nightly") if nightly else []
    for name in (*every_night, *targets_that_run(workspace, "on_change")):
        try:
            if name in every_night or has_changed(workspace, name, candidate):
                with progress("testing", name) as step:
                    found = evaluate(Request(workspace, "cli", name, on_step=step))
                assert found.calls
                ended = {"result": found.calls.verdict.result, "withdrawn": found.calls.withdrawn}
                yield {"target": name, "passed": found.passed, "reasons": found.reasons} | ended
        except CoreError as error:
            warn(str(error))
            yield {"target": name, "passed": False, "result": "undecided", "reasons": [str(error)], "withdrawn": False}


def ui(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to listen on.")] = 3000,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Serve Dagster's UI on 127.0.0.1, with the sensors and the nightly schedule running."""
    from core_pipelines.orchestration.ui import serve_ui
    from core_runtime.evaluation.executors.cluster import executor_for

    executor_for(workers, scheduler)
    if workers or scheduler:
        os.environ.update(CORE_WORKERS=str(workers or ""), CORE_SCHEDULER=scheduler or "")
    serve_ui(workspace_of(context), port, echo)
