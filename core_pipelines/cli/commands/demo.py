"""`core demo`."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo_json, finish, progress
from core_runtime.errors import InputError, nearest
from core_runtime.packs.pack_set import PackSet

if TYPE_CHECKING:
    pass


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
