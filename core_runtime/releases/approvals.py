"""The ledger of outside targets' approvals: each entry is signed, and holds the digest of the one before."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from core_runtime.errors import BlockedError, InputError, IntegrityError
from core_runtime.packs.canonical import digest, encode
from core_runtime.release_format.public_keys import has_signed
from core_runtime.release_format.release import Digest, pin_faults
from core_runtime.releases.signer import load_signer
from core_runtime.store.objects import ObjectStore, open_store, require_conditional_writes
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import APPROVALS
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.json_files import Document, parse_json_lines, read_json_lines
from core_runtime.workspace.paths import Workspace
from core_runtime.workspace.settings import KEY_NAME
from core_runtime.workspace.validation import Model, validate

ApprovalAction = Literal["approve", "withdraw"]
_FILE = "approvals.jsonl"
_RESTORE = "Restore it from a copy."


class ApprovalEntry(Model):
    """`run_id` is the run that passed or failed. An approval's `passes` are the baseline for later runs."""

    format_version: Literal[1] = 1
    number: int
    action: ApprovalAction
    at: AwareDatetime
    target: str
    fingerprint: Digest
    candidate: Digest
    run_id: str
    passes: dict[str, Annotated[str, Field(pattern="^[01]+$")]]
    signer: Annotated[str, Field(pattern=KEY_NAME)]
    previous_sha256: Digest | None
    entry_sha256: str = ""
    signature: Annotated[str, Field(pattern=r"^([A-Za-z0-9+/]{86}==)?$")] = ""

    def digest(self) -> str:
        return digest(self.model_dump(mode="json", exclude={"entry_sha256", "signature"}))

    def signed_message(self) -> bytes:
        return f"core-platform approval v1 {self.digest()}".encode()


def approvals_path(workspace: Workspace) -> Path:
    return workspace.releases / _FILE


def read_approvals(workspace: Workspace) -> list[ApprovalEntry]:
    """Every entry, verified, from the store if there is one."""
    return _current(workspace)[0]


def push_approvals(workspace: Workspace, store: ObjectStore) -> None:
    """Give the store the entries that it lacks."""
    own, found = _lines(_cached(workspace)), store.get(_FILE)
    held = found.content if found else b""
    if not held.startswith(own) and not (own.startswith(held) and store.swap(_FILE, own, found and found.version)):
        raise BlockedError("The approvals were not pushed:", [f"{store.url}/{_FILE} holds other entries."])


def _current(workspace: Workspace) -> tuple[list[ApprovalEntry], str | None]:
    """The entries, and their version in the store."""
    entries = _cached(workspace)
    if not (url := workspace.store_url()):
        return entries, None
    found, place = open_store(url).get(_FILE), Path(f"the store's {_FILE}")
    content, own = found.content if found else b"", _lines(entries)
    if not content.startswith(own):
        raise IntegrityError(f"{url}/{_FILE}: lacks entries that are known here. `core push` gives them to the store.")
    if content != own:
        entries = _verified(parse_json_lines(content.decode(errors="replace"), place), place)
        write_file(approvals_path(workspace), content)
    return entries, found and found.version


def _lines(entries: Iterable[ApprovalEntry]) -> bytes:
    return b"".join(encode(one.model_dump(mode="json")) + b"\n" for one in entries)


def _verified(lines: Iterable[Document], path: Path) -> list[ApprovalEntry]:
    try:
        entries = [validate(ApprovalEntry, line) for line in lines]
    except InputError as error:
        raise IntegrityError(f"{error}\nThe ledger of approvals is damaged. {_RESTORE}") from error
    previous = None
    for number, entry in enumerate(entries, start=1):
        is_chained = (entry.number, entry.previous_sha256, entry.entry_sha256) == (number, previous, entry.digest())
        if not (is_chained and has_signed(entry.signer, entry.signed_message(), b64decode(entry.signature))):
            raise IntegrityError(f"{path}: entry {number} was edited, moved or removed. {_RESTORE}")
        previous = entry.entry_sha256
    return entries


def _cached(workspace: Workspace) -> list[ApprovalEntry]:
    """The warehouse's copy shows a ledger that was cut back, as to hide a withdrawal."""
    path, store = approvals_path(workspace), TableStore(workspace)
    seen = {(row["number"], row["entry_sha256"]) for row in store.rows(APPROVALS, target=None)}
    entries = _verified(read_json_lines(path), path) if path.exists() else []
    if lost := seen - {(entry.number, entry.entry_sha256) for entry in entries}:
        raise IntegrityError(
            f"{path}: entry {min(lost)[0]}, which the warehouse recorded, was removed or rewritten. {_RESTORE} "
            f"To accept the loss, delete {store.folder(APPROVALS)}."
        )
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
    workspace: Workspace, action: ApprovalAction, stamp: Stamp, fingerprint: str, passes: Mapping[str, str]
) -> ApprovalEntry:
    """Any key may withdraw, but only a pinned one may approve. The caller holds the workspace lock."""
    (entries, version), signer, now = _current(workspace), load_signer(workspace), datetime.now(UTC)
    if action == "approve" and (reasons := pin_faults(signer.name, workspace.pinned_keys())):
        raise BlockedError(f"Target '{stamp.target}' cannot be approved:", reasons)
    assert stamp.candidate
    entry = ApprovalEntry(
        number=len(entries) + 1,
        action=action,
        at=max(now, entries[-1].at) if entries else now,
        target=stamp.target,
        fingerprint=fingerprint,
        candidate=stamp.candidate,
        run_id=stamp.run_id,
        passes=dict(passes),
        signer=signer.name,
        previous_sha256=entries[-1].entry_sha256 if entries else None,
    )
    signature = b64encode(signer.key.sign(entry.signed_message())).decode()
    entry = entry.model_copy(update={"entry_sha256": entry.digest(), "signature": signature})
    lines = _lines((*entries, entry))
    if url := workspace.store_url():
        require_conditional_writes(store := open_store(url))
        if not store.swap(_FILE, lines, version):
            # An approval was judged against a baseline that may have changed. A withdrawal holds whatever came first.
            if action == "withdraw":
                return append_entry(workspace, action, stamp, fingerprint, passes)
            raise BlockedError(
                f"Target '{stamp.target}' was not approved:", ["another workspace wrote first. Try again."]
            )
    write_file(approvals_path(workspace), lines)
    TableStore(workspace).append(APPROVALS, stamp, [entry.model_dump() | {"at": entry.at.replace(tzinfo=None)}])
    return entry
