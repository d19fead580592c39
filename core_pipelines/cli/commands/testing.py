"""`core ratify`, `core eval`, `core test` and `core demo`, which try the working packs and promote nothing."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, Fresh, Scheduler, TargetName, Workers, refuse_with_target, workspace_of
from core_pipelines.cli.output import echo_json, finish, progress, show, with_error
from core_runtime.errors import InputError, nearest
from core_runtime.packs.pack_set import PackSet


def ratify(context: typer.Context, fresh: Fresh = False, as_json: AsJson = False) -> None:
    """Put every pack through its gates, and seal those that pass."""
    from core_pipelines.cli import results
    from core_runtime.lifecycle import Run
    from core_runtime.lifecycle.steps import take_steps

    with progress("ratifying") as step, Run(workspace_of(context), "ratify", on_step=step, fresh=fresh) as run:
        take_steps(run, last="ratify")
    found = results.results_json(run.ratifications, ())
    document = {"passed": run.passed, "packs": found["packs"], "reuse": found["reuse"]}
    lines = results.ratification_lines(run.ratifications, run.malformed, each=True)
    show(
        with_error(document, run.unusable_input), [*lines, *results.reuse_lines(run.ratifications, ())], as_json=as_json
    )
    finish(run.passed, run.unusable_input)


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
    from core_pipelines.cli import suites
    from core_runtime.evaluation.executors.cluster import executor_for
    from core_runtime.evaluation.lanes import SUITES
    from core_runtime.lifecycle.evaluation import Request

    if suite not in SUITES:
        raise InputError(f"There is no suite '{suite}'. {nearest(suite, SUITES)}")
    refuse_with_target(target, watch=watch, workers=workers, scheduler=scheduler)
    request = Request(workspace_of(context), "test", target)
    if prompts:
        suites.write_prompts(request, prompts, as_json=as_json)
        return
    executor = executor_for(workers, scheduler, lasting=watch)
    request = replace(request, lanes=SUITES[suite], smoke=suite == "smoke", fresh=fresh, executor=executor)
    (suites.watch_suite if watch else suites.run_suite)(request, suite, junit, quiet=quiet, as_json=as_json)


def demo(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="register-tour, identity-tour, anchor-lens-tour or orthogonality-tour."),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the working packs side by side, and check the claims made for them."""
    from core_pipelines.cli import tables
    from core_runtime.evaluation.eval_context import EvalContext
    from core_runtime.evaluation.tours import TOURS, take_tour

    if not name:
        raise InputError(f"Name a tour: {', '.join(TOURS)}.")
    if name not in TOURS:
        raise InputError(f"There is no tour '{name}'. {nearest(name, TOURS)}")
    workspace, tour = workspace_of(context), TOURS[name]
    with progress(name):
        eval_context = EvalContext(PackSet.from_sources(workspace.packs), workspace.settings(), {}, workspace.root)
        exhibits, claims = take_tour(tour, eval_context)
    passed = all(claim.status != "failed" for claim in claims)
    if as_json:
        fields = ("surface", "trace_hash", "alignment", "grounding_source")
        grid = [
            {"prompt": one.prompt, **one.packs, **{key: getattr(one.response, key) for key in fields}}
            for one in exhibits
        ]
        echo_json({"tour": name, "passed": passed, "grid": grid, "claims": [asdict(claim) for claim in claims]})
    else:
        tables.print_tour(tour, exhibits, claims)
    finish(passed)
