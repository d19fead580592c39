"""Proposals as a reviewer sees them: what each would replace, its rivals, and where it stands."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.review_queue import QueuedProposal, ReviewQueue
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS
from core_runtime.errors import IntegrityError
from core_runtime.packs.canonical import digest
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import Pack, find_packs, load_pack
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.release import live_folder, read_head
from core_runtime.releases.ledger import read_ledger
from core_runtime.releases.sharing.cache import release_folder
from core_runtime.review.pack_edit import TEACHING_PACK, PackRow, unmounted_warning
from core_runtime.workspace.paths import Workspace

_log = logging.getLogger(__name__)
ProposalStanding = Literal[
    "pending", "rejected", "awaits_run", "live", "superseded", "rolled_back", "withdrawn", "awaits_removal"
]
_ByTopic = dict[tuple[str, ...], list[QueuedProposal]]
_NEXT_RUN = "It goes live with the next release. Run `core run`, unless the sensors of `core ui` are on."
_AFTER_ROLLBACK = (
    "The live release is a rollback. A run would release the working packs again, with whatever was rolled back, so "
    "withdraw or mend that first."
)


@dataclass(frozen=True)
class ProposalListing:
    """`live` says whether the live release serves its row. `wording` is the part of `text` that a reviewer may edit.

    `rivals` are ids, the oldest first, of `rival_count`. `original` is the author's text, if it was edited. `state`
    changes with each decision or edit of it, and with what it would replace.
    """

    id: str
    status: str
    live: bool
    kind: str
    term: str
    text: str
    replaces: str | None
    supersedes: str | None
    claimants: int
    rivals: tuple[str, ...]
    proposed_at: str
    decided_at: str | None
    reviewer: str | None
    reason: str
    pack_id: str | None
    warning: str | None
    rival_count: int = 0
    standing: ProposalStanding = "pending"
    advice: str | None = None
    wording: str = ""
    original: str | None = None
    edited_by: str | None = None
    state: str = ""


@dataclass(frozen=True, slots=True)
class _Released:
    """The ids of the taught rows that the live release holds, that it has `superseded`, and that a rollback removed."""

    held: set[str]
    superseded: set[str]
    rolled_back: set[str]
    advice: str

    def standing(self, filed: QueuedProposal) -> ProposalStanding:
        row = filed.proposal.row_id
        if filed.status != "accepted":
            return "awaits_removal" if filed.status == "withdrawn" and row in self.held else filed.status
        if row in self.held:
            return "superseded" if row in self.superseded else "live"
        return "rolled_back" if row in self.rolled_back else "awaits_run"


def listing(
    workspace: Workspace, serving: PackSet | None = None, on_fault: Callable[[str], None] = _log.warning
) -> list[ProposalListing]:
    """Every proposal that can be read, the oldest first. `on_fault` hears the file and the fix for each other one.

    A server gives the packs that it is `serving`, in place of the live release.
    """
    queue, unreadable = ReviewQueue(workspace).scan()
    for error in unreadable.values():
        on_fault(str(error))
    if not queue:
        return []
    topics: _ByTopic = {}
    for filed in queue:
        if not filed.is_closed:
            topics.setdefault(filed.proposal.topic, []).append(filed)
    released = _released(workspace, serving)
    accepted = {topic: [one for one in rivals if one.status == "accepted"] for topic, rivals in topics.items()}
    unmounted = unmounted_warning(workspace, TEACHING_PACK) if any(accepted.values()) else None
    groups = {topic: tuple(one.proposal.id for one in rivals) for topic, rivals in topics.items()}
    return [_listed(filed, groups.get(filed.proposal.topic, ()), accepted, released, unmounted) for filed in queue]


def run_advice(workspace: Workspace) -> str:
    """How an edit of the working packs goes live."""
    return _AFTER_ROLLBACK if _rolled_back_from(workspace) else _NEXT_RUN


def superseded_in(workspace: Workspace, pack_id: str) -> list[str]:
    """The rows of a pack that accepted proposals stand in place of, so that an edit to them is not served."""
    named = (row.get("supersedes") or "" for row in taught_rows(teaching_pack(workspace.packs)))
    return [name for name in named if name.startswith(f"{pack_id}:")]


def teaching_pack(root: Path, *, as_stored: bool = False) -> Pack | None:
    path = find_packs(root, KNOWLEDGE).get(TEACHING_PACK)
    return load_pack(path, KNOWLEDGE, as_stored=as_stored) if path else None


def taught_rows(pack: Pack | None) -> list[PackRow]:
    return [*pack.rows(ENTRIES), *pack.rows(FACTS)] if pack else []


def taught_ids(pack: Pack | None) -> set[str]:
    return {row["id"] for row in taught_rows(pack) if "id" in row}


def _rolled_back_from(workspace: Workspace) -> list[str]:
    """The releases that were live before each of the rollbacks with which the ledger ends."""
    try:
        ledger = read_ledger(workspace)
    except IntegrityError as error:
        _log.warning("Rollbacks cannot be told from the ledger. %s", error)
        return []
    left = []
    while ledger[1:] and ledger.pop().action == "rollback":
        left.append(ledger[-1].candidate)
    return left


def _released(workspace: Workspace, serving: PackSet | None) -> _Released:
    if serving is not None:
        live = serving.get(KNOWLEDGE, TEACHING_PACK) if serving.has(KNOWLEDGE, TEACHING_PACK) else None
    else:
        live = teaching_pack(live_folder(workspace) / "packs", as_stored=True) if read_head(workspace) else None
    left = [
        teaching_pack(release_folder(workspace, one) / "packs", as_stored=True) for one in _rolled_back_from(workspace)
    ]
    return _Released(
        held=taught_ids(live),
        superseded={(row.get("supersedes") or "").removeprefix(f"{TEACHING_PACK}:") for row in taught_rows(live)},
        rolled_back={row for pack in left for row in taught_ids(pack)},
        advice=_AFTER_ROLLBACK if left else _NEXT_RUN,
    )


def _listed(
    filed: QueuedProposal, group: tuple[str, ...], accepted: _ByTopic, released: _Released, unmounted: str | None
) -> ProposalListing:
    proposal, current, standing = filed.proposal, filed.current, released.standing(filed)
    # Only an accepted rival can have replaced a row.
    rivals = [other for other in accepted.get(proposal.topic, []) if other is not filed]
    replaces, supersedes = (
        (filed.replaced, filed.superseded) if filed.superseded else (current.replaces, current.supersedes)
    )
    if filed.status == "pending" and (last := _last_on_its_row(current, rivals)):
        replaces, supersedes = last.current.text, f"{TEACHING_PACK}:{last.proposal.row_id}"
    at = len(group) if filed.is_closed else group.index(proposal.id)
    return ProposalListing(
        id=proposal.id,
        status=filed.status,
        live=standing in ("live", "awaits_removal") and proposal.row_id not in released.superseded,
        kind=proposal.kind,
        term=current.term,
        text=current.text,
        replaces=replaces,
        supersedes=supersedes,
        claimants=len(filed.claimants),
        rivals=group[:at] + group[at + 1 :],
        rival_count=len(group) - (not filed.is_closed),
        proposed_at=filed.proposed_at,
        decided_at=filed.decided_at,
        reviewer=filed.reviewer,
        reason=filed.reason,
        pack_id=filed.pack_id,
        warning=(unmounted if filed.status == "accepted" else None) or _warning(filed, rivals),
        standing=standing,
        advice=released.advice if standing in ("awaits_run", "awaits_removal", "rolled_back") else None,
        wording=current.gloss if current.kind == "entry" else current.text,
        original=proposal.text if filed.edited else None,
        edited_by=filed.edited_by,
        state=digest([filed.status, filed.decided_at, ascii(current.text), supersedes])[:12],
    )


def _last_on_its_row(mine: Proposal, rivals: list[QueuedProposal]) -> QueuedProposal | None:
    """The accepted rival whose row now stands where a proposal's would."""
    same_row = [
        one for one in rivals if mine.kind == "fact" or (mine.supersedes and one.proposal.supersedes == mine.supersedes)
    ]
    return max(same_row, key=lambda one: str(one.decided_at), default=None)


def _warning(filed: QueuedProposal, rivals: list[QueuedProposal]) -> str | None:
    if filed.status == "accepted":
        if later := [one for one in rivals if one.superseded == f"{TEACHING_PACK}:{filed.proposal.row_id}"]:
            return f"Proposal {later[0].proposal.id} has superseded it."
    elif filed.status == "pending":
        if since := [one for one in rivals if str(one.decided_at) > filed.proposed_at]:
            last = max(since, key=lambda one: str(one.decided_at))
            return f"Proposal {last.proposal.id} on the same term has been accepted since: {last.current.text}"
        if filed.decided_at:
            return f"{filed.reviewer} rejected this before, and it was proposed again."
    return None
