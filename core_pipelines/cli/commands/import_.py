"""`core import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, echo_json, progress, warn


def import_(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The glossary.")],
    pack_id: Annotated[str, typer.Option("--id", metavar="PACK", help="The knowledge pack to make or update.")],
    kind: Annotated[
        Literal["glossary", "faq", "documents", "table"] | None,
        typer.Option("--as", help="What the source is, when the guess is wrong."),
    ] = None,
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
            kind=kind,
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
