"""`core ratify`, `test`, `eval` and `demo`: checks that run without Dagster and promote nothing."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.context import (
    AsJson,
    Fresh,
    Scheduler,
    Workers,
    echo,
    echo_json,
    finish,
    progress,
    workspace_of,
)
from core_runtime.atomic import write_file
from core_runtime.errors import BlockedError, InputError, nearest
from core_runtime.packs.families import FAMILIES, SAFETY
from core_runtime.packs.loader import visible
from core_runtime.packs.packset import PackSet

if TYPE_CHECKING:
    from core_runtime.lifecycle import Run


def _ratify_all(run: "Run") -> None:
    for family in FAMILIES.values():
        run.ratify(family)
    present = PackSet((one.pack for one in run.ratifications), str(run.workspace.packs))
    if not present.has(SAFETY, str(SAFETY.null_pack)):
        present.get(SAFETY, str(SAFETY.null_pack))


def ratify(context: typer.Context, fresh: Fresh = False, as_json: AsJson = False) -> None:
    """Put every pack through its gates, and seal those that pass."""
    from core_pipelines.cli import reporting
    from core_runtime.lifecycle import Run

    with progress("ratifying") as step, Run(workspace_of(context), "ratify", on_step=step, fresh=fresh) as run:
        _ratify_all(run)
    if as_json:
        found = reporting.results_json(run.ratifications, ())
        echo_json({"passed": run.passed} | {key: found[key] for key in ("packs", "reuse")})
    else:
        echo(*reporting.ratification_lines(run.ratifications, each=True), *reporting.reuse_lines(run.ratifications, ()))
    finish(run.passed)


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
    from core_runtime.evaluation.lanes import SUITES
    from core_runtime.execution.cluster import player_for
    from core_runtime.lifecycle import Run

    if suite not in SUITES:
        raise InputError(f"There is no suite '{suite}'. {nearest(suite, SUITES)}")
    workspace, lanes, player = workspace_of(context), SUITES[suite], player_for(workers, scheduler)
    if junit:
        # If the run stops on an error, CI must not find the passing report of an earlier one.
        write_file(junit, unfinished())
    with (
        progress("testing") as step,
        Run(
            workspace, "test", scope="smoke" if suite == "smoke" else "full", on_step=step, fresh=fresh, player=player
        ) as run,
    ):
        _ratify_all(run)
        for name in (run.lane_names() if lanes is None else lanes) if run.passed else ():
            run.lane(name)
    if junit:
        write_file(junit, finished(run.ratifications, run.lanes))
    _show_suite(run, suite, quiet=quiet, as_json=as_json)
    finish(run.passed)


def _show_suite(run: "Run", suite: str, *, quiet: bool, as_json: bool) -> None:
    from core_pipelines.cli import reporting

    if as_json:
        summary = {"suite": suite, "passed": run.passed, "run_id": run.run_id, "candidate": run.digest}
        echo_json(summary | {"reasons": run.reasons} | reporting.results_json(run.ratifications, run.lanes))
        return
    if not quiet or not all(one.report.ratified for one in run.ratifications):
        echo(*reporting.ratification_lines(run.ratifications, each=False))
    for lane in run.lanes:
        echo(*(() if quiet and lane.passed else reporting.lane_lines(lane, each=not quiet)))
    echo(*(() if quiet else reporting.reuse_lines(run.ratifications, run.lanes)))
    echo(f"Suite {suite} {'passed' if run.passed else 'failed'}.")


def evaluate(
    context: typer.Context,
    lane: Annotated[
        str | None, typer.Argument(metavar="[LANE]", help="A built-in lane, or a folder in packs/cases/.")
    ] = None,
    cases: Annotated[Path | None, typer.Option(metavar="FILE", help="A case file to run instead of a lane.")] = None,
    fresh: Fresh = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Run one lane, or a file of cases, on the working packs, and show each failure."""
    from core_pipelines.cli import reporting
    from core_runtime.evaluation.cases import read_cases
    from core_runtime.evaluation.lanes import lane_named, run_cases
    from core_runtime.execution.cluster import player_for
    from core_runtime.lifecycle import Run

    if bool(lane) == bool(cases):
        raise InputError("Give a lane or a case file: `core eval cognition`, or `core eval --cases FILE`.")
    written = read_cases(cases) if cases else []
    workspace, player = workspace_of(context), player_for(workers, scheduler)
    if lane:
        # A mistyped name is no run, and must not stand in the warehouse as the latest failure.
        lane_named(lane, {path.name for path in visible(workspace.cases)})
    with progress("evaluating") as step, Run(workspace, "eval", on_step=step, fresh=fresh, player=player) as run:
        _ratify_all(run)
        if not run.passed:
            raise BlockedError("The packs do not ratify, so nothing was evaluated.", run.reasons)
        result = run.lane(lane) if lane else run_cases(str(cases), written, run.bench())
        if not lane:
            run.block("eval", *result.reasons)
    if as_json:
        echo_json(reporting.lane_json(result))
    else:
        echo(*reporting.lane_lines(result, each=True), *reporting.reuse_lines((), [result]))
    finish(result.passed)


def demo(
    context: typer.Context,
    name: Annotated[
        str,
        typer.Argument(metavar="NAME", help="register-tour, identity-tour, anchor-lens-tour or orthogonality-tour."),
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show the working packs side by side, and check the claims made for them."""
    from core_pipelines.cli import grids
    from core_runtime.evaluation.bench import Bench
    from core_runtime.evaluation.tours import TOURS, take_tour

    if not name:
        raise InputError(f"Name a tour: {', '.join(TOURS)}.")
    if name not in TOURS:
        raise InputError(f"There is no tour '{name}'. {nearest(name, TOURS)}")
    workspace, tour = workspace_of(context), TOURS[name]
    with progress(name):
        bench = Bench(PackSet.from_sources(workspace.packs), workspace.settings(), {}, workspace.root)
        exhibits, claims = take_tour(tour, bench)
    passed = all(claim.status != "failed" for claim in claims)
    if as_json:
        fields = ("surface", "trace_hash", "alignment", "grounding_source")
        grid = [
            {"prompt": one.prompt, **one.packs, **{key: getattr(one.response, key) for key in fields}}
            for one in exhibits
        ]
        echo_json({"tour": name, "passed": passed, "grid": grid, "claims": [asdict(claim) for claim in claims]})
    else:
        grids.print_tour(tour, exhibits, claims)
    finish(passed)
