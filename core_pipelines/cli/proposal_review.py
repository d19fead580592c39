"""`core review`, for corrections."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import TypeVarTuple

from core_pipelines.cli.output import echo, echo_json_list, finish, progress, show, warn
from core_runtime.assistant.english.terms import counted
from core_runtime.review.proposal_list import ProposalListing, listing
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import Workspace

ProposalArguments = TypeVarTuple("ProposalArguments")
_STANDINGS = {
    "live": "accepted, and live",
    "awaits_run": "accepted, not yet live",
    "superseded": "accepted, and since superseded",
    "rolled_back": "accepted, and rolled back",
    "awaits_removal": "withdrawn, but still live",
}


def show_queue(workspace: Workspace, *, everything: bool, as_json: bool) -> None:
    faults: list[str] = []
    shown = [one for one in listing(workspace, on_fault=faults.append) if everything or one.status == "pending"]
    if as_json:
        echo_json_list(shown)
    else:
        echo(*(line for one in shown for line in (*_lines(one), "")), _summary(shown, faults))
    warn(*faults)
    finish(not faults)


def decide(
    decision: Callable[[Workspace, *ProposalArguments], ProposalListing],
    workspace: Workspace,
    *arguments: *ProposalArguments,
    as_json: bool,
) -> None:
    with progress("reviewing"), locked(workspace):
        decided = decision(workspace, *arguments)
    where = f"Its row is in packs/knowledge/{decided.pack_id}. " * bool(decided.pack_id)
    show(asdict(decided), [*_lines(decided), *([where + decided.advice] if decided.advice else [])], as_json=as_json)


def _summary(shown: list[ProposalListing], faults: list[str]) -> str:
    if pending := sum(one.status == "pending" for one in shown):
        return f"{counted(pending, 'proposal')} to review: `core review accept ID`, or `core review reject ID`."
    return "No readable proposal waits for review." if faults else "No proposal waits for review."


def _lines(one: ProposalListing) -> Iterator[str]:
    standing = _STANDINGS.get(one.standing, one.standing)
    yield f"{one.id}  {standing}; proposed {one.proposed_at[:10]} in {counted(one.claimants, 'conversation')}"
    rows = {
        "proposes": one.text,
        "edited": one.original and f"by {one.edited_by}, from: {one.original}",
        "replaces": f"{one.replaces} ({one.supersedes})" if one.supersedes else f"nothing: it is a new {one.kind}",
        "rivals": ", ".join(one.rivals[:5]) + (f" and {one.rival_count - 5} more" if one.rival_count > 5 else ""),
        "reviewer": one.reviewer if one.status != "pending" else None,
        "reason": one.reason,
        "note": one.warning,
    }
    yield from (f"  {label:<9} {' '.join(text.split())}" for label, text in rows.items() if text)
