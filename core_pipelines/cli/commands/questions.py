"""`core questions`."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import finish, printable, progress, show, warn

if TYPE_CHECKING:
    from core_runtime.review.drafting.drafter import Drafted
    from core_runtime.review.drafting.sheet import DraftSheet

_SHOWN = 5


def questions(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The sheet to write or add to: .csv or .jsonl.")],
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draft for at most N more passages.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say how many calls it takes, and make none.")] = False,
    as_json: AsJson = False,
) -> None:
    """Have a model draft questions and reference answers from the packs."""
    from core_runtime.assistant.english.terms import counted
    from core_runtime.lifecycle.stale_packs import stale_packs
    from core_runtime.review.drafting.drafter import Drafter
    from core_runtime.review.drafting.sheet import DraftSheet

    workspace, sheet = workspace_of(context), DraftSheet(out)
    drafter = Drafter(workspace, sheet, limit)
    warn(*(one.message for one in stale_packs(workspace)))
    about = {"file": str(out), "model": drafter.settings.model, "planned_calls": len(drafter.due)}
    calls = counted(len(drafter.due), "call")
    plan = f"Drafting takes {calls} to {drafter.settings.model}, one for each new or changed passage."
    if dry_run:
        show(about, [plan], as_json=as_json)
        return
    print(printable(plan), file=sys.stderr, flush=True)
    with progress("asking", drafter.settings.model) as step:
        found = drafter.run(step)
    show(about | asdict(found), _lines(found, sheet), as_json=as_json)
    finish(not found.failed)


def _lines(found: "Drafted", sheet: "DraftSheet") -> Iterator[str]:
    from core_runtime.assistant.english.terms import counted

    for why, count in Counter(one["why"] for one in found.dropped).most_common():
        example = next(one["prompt"] for one in found.dropped if one["why"] == why)
        yield f"Dropped {counted(count, 'draft')}: {why}. Such as: {example[:200]}"
    for why, count in Counter(one["why"] for one in found.failed).most_common(_SHOWN):
        yield f"Failed for {counted(count, 'passage')}: {why}"
    if found.removed:
        yield f"Removed {counted(found.removed, 'unedited draft')} that the packs no longer bear out."
    for line in found.to_check:
        yield f"{sheet.path}:{line}: a person edited this row, and the packs no longer bear it out. Mend or delete it."
    if found.remaining:
        yield f"Still to draft for: {counted(found.remaining, 'passage')}. The next run goes on from here."
    yield f"Added {counted(found.added, 'model-written question')} to {sheet.path}."
    if found.added:
        yield f"Read them, commit the sheet with {sheet.record.name}, and name it as `questions` in a target's table."
