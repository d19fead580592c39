"""`core init` and `core import`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, finish, progress, show, warn, with_error
from core_runtime.errors import InputError, nearest
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.importing.reimport import Reimport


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
    echo(*(["  core import FOLDER_OR_FILE --id my_documents"] if bare else []), "  core run")
    if ci:
        echo(f"The first lines of {WORKFLOW} name the variables and secrets to set.")


def import_(
    context: typer.Context,
    path: Annotated[Path | None, typer.Argument(metavar="[PATH]", help="The source: a file or a folder.")] = None,
    pack_id: Annotated[
        str | None, typer.Option("--id", metavar="PACK", help="The knowledge pack to make or update.")
    ] = None,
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
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Labelled questions, which can earn a licence to match.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FOLDER", help="A sentence encoder, in place of the default.")
    ] = None,
    no_encoder: Annotated[bool, typer.Option("--no-encoder", help="Match by words alone.")] = False,
    max_wrong: Annotated[
        float | None, typer.Option(metavar="RATE", help="The bound that a licence must meet.  [default: 0.01]")
    ] = None,
    every: Annotated[
        bool, typer.Option("--all", help="Import again each pack whose source lies in the workspace, or only --id.")
    ] = False,
    include_drafts: Annotated[
        bool, typer.Option("--include-drafts", help="Import what is marked as a draft, private or hidden too.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace hand edits, or a pack made from another source.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make or update a knowledge pack from a glossary, an FAQ, a table or documents."""
    from core_runtime.importing.importer import import_source
    from core_runtime.importing.records import Options
    from core_runtime.workspace.lock import locked

    options = Options(
        term=term,
        definition=definition,
        parent=parent,
        language=language,
        broader_is_a=broader_is_a,
        kind=kind,
        labels=labels,
        encoder=encoder,
        no_encoder=no_encoder,
        max_wrong=max_wrong,
        include_drafts=include_drafts,
    )
    if every:
        if path or options != Options():
            raise InputError("--all repeats each pack's own source and options. To change them, leave out --all.")
        _import_all(workspace_of(context), pack_id, force=force, as_json=as_json)
        return
    if path is None or pack_id is None:
        missing = "argument 'PATH'" if path is None else "option '--id'"
        context.fail(f"Missing {missing}. Write `core import PATH --id PACK`, or `core import --all`.")
    workspace = workspace_of(context)
    with progress(f"importing {path}"), locked(workspace):
        report = import_source(workspace, path, pack_id, options, force=force)
    show(report.as_json(), report.lines(), as_json=as_json)
    _warn_of_corrections(workspace, pack_id)


def _import_all(workspace: Workspace, only: str | None, *, force: bool, as_json: bool) -> None:
    from core_runtime.importing.reimport import import_again
    from core_runtime.packs.families import KNOWLEDGE
    from core_runtime.workspace.atomic import recover
    from core_runtime.workspace.lock import locked

    done = []
    with progress("importing") as step, locked(workspace):
        recover(workspace.packs / KNOWLEDGE.name)
        folders = workspace.followed_packs()
        if only is not None and only not in folders:
            raise InputError(f"No pack '{only}' follows a source in the workspace. {nearest(only, folders)}")
        for pack_id in [only] if only else folders:
            step(f"importing {pack_id}")
            done.append(import_again(workspace, folders[pack_id], force=force))
    failures = [f"knowledge/{one.pack_id}: {one.message}" for one in done if one.outcome == "failed"]
    passed, error = all(one.passed for one in done), InputError("\n".join(failures)) if failures else None
    nothing = "No pack follows a source. One does once it is imported from a file or folder in the workspace."
    lines = [line for one in done for line in _lines(one)] or [nothing]
    show(with_error({"passed": passed, "packs": list(map(_document, done))}, error), lines, as_json=as_json)
    for one in done:
        if one.report:
            _warn_of_corrections(workspace, one.pack_id)
    finish(passed, error)


def _document(one: "Reimport") -> dict[str, object]:
    told = {"pack_id": one.pack_id, "source": one.source, "outcome": one.outcome, "message": one.message}
    return {**told, "report": one.report.as_json() if one.report else None}


def _lines(one: "Reimport") -> list[str]:
    left = {
        "kept": f"Left as it is: the source has not changed. {one.message}",
        "hand_edited": f"Not imported. {one.message}",
        "failed": "Not imported: see the error below. The pack is as it was.",
    }
    body = one.report.lines() if one.report else [left[one.outcome]]
    return [f"knowledge/{one.pack_id}{f', from {one.source}' if one.source else ''}:", *(f"  {line}" for line in body)]


def _warn_of_corrections(workspace: Workspace, pack_id: str) -> None:
    from core_runtime.review.pack_edit import TEACHING_PACK
    from core_runtime.review.proposal_list import superseded_in

    if taught := superseded_in(workspace, pack_id):
        warn(
            f"accepted corrections stand in place of {', '.join(taught[:20])}. To serve the glossary's own, "
            f"or if it no longer has them, remove the rows that supersede them from packs/knowledge/{TEACHING_PACK}."
        )
