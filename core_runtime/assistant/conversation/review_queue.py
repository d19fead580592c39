"""The review queue: one file for each proposal, with who claims it and what was decided."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import Field

from core_runtime import limits
from core_runtime.assistant.conversation.proposal import Proposal
from core_runtime.errors import CoreError, InputError, IntegrityError, NotFiledError
from core_runtime.packs.canonical import digest, pretty
from core_runtime.workspace import atomic
from core_runtime.workspace.json_files import read_json
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.validation import Model, validate

_log = logging.getLogger(__name__)
_WAY_OUT = "Restore the file from a copy, or delete it: the correction can then be made again."


class QueuedProposal(Model):
    """A claimant is a one-way digest of a conversation's id. A decision stays on a proposal that is made again."""

    format_version: Literal[1] = 1
    proposal: Proposal
    status: Literal["pending", "accepted", "rejected", "withdrawn"] = "pending"
    claimants: tuple[str, ...] = ()
    proposed_at: str
    decided_at: str | None = None
    reviewer: str | None = None
    reason: str = ""
    pack_id: str | None = None
    superseded: str | None = None
    replaced: str | None = None
    edited: Proposal | None = Field(default=None, exclude_if=lambda edited: edited is None)
    edited_by: str | None = Field(default=None, exclude_if=lambda name: name is None)

    @property
    def current(self) -> Proposal:
        """The proposal as a reviewer has reworded it, if one has."""
        return self.edited or self.proposal

    @property
    def is_closed(self) -> bool:
        return self.status in ("rejected", "withdrawn")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


class ReviewQueue:
    """A workspace's proposals. Any number of processes may use it at once."""

    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.state / "proposals"

    def submit(self, proposal: Proposal, claimant: str) -> None:
        """File a proposal, or add a claimant to it. Making a closed one again reopens it."""
        try:
            with self.locked():
                queued = self.get(proposal.id)
                if (queued is None or queued.is_closed) and self._is_full():
                    raise NotFiledError(f"{limits.PENDING_PROPOSALS:,} are waiting for review. Try again later.")
                self._claim(
                    queued or QueuedProposal(proposal=proposal, proposed_at=now()), [digest(ascii(claimant))[:16]]
                )
        except NotFiledError:
            raise
        except (OSError, CoreError) as error:
            _log.warning("A proposal could not be filed: %s", error)
            raise NotFiledError("the review queue cannot be written. Tell the operator.") from error

    def merge(self, made: QueuedProposal) -> None:
        """File a proposal that another server took. If it was decided after it was made, the decision stands."""
        with self.locked():
            queued = self.get(made.proposal.id) or QueuedProposal(proposal=made.proposal, proposed_at=made.proposed_at)
            if not (queued.is_closed and str(queued.decided_at) > made.proposed_at):
                self._claim(queued, made.claimants)

    def _claim(self, queued: QueuedProposal, claimants: Iterable[str]) -> None:
        claimants = tuple(dict.fromkeys((*queued.claimants, *claimants)))[: limits.CLAIMANTS]
        status = "accepted" if queued.status == "accepted" else "pending"
        self.put(queued.model_copy(update={"claimants": claimants, "status": status}))

    def rejected(self, ids: Iterable[str]) -> dict[str, str]:
        """Those of `ids` that a reviewer has closed, each with what to tell its author. An unreadable one is logged."""
        found = {}
        for proposal_id in ids:
            try:
                if (queued := self.get(proposal_id)) and queued.is_closed:
                    why = f" The reason given: {queued.reason}" * bool(queued.reason)
                    did = "rejected" if queued.status == "rejected" else "withdrew"
                    found[proposal_id] = f"A reviewer {did} your correction about “{queued.proposal.term}”.{why}"
            except (OSError, CoreError) as error:
                _log.warning("A proposal could not be read: %s", error)
        return found

    def get(self, proposal_id: str) -> QueuedProposal | None:
        if not re.fullmatch(r"[0-9a-f]{12}", proposal_id) or not (path := self._path(proposal_id)).exists():
            return None
        try:
            queued = validate(QueuedProposal, read_json(path))
        except InputError as error:
            raise IntegrityError(f"{str(error).splitlines()[0]} This proposal cannot be read. {_WAY_OUT}") from error
        if queued.proposal.id != proposal_id:
            raise IntegrityError(f"{path}: this is not the proposal that was made. {_WAY_OUT}")
        return queued

    def scan(self) -> tuple[list[QueuedProposal], dict[str, CoreError]]:
        """Every proposal that can be read, the oldest first, and the error of each other one by its id."""
        found, unreadable = [], {}
        for path in self.files():
            try:
                if queued := self.get(path.stem):
                    found.append(queued)
            except CoreError as error:
                unreadable[path.stem] = error
        return sorted(found, key=lambda queued: (queued.proposed_at, queued.proposal.id)), unreadable

    def put(self, queued: QueuedProposal) -> None:
        """Write a proposal's file atomically. The caller must be inside `locked`."""
        atomic.write_file(self._path(queued.proposal.id), pretty(queued.model_dump(mode="json")))

    @contextmanager
    def locked(self) -> Iterator[None]:
        self._folder.parent.mkdir(exist_ok=True)
        self._folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self._folder / ".lock"):
            yield

    def _path(self, proposal_id: str) -> Path:
        return self._folder / f"{proposal_id}.json"

    def files(self) -> list[Path]:
        return sorted(self._folder.glob("[!.]*.json"))

    def _is_full(self) -> bool:
        paths = self.files()
        pending = (b'"status": "pending"' in path.read_bytes() for path in paths)
        return len(paths) >= limits.PENDING_PROPOSALS and sum(pending) >= limits.PENDING_PROPOSALS
