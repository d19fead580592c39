"""`core ratify`."""

import typer

from core_pipelines.cli.options import AsJson, Fresh, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, progress, with_error


def ratify(context: typer.Context, fresh: Fresh = False, as_json: AsJson = False) -> None:
    """Put every pack through its gates, and seal those that pass."""
    from core_pipelines.cli import results
    from core_runtime.lifecycle import Run
    from core_runtime.lifecycle.steps import take_steps

    with progress("ratifying") as step, Run(workspace_of(context), "ratify", on_step=step, fresh=fresh) as run:
        take_steps(run, last="ratify")
    if as_json:
        found = results.results_json(run.ratifications, ())
        echo_json(
            with_error({"passed": run.passed} | {key: found[key] for key in ("packs", "reuse")}, run.unusable_input)
        )
    else:
        echo(
            *results.ratification_lines(run.ratifications, run.malformed, each=True),
            *results.reuse_lines(run.ratifications, ()),
        )
    finish(run.passed, run.unusable_input)
