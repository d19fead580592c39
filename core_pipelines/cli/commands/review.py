"""`core review`."""

from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from core_pipelines.cli.options import AsJson, workspace_of
from core_pipelines.cli.output import echo, echo_json, echo_json_list, finish, progress, warn
from core_runtime.assistant.english.terms import counted
from core_runtime.errors import InputError

if TYPE_CHECKING:
    from core_runtime.lifecycle.review import ProposalListing


class ReviewAction(StrEnum):
    LIST = "list"
    ACCEPT = "accept"
    REJECT = "reject"


def review(
    context: typer.Context,
    action: Annotated[
        ReviewAction, typer.Argument(metavar="[list|accept|reject]", show_default=False)
    ] = ReviewAction.LIST,
    proposal: Annotated[str | None, typer.Argument(metavar="[ID]", help="A proposal's id, or its start.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="List the decided proposals too.")] = False,
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="Default: your account's name.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it is rejected.", show_default=False)] = "",
    as_json: AsJson = False,
) -> None:
    """List the corrections that wait for review, or accept or reject one.

    Accepting writes a row into a teaching pack. It is served once a run has promoted it.
    """
    from core_runtime.lifecycle import review as reviews

    workspace = workspace_of(context)
    if (action is ReviewAction.LIST) != (proposal is None):
        raise InputError("Write `core review`, `core review accept ID` or `core review reject ID`.")
    if reason and action is not ReviewAction.REJECT:
        raise InputError("--reason goes with `core review reject ID`. Leave it out.")
    if proposal is None:
        faults: list[str] = []
        listed = reviews.listing(workspace, on_fault=faults.append)
        shown = [one for one in listed if everything or one.status == "pending"]
        if as_json:
            echo_json_list(shown)
        else:
            echo(*(line for one in shown for line in (*_lines(one), "")), _summary(shown, faults))
        warn(*faults)
        finish(not faults)
        return
    with progress("reviewing"):
        if action is ReviewAction.ACCEPT:
            decided = reviews.accept(workspace, proposal, reviewer)
        else:
            decided = reviews.reject(workspace, proposal, reviewer, reason)
    if as_json:
        echo_json(asdict(decided))
        return
    echo(*_lines(decided))
    if action is ReviewAction.ACCEPT and not decided.live:
        echo(f"Its row is in packs/knowledge/{decided.pack_id}. Run `core run` to evaluate and promote it.")


def _summary(shown: list["ProposalListing"], faults: list[str]) -> str:
    if pending := sum(one.status == "pending" for one in shown):
        return f"{counted(pending, 'proposal')} to review: `core review accept ID`, or `core review reject ID`."
    return "No readable proposal waits for review." if faults else "No proposal waits for review."


def _lines(one: "ProposalListing") -> Iterator[str]:
    standing = (
        "accepted, and live" if one.live else "accepted, not yet live" if one.status == "accepted" else one.status
    )
    yield f"{one.id}  {standing}; proposed {one.proposed_at[:10]} in {counted(one.claimants, 'conversation')}"
    rows = {
        "proposes": one.text,
        "replaces": f"{one.replaces} ({one.supersedes})" if one.supersedes else f"nothing: it is a new {one.kind}",
        "rivals": ", ".join(one.rivals[:5]) + (f" and {one.rival_count - 5} more" if one.rival_count > 5 else ""),
        "reviewer": one.reviewer if one.status != "pending" else None,
        "reason": one.reason,
        "note": one.warning,
    }
    yield from (f"  {label:<9} {' '.join(text.split())}" for label, text in rows.items() if text)
