"""`core init` and `core import`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from core_pipelines.cli.context import AsJson, echo, echo_json, progress, warn, workspace_of


def init(
    context: typer.Context,
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new or existing folder. Nothing in it is overwritten.")
    ],
    bare: Annotated[bool, typer.Option("--bare", help="Leave out the starter knowledge, lenses and ethics.")] = False,
) -> None:
    """Make a new workspace with the starter packs."""
    from core_pipelines.scaffold import init_workspace

    folder = (context.obj or Path()) / directory
    init_workspace(folder, bare=bare)
    echo(f"Made a workspace in {folder}. Next:", f"  cd {shlex.quote(str(folder))}")
    echo(*(["  core import GLOSSARY.csv --id my_glossary"] if bare else []), "  core run")


def import_(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The glossary.")],
    pack_id: Annotated[str, typer.Option("--id", metavar="PACK", help="The knowledge pack to make or update.")],
    term: Annotated[str | None, typer.Option(metavar="COL", help="The column of terms.")] = None,
    definition: Annotated[str | None, typer.Option(metavar="COL", help="The column of definitions.")] = None,
    parent: Annotated[str | None, typer.Option(metavar="COL", help="The column of parent terms.")] = None,
    language: Annotated[
        str, typer.Option(metavar="CODE", help="The language to take, where the file has several.")
    ] = "en",
    broader_is_a: Annotated[bool, typer.Option("--broader-is-a", help="Read 'broader' as 'is a kind of'.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make or update a knowledge pack from a glossary, accounting for every row."""
    from core_runtime.importing import import_glossary
    from core_runtime.lifecycle import locked
    from core_runtime.lifecycle.review import TEACHING_PACK, superseded_in

    workspace = workspace_of(context)
    with progress(f"importing {path}"), locked(workspace):
        report = import_glossary(
            workspace,
            path,
            pack_id,
            term=term,
            definition=definition,
            parent=parent,
            language=language,
            broader_is_a=broader_is_a,
        )
    if as_json:
        echo_json(report.as_json())
    else:
        echo(*report.lines())
    if taught := superseded_in(workspace, pack_id):
        warn(
            f"accepted corrections stand in place of {', '.join(taught[:20])}. To serve the glossary's own, "
            f"or if it no longer has them, remove the rows that supersede them from packs/knowledge/{TEACHING_PACK}."
        )
