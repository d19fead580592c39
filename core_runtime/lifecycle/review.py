"""Lists proposals and decides them. Accepting only writes a row: the lifecycle takes it from there."""

import getpass
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.assistant.conversation.review_queue import QueuedProposal, ReviewQueue, now
from core_runtime.assistant.expression.clauses import fact_clause
from core_runtime.assistant.expression.spans import sentence
from core_runtime.assistant.knowledge.index import Knowledge
from core_runtime.assistant.knowledge.linker import ENTRIES, FACTS
from core_runtime.assistant.knowledge.rows import Fact, Row, Sense
from core_runtime.errors import BlockedError, InputError, nearest
from core_runtime.evaluation.registry import Registry
from core_runtime.packs.canonical import encode, pretty
from core_runtime.packs.families import KNOWLEDGE
from core_runtime.packs.loader import MANIFEST, Pack, build_pack, find_packs, load_pack
from core_runtime.packs.pack_set import PackSet
from core_runtime.ratification.ratifier import report_on
from core_runtime.release_format.release import live_folder, read_head
from core_runtime.workspace import atomic
from core_runtime.workspace.lock import locked
from core_runtime.workspace.paths import MARKER, Workspace
from core_runtime.workspace.text_files import read_text

_log = logging.getLogger(__name__)
TEACHING_PACK = "reviewed_corrections_v1"
_MANIFEST = {
    "pack_id": TEACHING_PACK,
    "version": 1,
    "role": "teaching",
    "description": "Corrections that were made in conversation and accepted by a reviewer.",
    "provenance": "Written by `core review accept`. Each row's source says who accepted it, and when.",
}
_NOTE_CHARACTERS, _SHORTEST_PREFIX = 500, 4
_ByTopic = dict[tuple[str, ...], list[QueuedProposal]]


class UnknownProposalError(InputError):
    """The queue has no proposal with that id."""


@dataclass(frozen=True)
class ProposalListing:
    """A proposal as a reviewer sees it. `live` says whether the live release holds its row.

    `rivals` is the ids of its `rival_count` rivals, the oldest first. It may be given with the proposal's own id among
    them, so that all the rivals on a term can share one tuple.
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


def _rivals(listed: ProposalListing) -> tuple[str, ...]:
    group: tuple[str, ...] = vars(listed)["rivals"]
    at = group.index(listed.id) if listed.id in group else len(group)
    return group[:at] + group[at + 1 :]


# Set here, and not in the class, so that `rivals` stays a field in its place.
ProposalListing.rivals = property(_rivals, lambda listed, group: vars(listed).update(rivals=group))  # type: ignore[assignment]


def listing(
    workspace: Workspace, serving: PackSet | None = None, on_fault: Callable[[str], None] = _log.warning
) -> list[ProposalListing]:
    """Every proposal that can be read, the oldest first. `on_fault` hears the file and the fix for each other one.

    A server gives the packs that it is `serving`, in place of the live release.
    """
    queue, unreadable = ReviewQueue(workspace).scan()
    for error in unreadable.values():
        on_fault(str(error))
    topics: dict[tuple[str, ...], list[QueuedProposal]] = {}
    for filed in queue:
        if filed.status != "rejected":
            topics.setdefault(filed.proposal.topic, []).append(filed)
    live = _row_ids(_released_pack(workspace, serving))
    unmounted = any(filed.status == "accepted" for filed in queue) and not _is_mounted(workspace)
    accepted = {topic: [one for one in rivals if one.status == "accepted"] for topic, rivals in topics.items()}
    groups = {topic: tuple(one.proposal.id for one in rivals) for topic, rivals in topics.items()}
    return [_listed(filed, groups.get(filed.proposal.topic, ()), accepted, live, unmounted) for filed in queue]


def accept(workspace: Workspace, proposal_id: str, reviewer: str | None = None) -> ProposalListing:
    """Write the proposal's row into the teaching pack. A row that would fail a gate raises `BlockedError` instead."""
    queue, decision = ReviewQueue(workspace), _decision("accepted", reviewer, "")
    with locked(workspace):
        filed = _get(queue, proposal_id)
        proposal_id = filed.proposal.id
        if filed.status == "rejected":
            raise InputError(f"Proposal {proposal_id} was rejected. Make the correction again to reopen it.")
        atomic.recover(workspace.packs / KNOWLEDGE.name)
        packs = {name: load_pack(path, KNOWLEDGE) for name, path in find_packs(workspace.packs, KNOWLEDGE).items()}
        written = filed.proposal.row_id in _row_ids(packs.get(TEACHING_PACK))
        if not written:
            source = f"proposal {proposal_id}, accepted by {decision['reviewer']} on {decision['decided_at'][:10]}"
            old = _write(workspace, packs, filed.proposal, source)
            decision |= {"superseded": old.id if old else None, "replaced": _said(old)}
        if not (written and filed.status == "accepted"):
            with queue.locked():
                queue.put(_get(queue, proposal_id).model_copy(update=decision | {"pack_id": TEACHING_PACK}))
    return next(one for one in listing(workspace) if one.id == proposal_id)


def reject(workspace: Workspace, proposal_id: str, reviewer: str | None = None, reason: str = "") -> ProposalListing:
    """Close a proposal. The conversations that made it stop serving it."""
    queue, decision = ReviewQueue(workspace), _decision("rejected", reviewer, reason)
    with locked(workspace), queue.locked():
        filed = _get(queue, proposal_id)
        proposal_id = filed.proposal.id
        if filed.proposal.row_id in _row_ids(_teaching_pack(workspace.packs)):
            raise InputError(
                f"Proposal {proposal_id} was accepted. Remove the row '{filed.proposal.row_id}' from "
                f"packs/knowledge/{TEACHING_PACK} first."
            )
        if filed.status != "rejected":
            queue.put(filed.model_copy(update=decision | {"pack_id": None, "superseded": None}))
    return next(one for one in listing(workspace) if one.id == proposal_id)


def superseded_in(workspace: Workspace, pack_id: str) -> list[str]:
    """The rows of a pack that accepted proposals stand in place of, so that an edit to them is not served."""
    named = (row.get("supersedes") or "" for row in _rows(_teaching_pack(workspace.packs)))
    return [name for name in named if name.startswith(f"{pack_id}:")]


def _get(queue: ReviewQueue, proposal_id: str) -> QueuedProposal:
    if filed := queue.get(proposal_id):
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
    if not (reviewer := " ".join((reviewer or "").split())):
        try:
            reviewer = getpass.getuser()
        except (KeyError, OSError) as error:
            raise InputError("This account has no user name to record. Name the reviewer with --reviewer.") from error
    for name, text in (("reviewer", reviewer), ("reason", reason := " ".join(reason.split()))):
        if len(text) > _NOTE_CHARACTERS or not text.isprintable():
            raise InputError(f"The {name} must be plain text of at most {_NOTE_CHARACTERS} characters. Shorten it.")
    return {"status": status, "reviewer": reviewer, "reason": reason, "decided_at": now()}


def _released_pack(workspace: Workspace, serving: PackSet | None) -> Pack | None:
    if serving is not None:
        return serving.get(KNOWLEDGE, TEACHING_PACK) if serving.has(KNOWLEDGE, TEACHING_PACK) else None
    return _teaching_pack(live_folder(workspace) / "packs", as_stored=True) if read_head(workspace) else None


def _teaching_pack(root: Path, *, as_stored: bool = False) -> Pack | None:
    path = find_packs(root, KNOWLEDGE).get(TEACHING_PACK)
    return load_pack(path, KNOWLEDGE, as_stored=as_stored) if path else None


def _is_mounted(workspace: Workspace) -> bool:
    mounted = workspace.settings().mount.knowledge_pack_ids
    return mounted is None or TEACHING_PACK in mounted


def _rows(pack: Pack | None) -> list[dict[str, Any]]:
    return [*pack.rows(ENTRIES), *pack.rows(FACTS)] if pack else []


def _row_ids(pack: Pack | None) -> set[str]:
    return {row["id"] for row in _rows(pack) if "id" in row}


def _said(row: Row | None) -> str | None:
    return sentence(fact_clause(row)) if isinstance(row, Fact) else row.text if isinstance(row, Sense) else None


def _write(workspace: Workspace, packs: dict[str, Pack], proposal: Proposal, source: str) -> Row | None:
    """Add the row, after the gates have passed the pack with it. Returns the row that it supersedes."""
    knowledge = Knowledge(list(packs.values()))
    if knowledge.problems:
        raise BlockedError(
            "The working packs have faults of their own. Mend these first:",
            [one.message for one in knowledge.problems[:10]],
        )
    rows = proposal.against(knowledge)
    if rows is None or (proposal.kind == "entry" and proposal.supersedes and rows[1] is None):
        raise InputError(
            f"Proposal {proposal.id} is about a row that the working packs no longer hold. Restore that, or reject it."
        )
    name, row = ENTRIES if proposal.kind == "entry" else FACTS, proposal.written(knowledge, source)
    pack = packs.get(TEACHING_PACK) or build_pack(KNOWLEDGE, _MANIFEST)
    gates = Registry.of(workspace).gates(KNOWLEDGE)
    # A team's gate may fail the pack with or without the row, as for want of a licence. That is no fault of the row.
    own_gates, without = [gate for gate in gates if gate.plugin_source], packs | {TEACHING_PACK: pack}
    standing = report_on(pack, Knowledge(list(without.values())), own_gates).failure_reasons if own_gates else ()
    pack = replace(pack, content={**pack.content, name: pack.content.get(name, b"") + encode(row) + b"\n"}, lines={})
    together = Knowledge(list((packs | {TEACHING_PACK: pack}).values()))
    reasons = [reason for reason in report_on(pack, together, gates).failure_reasons if reason not in standing]
    if isinstance(linked := together.row(f"{TEACHING_PACK}:{row['id']}"), Fact) and _said(linked) != _said(rows[0]):
        reasons.append(f"two packs declare a relation '{row['relation']}' with different wordings. Rename one.")
    if reasons:
        raise BlockedError(f"Proposal {proposal.id} would not pass ratification, so nothing was written:", reasons)

    folder, line = workspace.packs / KNOWLEDGE.name / TEACHING_PACK, json.dumps(row, ensure_ascii=False) + "\n"
    if TEACHING_PACK not in packs:
        atomic.write_folder(folder, {MANIFEST: pretty(_MANIFEST), name: line.encode()})
    else:
        before = read_text(folder / name) if (folder / name).exists() else ""
        atomic.write_file(folder / name, (before + "\n" * (before[-1:] not in ("", "\n")) + line).encode())
    return rows[1]


def _listed(
    filed: QueuedProposal, group: tuple[str, ...], accepted: _ByTopic, live: set[str], unmounted: bool
) -> ProposalListing:
    proposal, topic = filed.proposal, filed.proposal.topic
    # Only an accepted rival can have replaced a row.
    rivals = [other for other in accepted.get(topic, []) if other is not filed]
    replaces, supersedes = (
        (filed.replaced, filed.superseded) if filed.superseded else (proposal.replaces, proposal.supersedes)
    )
    if filed.status == "pending" and (last := _last_on_its_row(filed, rivals)):
        replaces, supersedes = last.text, f"{TEACHING_PACK}:{last.row_id}"
    return ProposalListing(
        id=proposal.id,
        status=filed.status,
        live=proposal.row_id in live,
        kind=proposal.kind,
        term=proposal.term,
        text=proposal.text,
        replaces=replaces,
        supersedes=supersedes,
        claimants=len(filed.claimants),
        rivals=group,
        rival_count=len(group) - (filed.status != "rejected"),
        proposed_at=filed.proposed_at,
        decided_at=filed.decided_at,
        reviewer=filed.reviewer,
        reason=filed.reason,
        pack_id=filed.pack_id,
        warning=_warning(filed, rivals, unmounted),
    )


def _last_on_its_row(filed: QueuedProposal, rivals: list[QueuedProposal]) -> Proposal | None:
    """The accepted rival whose row now stands where a proposal's would."""
    mine = filed.proposal
    same_row = (
        one for one in rivals if mine.kind == "fact" or (mine.supersedes and one.proposal.supersedes == mine.supersedes)
    )
    accepted = [one for one in same_row if one.status == "accepted"]
    return max(accepted, key=lambda one: str(one.decided_at)).proposal if accepted else None


def _warning(filed: QueuedProposal, rivals: list[QueuedProposal], unmounted: bool) -> str | None:
    if filed.status == "accepted":
        if unmounted:
            return f"{MARKER} does not mount {TEACHING_PACK}, so this is not served. Add it to knowledge_pack_ids."
        if later := [one for one in rivals if one.superseded == f"{TEACHING_PACK}:{filed.proposal.row_id}"]:
            return f"Proposal {later[0].proposal.id} has superseded it."
    elif filed.status == "pending":
        since = [one for one in rivals if one.status == "accepted" and str(one.decided_at) > filed.proposed_at]
        if since:
            last = max(since, key=lambda one: str(one.decided_at)).proposal
            return f"Proposal {last.id} on the same term has been accepted since: {last.text}"
        if filed.decided_at:
            return f"{filed.reviewer} rejected this before, and it was proposed again."
    return None
