"""The ledger of outside targets' approvals: each entry is signed, and holds the digest of the one before."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from core_runtime.errors import BlockedError, IntegrityError
from core_runtime.evaluation.outside.last_word import ReviewerVerdict
from core_runtime.release_format.public_keys import has_signed
from core_runtime.release_format.release import Digest, pin_faults
from core_runtime.releases.chained_log import ChainedLog, ChainEntry, broken_link, continues, lines_of
from core_runtime.releases.signer import load_signer
from core_runtime.store.objects import ObjectStore, open_store, require_conditional_writes
from core_runtime.warehouse import tables
from core_runtime.warehouse.store import Stamp
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import KEY_NAME

ApprovalAction = Literal["approve", "withdraw"]
_FILE = "approvals.jsonl"


class ApprovalEntry(ChainEntry):
    """`run_id` is the run that passed or failed. An approval's `passes` are the baseline for later runs.

    An entry with no `verdicts` is stored and signed without that key.
    """

    action: ApprovalAction
    target: str
    fingerprint: Digest
    passes: dict[str, Annotated[str, Field(pattern="^[01]+$")]]
    verdicts: tuple[ReviewerVerdict, ...] = Field(default=(), exclude_if=lambda verdicts: not verdicts)
    signer: Annotated[str, Field(pattern=KEY_NAME)]
    signature: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{86}==)?$")] = ""

    def signed_message(self) -> bytes:
        return f"core-platform approval v1 {self.digest()}".encode()

    def is_whole(self) -> bool:
        return super().is_whole() and has_signed(self.signer, self.signed_message(), b64decode(self.signature))

    def listed(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude={"passes"})

    def stamp(self) -> Stamp:
        return Stamp(self.run_id, self.candidate, self.target)


APPROVALS = ChainedLog(ApprovalEntry, _FILE, tables.APPROVALS)


def read_approvals(workspace: Workspace) -> list[ApprovalEntry]:
    """Every entry, verified, from the store if there is one."""
    return _current(workspace)[0]


def push_approvals(workspace: Workspace, store: ObjectStore) -> None:
    """Give the store the entries that it lacks."""
    own, found = lines_of(_cached(workspace)), store.get(_FILE)
    held = found.content if found else b""
    if not held.startswith(own) and not (own.startswith(held) and store.swap(_FILE, own, found and found.version)):
        raise BlockedError("The approvals were not pushed:", [f"{store.url}/{_FILE} holds other entries."])


def _current(workspace: Workspace) -> tuple[list[ApprovalEntry], str | None]:
    """The entries, and their version in the store."""
    own = _cached(workspace)
    if not (url := workspace.store_url()):
        return own, None
    found, place = open_store(url).get(_FILE), Path(f"the store's {_FILE}")
    entries = _linked(APPROVALS.parse(found.content, place), place) if found else []
    if not continues(entries, own):
        raise IntegrityError(f"{url}/{_FILE}: lacks entries that are known here. `core push` gives them to the store.")
    if entries != own:
        write_file(APPROVALS.path(workspace), lines_of(entries))
    return entries, found and found.version


def _cached(workspace: Workspace) -> list[ApprovalEntry]:
    recorded, entries = APPROVALS.recorded(workspace), _linked(APPROVALS.read(workspace), APPROVALS.path(workspace))
    APPROVALS.require_kept(workspace, recorded, entries)
    return entries


def _linked(entries: list[ApprovalEntry], place: Path) -> list[ApprovalEntry]:
    if fault := broken_link(entries):
        raise IntegrityError(f"{place}: {fault}. Restore it from a copy.")
    return entries


def latest_entry(
    entries: Sequence[ApprovalEntry], target: str, fingerprint: str, candidate: str | None
) -> ApprovalEntry | None:
    wanted = target, fingerprint, candidate
    return next((one for one in reversed(entries) if (one.target, one.fingerprint, one.candidate) == wanted), None)


def baseline_of(entries: Sequence[ApprovalEntry], target: str) -> ApprovalEntry | None:
    """The target's last approval. It stays the baseline if it is withdrawn, or a second failing run would pass."""
    return next((one for one in reversed(entries) if (one.target, one.action) == (target, "approve")), None)


def append_entry(
    workspace: Workspace,
    action: ApprovalAction,
    stamp: Stamp,
    fingerprint: str,
    passes: Mapping[str, str],
    verdicts: Sequence[ReviewerVerdict] = (),
) -> ApprovalEntry:
    """Any key may withdraw, but only a pinned one may approve. The caller holds the workspace lock."""
    (entries, version), signer = _current(workspace), load_signer(workspace)
    if action == "approve" and (reasons := pin_faults(signer.name, workspace.pinned_keys())):
        raise BlockedError(f"Target '{stamp.target}' cannot be approved:", reasons)
    about = {"target": stamp.target, "candidate": stamp.candidate, "run_id": stamp.run_id, "fingerprint": fingerprint}
    entry = ApprovalEntry.after(entries, action=action, passes=passes, verdicts=verdicts, signer=signer.name, **about)
    entry = entry.model_copy(update={"signature": b64encode(signer.key.sign(entry.signed_message())).decode()})
    lines = lines_of((*entries, entry))
    if url := workspace.store_url():
        require_conditional_writes(store := open_store(url))
        if not store.swap(_FILE, lines, version):
            # An approval was judged against a baseline that may have changed. A withdrawal holds whatever came first.
            if action == "withdraw":
                return append_entry(workspace, action, stamp, fingerprint, passes)
            raise BlockedError(
                f"Target '{stamp.target}' was not approved:", ["another workspace wrote first. Try again."]
            )
    write_file(APPROVALS.path(workspace), lines)
    APPROVALS.record(workspace, [entry])
    return entry
