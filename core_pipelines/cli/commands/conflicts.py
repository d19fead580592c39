"""`core conflicts`."""

from typing import Annotated

import typer

from core_pipelines.cli.commands.review import By
from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import finish, progress, show, warn
from core_runtime.errors import InputError


def conflicts(
    context: typer.Context,
    dismiss: Annotated[str | None, typer.Option(metavar="ID", help="Record that both sides are meant.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why both are meant.", show_default=False)] = "",
    reviewer: By = None,
    ask_judge: Annotated[bool, typer.Option("--judge", help="Let the judge add doubtful ones to the list.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the statements of the working packs that disagree."""
    from core_runtime.judging.judges import INSTALL, open_judge
    from core_runtime.lifecycle.stale_packs import stale_packs
    from core_runtime.review import conflicts as review

    workspace = workspace_of(context)
    if dismiss is None and (reason or reviewer):
        raise InputError("--reason and --reviewer go with --dismiss. Add --dismiss ID.")
    if ask_judge != bool(judge := open_judge(workspace) if ask_judge else None):
        raise InputError(f"There is no judge to ask. {INSTALL}")
    if dismiss is not None:
        conflict, file = review.dismiss(workspace, dismiss, reason, reviewer, judge)
        said = f"Dismissed {conflict.id}, until either side is edited. Commit {file}."
        return show({"dismissed": conflict.model_dump(), "file": file}, [said], as_json=as_json)
    with progress("comparing statements"):
        found, stale = review.list_conflicts(workspace, judge), [one.message for one in stale_packs(workspace)]
    blocking = sum(one.blocks for one in found.open)
    document = {
        "conflicts": [one.model_dump() for one in found.open],
        "dismissed": [one.model_dump() | {"blocks": False, "reason": why} for one, why in found.dismissed],
        "stale": stale,
    }
    lines = [line for one in found.open for line in (*one.lines(), "")]
    lines.append(f"{blocking:,} blocking, {len(found.open) - blocking:,} doubtful, {len(found.dismissed):,} dismissed.")
    advice = "Mend one side or, if both are meant, run `core conflicts --dismiss ID --reason TEXT`."
    unsought = "Only the rules looked. With --judge, more of those that are put in other words are listed."
    show(document, lines + [advice] * bool(found.open) + [unsought] * (not judge), as_json=as_json)
    warn(*stale)
    return finish(not (blocking or stale))
