"""`core review`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from core_pipelines.cli.options import AsJson, collect_traffic, pulled_workspace
from core_runtime.errors import InputError


class ReviewAction(StrEnum):
    LIST = "list"
    ACCEPT = "accept"
    REJECT = "reject"
    EDIT = "edit"
    WITHDRAW = "withdraw"
    GAPS = "gaps"
    LINK = "link"
    ANSWER = "answer"
    OUT_OF_SCOPE = "out-of-scope"
    SAMPLE = "sample"
    LABEL = "label"
    UNLABEL = "unlabel"


# What each action needs, and what else it takes.
_FORMS = {
    ReviewAction.LIST: ("", ""),
    ReviewAction.ACCEPT: ("ID", ""),
    ReviewAction.REJECT: ("ID", "--reason"),
    ReviewAction.EDIT: ("ID --text", ""),
    ReviewAction.WITHDRAW: ("ID", "--reason"),
    ReviewAction.GAPS: ("", "--limit"),
    ReviewAction.LINK: ("ID --row", "--prompt --also"),
    ReviewAction.ANSWER: ("ID --text", "--prompt --also --source"),
    ReviewAction.OUT_OF_SCOPE: ("ID", "--prompt --also"),
    ReviewAction.SAMPLE: ("", "--limit --pack"),
    ReviewAction.LABEL: ("ID --row", "--prompt --pack"),
    ReviewAction.UNLABEL: ("ID", "--pack"),
}
_ON_PROPOSALS = (ReviewAction.ACCEPT, ReviewAction.REJECT, ReviewAction.EDIT, ReviewAction.WITHDRAW)


def review(
    context: typer.Context,
    action: Annotated[ReviewAction, typer.Argument(metavar="[ACTION]", show_default=False)] = ReviewAction.LIST,
    proposal: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="A proposal's or a question's id, or its start.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List what was decided too.")] = False,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Default: your account's name.")] = None,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="Why it is rejected or withdrawn.", show_default=False)
    ] = "",
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="The new wording, or the answer.")] = None,
    row: Annotated[
        str | None, typer.Option(metavar="ID", help='The entry or passage that answers. For a label, "" is none.')
    ] = None,
    prompt: Annotated[str | None, typer.Option(metavar="TEXT", help="Write this in place of what was asked.")] = None,
    also: Annotated[list[str] | None, typer.Option(metavar="ID", help="Another wording of the gap. Repeat it.")] = None,
    source: Annotated[str | None, typer.Option(metavar="TEXT", help="Where a new answer is from.")] = None,
    pack: Annotated[str | None, typer.Option(metavar="ID", help="The pack that is being labelled.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, max=200, metavar="N", help="List this many. Default 20.")] = None,
    as_json: AsJson = False,
) -> None:
    """Decide corrections, close gaps, and label a sample of traffic.

    \b
    Corrections:  list, accept ID, reject ID, edit ID --text, withdraw ID
    Gaps:         gaps, link ID --row, answer ID --text, out-of-scope ID
    Labels:       sample, label ID --row, unlabel ID

    A decision writes into the working packs. It is served once a run has promoted it.
    """
    from core_pipelines.cli import proposal_review, question_review
    from core_runtime.workspace.lock import is_busy

    workspace = pulled_workspace(context, or_cached=True)
    collect_traffic(workspace)
    values = {"ID": proposal, "--reason": reason or None, "--text": text, "--row": row, "--prompt": prompt}
    values |= {"--source": source, "--pack": pack}
    _check_form(
        action, {name for name, value in (values | {"--also": also, "--limit": limit}).items() if value is not None}
    )
    if proposal is not None and is_busy(workspace):
        print("Waiting for the run or import that holds the workspace.", file=sys.stderr)
    if action is ReviewAction.LIST:
        proposal_review.show_queue(workspace, everything=everything, as_json=as_json)
    elif action is ReviewAction.GAPS:
        question_review.show_gaps(workspace, limit or 20, everything=everything, as_json=as_json)
    elif proposal is None:
        question_review.show_sample(workspace, pack, limit or 20, as_json=as_json)
    elif action in _ON_PROPOSALS:
        proposal_review.decide(workspace, action, proposal, reviewer, text or reason, as_json=as_json)
    else:
        chosen = question_review.QuestionDecision(
            action, proposal, also or (), prompt, row, text, source, pack, reviewer
        )
        question_review.decide(workspace, chosen, as_json=as_json)


def _check_form(action: ReviewAction, given: set[str]) -> None:
    needed, optional = (form.split() for form in _FORMS[action])
    if missing := [name for name in needed if name not in given]:
        raise InputError(f"{missing[0]} is missing. Write `core review {action} {' '.join(needed)}`.")
    for name in sorted(given - {*needed, *optional}):
        forms = (f"`core review {one} {form[0]}`" for one, form in _FORMS.items() if name in " ".join(form).split())
        takers = [form.replace(" `", "`") for form in forms]
        raise InputError(f"{name} goes with {' or '.join(takers[:3])}. Leave it out.")
