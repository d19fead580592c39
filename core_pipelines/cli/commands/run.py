"""`core run`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AcceptRevert, AsJson, Fresh, Scheduler, Workers, pulled_workspace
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
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_pipelines.orchestration.launch import RunOutcome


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
        from core_runtime.evaluation.executors.cluster import executor_for
        from core_runtime.lifecycle.live_nightly import run_live_nightly

        executor = executor_for(workers, scheduler)
        watched = run_live_nightly(workspace, "cli", step, executor) if nightly else None
        outcome = run_lifecycle(
            workspace,
            nightly=nightly,
            promote=not no_promote,
            on_step=step,
            fresh=fresh,
            accept_revert=accept_revert,
            executor=executor,
        )
    if watched:
        warn(*(f"the live release failed its nightly run: {reason}" for reason in watched.reasons))
    if outcome.compaction:
        warn(*outcome.compaction.damaged)
    if outcome.error and not outcome.malformed:
        raise outcome.error
    is_due = outcome.passed and workspace.settings().targets
    targets = list(_due_targets(workspace, outcome.candidate, nightly=nightly)) if is_due and outcome.candidate else []
    if as_json:
        if outcome.is_first:
            note_first_release(as_json=True)
        imported = [one.pack_id for one in outcome.imports if one.passed]
        fields = ("run_id", "passed", "candidate", "promoted", "live", "reasons")
        document = {key: getattr(outcome, key) for key in fields} | results.results_json(
            outcome.ratifications, outcome.lanes
        )
        echo_json(
            with_error(
                document | results.stale_json(workspace) | {"imported": imported, "targets": targets}, outcome.error
            )
        )
        finish(outcome.passed, outcome.error)
    _show(outcome)
    for one in targets:
        echo(f"Target {one['target']} {'passed' if one['passed'] else 'failed: see `core report`'}.")
    finish(outcome.passed, outcome.error)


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
                withdrawn = bool(found.calls and found.calls.withdrawn)
                yield {"target": name, "passed": found.passed, "reasons": found.reasons, "withdrawn": withdrawn}
        except CoreError as error:
            warn(str(error))
            yield {"target": name, "passed": False, "reasons": [str(error)], "withdrawn": False}


def _show(outcome: "RunOutcome") -> None:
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
        stays = f"Release {short_digest(outcome.live)} stays live." if outcome.live else "Nothing is live yet."
        echo(f"Blocked. {stays}")
    elif outcome.promoted:
        if outcome.is_first:
            note_first_release(as_json=False)
        echo(f"Promoted: release {short_digest(outcome.live)} is live.")
    elif outcome.live == outcome.candidate:
        echo(f"Passed. Release {short_digest(outcome.live)} is already live.")
    else:
        echo(f"Passed. Candidate {short_digest(outcome.candidate)} goes live with `core promote`.")
