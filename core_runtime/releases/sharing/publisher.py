"""Writes to the store: a release first, and then the head, which moves only from where it was last seen."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from core_runtime.errors import BlockedError, CoreError, InputError, IntegrityError, StoreError
from core_runtime.release_format.release import HEAD_FILE, pin_faults
from core_runtime.releases.approvals import push_approvals
from core_runtime.releases.base import base_number, note_base
from core_runtime.releases.chained_log import continues
from core_runtime.releases.evidence_file import sign_again
from core_runtime.releases.ledger import LedgerEntry, checked_ledger, commit, signer_of
from core_runtime.releases.sharing.archive import packed, release_key
from core_runtime.releases.sharing.cache import SeenHead, cache_locked, object_faults, store_of
from core_runtime.releases.sharing.signed_head import head_movers, signed, verified
from core_runtime.releases.signer import KEY_VARIABLE, Signer, load_signer
from core_runtime.releases.verification import inspect
from core_runtime.store.objects import ObjectStore, require_conditional_writes
from core_runtime.workspace.checkout import Checkout
from core_runtime.workspace.paths import MARKER, Workspace

_log = logging.getLogger(__name__)


class HeadMovedError(BlockedError):
    """Another workspace moved the head first. Nothing was changed."""

    def __init__(self) -> None:
        super().__init__("Nothing was changed:", ["another workspace moved the head first. See `core releases`."])


@dataclass(frozen=True, slots=True)
class Pushed:
    """`written` counts the releases that the store lacked or held damaged. `lost` are whole neither there nor here."""

    url: str
    entries: int
    written: int
    lost: Sequence[str]
    signer: str


def make_live(
    workspace: Workspace, seen: SeenHead | None, ledger: Sequence[LedgerEntry], entry: LedgerEntry
) -> LedgerEntry:
    """Commit an entry whose release the caller has verified: in the store, if there is one, and then here.

    The caller holds the cache's lock, and has held it since the head was `seen`. Returns the entry as committed.
    """
    if seen:
        signer = load_signer(workspace)
        _require_trusted(workspace, signer, head_movers(ledger, seen.signer))
        # Replicas may have been given only the key that signs the head.
        if entry.signer != signer.name:
            sign_again(workspace.releases / entry.candidate, signer)
            entry = entry.model_copy(update={"signer": signer.name}).sealed()
        require_conditional_writes(seen.store)
        upload(workspace, seen.store, entry.candidate, entry.signer)
        _move_head(seen, [*ledger, entry], signer)
    commit(workspace, ledger, entry)
    return entry


def upload(workspace: Workspace, store: ObjectStore, candidate: str, signer: str) -> bool:
    """Make the store hold a release that is whole here. One that is whole there is never replaced."""
    key, content = release_key(candidate, signer), packed(workspace.releases / candidate)
    found = store.get(key)
    if found and (found.content == content or not object_faults(workspace, found.content, candidate, signer)):
        return False
    if not store.swap(key, content, found and found.version):
        raise HeadMovedError
    return True


def push(workspace: Workspace) -> Pushed:
    """Give the store the workspace's history, or mend what it has lost of it. The caller holds the workspace lock."""
    if not (store := store_of(workspace)):
        raise InputError(f'{workspace.root / MARKER} names no store. Add [store] with url = "s3://bucket/prefix".')
    with cache_locked(workspace):
        if not (ledger := checked_ledger(workspace)):
            raise InputError("Nothing has been released here, so there is no history to push. Run `core run`.")
        signer, found = load_signer(workspace), store.get(HEAD_FILE)
        try:
            head = verified(found.content, HEAD_FILE, frozenset()) if found else None
        except IntegrityError as error:
            _log.warning("The store's head is being replaced, for it does not verify. %s", str(error).split(". ")[0])
            head = None
        stored = head.entries if head else ()
        if not continues(ledger, stored):
            reason = "goes further than this one" if continues(stored, ledger) else "is another"
            advice = f"Check the URL. If the history here is the true one, delete the store's {HEAD_FILE} first."
            raise BlockedError(
                f"Nothing was pushed, for {store.url} is not empty:", [f"its history {reason}. {advice}"]
            )
        require_conditional_writes(store)
        written, lost = 0, []
        for candidate in dict.fromkeys(entry.candidate for entry in ledger):
            recorded, local = str(signer_of(ledger, candidate)), inspect(workspace.releases / candidate, candidate)
            if not local.faults and local.signer == recorded:
                written += upload(workspace, store, candidate, recorded)
            elif not (held := store.get(release_key(candidate, recorded))) or object_faults(
                workspace, held.content, candidate, recorded
            ):
                lost.append(candidate)
        if ledger[-1].candidate in lost:
            raise BlockedError("The head was not pushed:", ["the live release does not verify. See `core verify`."])
        push_approvals(workspace, store)
        trusted = head_movers(stored or ledger, head.signer if head else None)
        # A store that held nothing trusts no key yet. A lost head takes a key that the operator supplies.
        was_empty = written + len(lost) == len({entry.candidate for entry in ledger})
        trusted |= {signer.name} if not found and (was_empty or signer.supplied) else set()
        signed_by = head.signer if head and len(stored) == len(ledger) else None
        if not signed_by or signer.name in (workspace.pinned_keys() or trusted):
            _require_trusted(workspace, signer, trusted)
            _move_head(SeenHead(store, found and found.version, signed_by), ledger, signer)
            signed_by = signer.name
        note_base(workspace, ledger, base_number(workspace, ledger, Checkout.of(workspace.root)) or 1)
    return Pushed(store.url, len(ledger), written, lost, signed_by)


def _require_trusted(workspace: Workspace, signer: Signer, known: set[str]) -> None:
    """Replicas follow only the keys that they were given. Pinning a key is how a team says that it has another."""
    reasons = pin_faults(signer.name, pinned := workspace.pinned_keys())
    if known and not pinned and signer.name not in known:
        reasons.append(
            f"the store trusts {' or '.join(sorted(known))}, and the key here is {signer.name}. Set {KEY_VARIABLE} to "
            f"the team's key. To change keys, pin both under [trust] in {MARKER}, and give replicas the new one."
        )
    if reasons:
        raise BlockedError("The store's head cannot be signed here:", reasons)


def _move_head(seen: SeenHead, entries: Sequence[LedgerEntry], signer: Signer) -> None:
    try:
        if seen.store.swap(HEAD_FILE, signed(entries, signer), seen.version):
            return
        # A write whose reply was lost is sent again, and then loses the race to itself.
        now = seen.store.get(HEAD_FILE)
    except CoreError as error:
        raise StoreError(f"{error}\nThe head may or may not have moved. `core status` will tell.") from error
    if not (now and continues(verified(now.content, f"{seen.store.url}/{HEAD_FILE}", frozenset()).entries, entries)):
        raise HeadMovedError
