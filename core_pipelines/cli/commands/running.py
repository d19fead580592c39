"""`core run` and `core ui`, which go through Dagster."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AcceptRevert, AsJson, Fresh, Scheduler, Workers, pulled_workspace, workspace_of
from core_pipelines.cli.output import (
    echo,
    echo_json,
    finish,
    note_first_release,
    progress,
    short_digest,
    warn,
    with_error,
)
from core_runtime.errors import CoreError
from core_runtime.release_format.release import read_head
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.lifecycle import Run


def run(
    context: typer.Context,
    nightly: Annotated[bool, typer.Option("--nightly", help="Run every lane in full, with a new seed.")] = False,
    no_promote: Annotated[bool, typer.Option("--no-promote", help="Evaluate, but leave the live release.")] = False,
    accept_revert: AcceptRevert = False,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Import what has changed, then ratify, evaluate and promote, as a Dagster run."""
    workspace = pulled_workspace(context, needs_live=False)
    workspace.settings()
    with progress("starting Dagster") as step:
        from core_pipelines.cli import results
        from core_pipelines.orchestration.launch import run_lifecycle
        from core_runtime.evaluation.eval_context import Scope
        from core_runtime.evaluation.executors.cluster import executor_for
        from core_runtime.lifecycle import Run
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
    targets = list(_due_targets(workspace, outcome.digest, nightly=nightly)) if is_due and outcome.digest else []
    if as_json:
        note_first_release(outcome.promotion, as_json=True)
        document: dict[str, object] = {"run_id": outcome.run_id, "passed": outcome.passed, "candidate": outcome.digest}
        document |= {"promoted": outcome.promoted, "live": live and live.candidate, "reasons": outcome.reasons}
        document |= results.results_json(outcome.ratifications, outcome.lanes) | results.stale_json(workspace)
        imported = [one.pack_id for one in outcome.imports if one.passed]
        echo_json(with_error(document | {"imported": imported, "targets": targets}, error))
    else:
        _show(outcome, live.candidate if live else None)
        echo(
            *(
                f"Target {one['target']} {one['result']}{'' if one['passed'] else ': see `core report`'}."
                for one in targets
            )
        )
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


def _show(outcome: "Run", live: str | None) -> None:
    from core_pipelines.cli import results

    for one in outcome.imports:
        echo(*([f"knowledge/{one.pack_id}, from {one.source}:", *one.report.lines()] if one.report else ()))
    if outcome.ratifications or outcome.malformed:
        echo(*results.ratification_lines(outcome.ratifications, outcome.malformed, each=False))
    echo(*(line for lane in outcome.lanes for line in results.lane_lines(lane, each=False)))
    echo(*results.origin_lines(outcome.lanes))
    echo(*results.reuse_lines(outcome.ratifications, outcome.lanes))
    if (done := outcome.compaction) and done.files_after < done.files_before:
        echo(f"Compacted the warehouse from {done.files_before:,} files to {done.files_after:,}.")
    if not outcome.passed:
        ratified = all(one.report.ratified for one in outcome.ratifications) and not outcome.malformed
        if ratified and all(lane.passed for lane in outcome.lanes):
            echo(*outcome.reasons)
        stays = f"Release {short_digest(live)} stays live." if live else "Nothing is live yet."
        echo(f"Blocked. {stays}")
    elif outcome.promoted:
        note_first_release(outcome.promotion, as_json=False)
        echo(f"Promoted: release {short_digest(live)} is live.")
    elif live == outcome.digest:
        echo(f"Passed. Release {short_digest(live)} is already live.")
    else:
        echo(f"Passed. Candidate {short_digest(outcome.digest)} goes live with `core promote`.")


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
