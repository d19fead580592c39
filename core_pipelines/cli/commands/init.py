"""`core init`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.output import echo


def init(
    context: typer.Context,
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or existing folder. Nothing in it is overwritten.")
    ],
    bare: Annotated[
        bool, typer.Option("--bare", help="Leave out the starter knowledge, Greek and Hebrew, and medical ethics.")
    ] = False,
    ci: Annotated[bool, typer.Option("--ci", help="Add a GitHub Actions workflow that tests and promotes.")] = False,
) -> None:
    """Make a new workspace with the starter packs."""
    from core_pipelines.scaffold import WORKFLOW, init_workspace

    folder = (context.obj or Path()) / directory
    init_workspace(folder, bare=bare, ci=ci)
    echo(f"Made a workspace in {folder}. Next:", f"  cd {shlex.quote(str(folder))}")
    echo(*(["  core import GLOSSARY.csv --id my_glossary"] if bare else []), "  core run")
    if ci:
        echo(f"The first lines of {WORKFLOW} name the variables and secrets to set.")
