"""Decides proposals. A decision only edits the working packs: the lifecycle takes it from there.

The caller holds the workspace lock.
"""

from dataclasses import replace
from typing import Any

from core_runtime import limits
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.proposal_builder import correct
from core_runtime.assistant.conversation.review_queue import QueuedProposal, ReviewQueue, now
from core_runtime.assistant.expression.clauses import fact_clause
from core_runtime.assistant.expression.definitions import define_sense
from core_runtime.assistant.expression.spans import sentence
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS
from core_runtime.assistant.knowledge.rows import Fact, Row, Sense
from core_runtime.assistant.reading.corrections import Correction
from core_runtime.assistant.reading.reader import Reader
from core_runtime.assistant.reading.refusal import Refusal
from core_runtime.assistant.reasoning.vault import Vault
from core_runtime.errors import BlockedError, InputError, nearest
from core_runtime.ratification.row_conflicts import row_digest, stored_rows
from core_runtime.review.pack_edit import (
    TEACHING_PACK,
    PackEdit,
    PackRow,
    checked_text,
    plain_note,
    public_name,
    reviewer_name,
)
from core_runtime.review.proposal_list import ProposalListing, listing, taught_ids, taught_rows, teaching_pack
from core_runtime.workspace.paths import Workspace

_SHORTEST_PREFIX = 4


class UnknownProposalError(InputError):
    """The queue has no proposal with that id."""


def accept(
    workspace: Workspace, proposal_id: str, reviewer: str | None = None, seen: str | None = None, anyway: bool = False
) -> ProposalListing:
    """Write the proposal's row into the teaching pack, unless it fails a gate or its text is not the one `seen`."""
    filed, decision = _get(workspace, proposal_id, seen), _decision("accepted", reviewer, "")
    proposal_id = filed.proposal.id
    if filed.is_closed:
        raise InputError(f"Proposal {proposal_id} was {filed.status}. Make the correction again to reopen it.")
    edit = PackEdit(workspace, may_conflict=anyway)
    written = filed.proposal.row_id in taught_ids(edit.packs.get(TEACHING_PACK))
    if not written:
        by = f"edited by {filed.edited_by}, " * bool(filed.edited) + f"accepted by {public_name(reviewer)}"
        old = _write(edit, filed, f"proposal {proposal_id}, {by} on {decision['decided_at'][:10]}")
        decision |= {"superseded": old.id if old else None, "replaced": _said(old)}
    if not (written and filed.status == "accepted"):
        _update(workspace, proposal_id, decision | {"pack_id": TEACHING_PACK})
    return _listed(workspace, proposal_id)


def reject(
    workspace: Workspace, proposal_id: str, reviewer: str | None = None, reason: str = "", seen: str | None = None
) -> ProposalListing:
    """Close a proposal. The conversations that made it stop serving it."""
    filed, decision = _get(workspace, proposal_id, seen), _decision("rejected", reviewer, reason)
    proposal_id = filed.proposal.id
    if filed.proposal.row_id in taught_ids(teaching_pack(workspace.packs)):
        raise InputError(f"Proposal {proposal_id} was accepted. Withdraw it: `core review withdraw {proposal_id}`.")
    if not filed.is_closed:
        _update(workspace, proposal_id, decision | {"pack_id": None, "superseded": None})
    return _listed(workspace, proposal_id)


def edit(
    workspace: Workspace, proposal_id: str, wording: str, reviewer: str | None = None, seen: str | None = None
) -> ProposalListing:
    """Give a pending proposal another definition, or another fact. It keeps its id, and still waits for a decision."""
    filed = _get(workspace, proposal_id, seen)
    proposal_id = filed.proposal.id
    if filed.status != "pending":
        raise InputError(f"Proposal {proposal_id} was {filed.status}, and only a pending one can be edited.")
    if seen is None and filed.edited and filed.edited_by not in (public_name(reviewer), reviewer_name(reviewer)):
        how = "To replace that, give it as --replacing, or over HTTP as `text`"
        raise BlockedError(f"It has been edited by {filed.edited_by}. {how}:", [filed.current.text])
    edited = _reworded(filed.proposal, wording, PackEdit(workspace).before)
    is_changed = edited.id != proposal_id
    change = {"edited": edited, "edited_by": public_name(reviewer)}
    _update(workspace, proposal_id, change if is_changed else dict.fromkeys(change))
    return _listed(workspace, proposal_id)


def withdraw(
    workspace: Workspace, proposal_id: str, reviewer: str | None = None, reason: str = "", seen: str | None = None
) -> ProposalListing:
    """Take an accepted proposal's row out of the teaching pack. A row that superseded it takes its place."""
    filed, decision = _get(workspace, proposal_id, seen), _decision("withdrawn", reviewer, reason)
    proposal_id, packs = filed.proposal.id, PackEdit(workspace)
    row = next((one for one in taught_rows(packs.packs.get(TEACHING_PACK)) if _is(filed, one.get("id"))), None)
    if row:
        _remove(packs, filed, row)
        for later in ReviewQueue(workspace).scan()[0]:
            if _is(filed, later.superseded):
                _update(workspace, later.proposal.id, {"superseded": filed.superseded, "replaced": filed.replaced})
    elif filed.status not in ("accepted", "withdrawn"):
        raise InputError(f"Proposal {proposal_id} is {filed.status}, and only an accepted one can be withdrawn.")
    if filed.status != "withdrawn":
        _update(workspace, proposal_id, decision | {"pack_id": None, "superseded": None})
    return _listed(workspace, proposal_id)


def refuse_if_changed(workspace: Workspace, proposal_id: str, state: str) -> None:
    """For a decision that was made on a listing with that `state`."""
    if (listed := _listed(workspace, _find(workspace, proposal_id).proposal.id)).state != state:
        decided = f"{listed.reviewer} has {listed.status} it." if listed.status != "pending" else listed.warning
        now_so = [f"It says: {listed.text}", *filter(None, [decided])]
        raise BlockedError("It has changed since you read it, so nothing was done. Read it, and decide again:", now_so)


def _is(filed: QueuedProposal, name: str | None) -> bool:
    return name in (filed.proposal.row_id, f"{TEACHING_PACK}:{filed.proposal.row_id}")


def _listed(workspace: Workspace, proposal_id: str) -> ProposalListing:
    return next(one for one in listing(workspace) if one.id == proposal_id)


def _update(workspace: Workspace, proposal_id: str, fields: dict[str, Any]) -> None:
    """The file is read again under the queue's lock, for a conversation may have added a claimant."""
    with (queue := ReviewQueue(workspace)).locked():
        queue.put(_get(workspace, proposal_id).model_copy(update=fields))


def _get(workspace: Workspace, proposal_id: str, seen: str | None = None) -> QueuedProposal:
    if seen not in (None, (filed := _find(workspace, proposal_id)).current.text):
        raise BlockedError("It has been edited since you read it. It now says:", [filed.current.text])
    return filed


def _find(workspace: Workspace, proposal_id: str) -> QueuedProposal:
    if filed := (queue := ReviewQueue(workspace)).get(proposal_id):
        return filed
    every, unreadable = queue.scan()
    for name, error in unreadable.items():
        if len(proposal_id) >= _SHORTEST_PREFIX and name.startswith(proposal_id):
            raise error
    found = [one for one in every if one.proposal.id.startswith(proposal_id)]
    if len(proposal_id) >= _SHORTEST_PREFIX and len(found) == 1:
        return found[0]
    advice = nearest(proposal_id, [one.proposal.id for one in every if one.status == "pending"])
    raise UnknownProposalError(f"There is no proposal {proposal_id[:40]!r}. {advice} `core review` lists them.")


def _decision(status: str, reviewer: str | None, reason: str) -> dict[str, Any]:
    by, reason = reviewer_name(reviewer), plain_note("reason", reason)
    return {"status": status, "reviewer": by, "reason": reason, "decided_at": now()}


def _said(row: Row | None) -> str | None:
    return sentence(fact_clause(row)) if isinstance(row, Fact) else row.text if isinstance(row, Sense) else None


def _write(packs: PackEdit, filed: QueuedProposal, source: str) -> Row | None:
    """Add the row, after the gates have passed the pack with it. Returns the row that it supersedes."""
    proposal, proposal_id = filed.current, filed.proposal.id
    rows = proposal.against(packs.before)
    if rows is None or (proposal.kind == "entry" and proposal.supersedes and rows[1] is None):
        raise InputError(
            f"Proposal {proposal_id} is about a row that the working packs no longer hold. Restore that, or reject it."
        )
    # An edited row keeps the id of the original, by which its author's conversation knows that it was accepted.
    row = proposal.written(packs.before, source) | {"id": filed.proposal.row_id}
    if (old := rows[1]) and old.pack_id != TEACHING_PACK:
        for stored in stored_rows(packs.pack(old.pack_id), {old.id}).values():
            row["original"] = row_digest(stored)
    packs.add(TEACHING_PACK, ENTRIES if proposal.kind == "entry" else FACTS, [row])
    reasons = packs.teaching_faults(after := packs.after())
    if isinstance(linked := after.row(f"{TEACHING_PACK}:{row['id']}"), Fact) and _said(linked) != _said(rows[0]):
        reasons.append(f"two packs declare a relation '{row['relation']}' with different wordings. Rename one.")
    if reasons:
        raise BlockedError(f"Proposal {proposal_id} would not pass ratification, so nothing was written:", reasons)
    packs.write()
    return rows[1]


def _remove(packs: PackEdit, filed: QueuedProposal, removed: PackRow) -> None:
    def without_it(row: PackRow) -> PackRow | None:
        if _is(filed, row.get("supersedes")):
            handed_on = {key: removed.get(key) for key in ("supersedes", "original")}
            row = {key: value for key, value in (row | handed_on).items() if value}
        return None if row == removed else row

    for name in (ENTRIES, FACTS):
        packs.change(TEACHING_PACK, name, without_it)
    if reasons := packs.teaching_faults(packs.after()):
        summary = f"Proposal {filed.proposal.id} was not withdrawn, for other rows rest on it. Withdraw those first:"
        raise BlockedError(summary, reasons)
    packs.write()


def _reworded(proposal: Proposal, wording: str, knowledge: Knowledge) -> Proposal:
    """For an entry, `wording` is its definition. For a fact, it is a sentence that is read as a correction is."""
    wording = checked_text("wording", wording, limits.CORRECTION_CHARACTERS)
    if proposal.kind == "fact":
        return _as_a_fact(wording, knowledge)
    edited = replace(proposal, gloss=wording)
    overlaid, new = edited.laid_over(knowledge)
    assert isinstance(new, Sense)
    return replace(edited, text=sentence(define_sense(overlaid, new)[0].spans))


def _as_a_fact(wording: str, knowledge: Knowledge) -> Proposal:
    read = Reader(knowledge).read(f"No, {wording}")
    if not (isinstance(read, Correction) and read.claim):
        raise InputError("That is not one fact between known terms. Write it as in “A weir is not a dam.”")
    reply, proposal = correct(read, knowledge, Vault(), None)
    if proposal is None:
        raise InputError(reply.message if isinstance(reply, Refusal) else "The packs settle that already. Reject it.")
    return proposal
