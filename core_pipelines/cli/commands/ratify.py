"""`core ratify`."""

from typing import TYPE_CHECKING

import typer

from core_pipelines.cli.options import AsJson, Fresh, workspace_of
from core_pipelines.cli.output import echo, echo_json, finish, progress
from core_runtime.packs.families import FAMILIES, SAFETY
from core_runtime.packs.pack_set import PackSet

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
    from core_pipelines.cli import results
    from core_runtime.lifecycle import Run

    with progress("ratifying") as step, Run(workspace_of(context), "ratify", on_step=step, fresh=fresh) as run:
        _ratify_all(run)
    if as_json:
        found = results.results_json(run.ratifications, ())
        echo_json({"passed": run.passed} | {key: found[key] for key in ("packs", "reuse")})
    else:
        echo(*results.ratification_lines(run.ratifications, each=True), *results.reuse_lines(run.ratifications, ()))
    finish(run.passed)
