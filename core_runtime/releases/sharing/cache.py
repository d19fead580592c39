"""Brings `assets/releases/` up to date with the store. Nothing is put in place until it has been verified."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from core_runtime.errors import CoreError, IntegrityError
from core_runtime.release_format.attestation import file_faults, read_attestation
from core_runtime.release_format.release import HEAD_FILE, has_lost_head
from core_runtime.releases.base import require_history
from core_runtime.releases.ledger import LedgerEntry, commit, read_ledger, signer_of
from core_runtime.releases.sharing.archive import release_key, unpacked_files
from core_runtime.releases.sharing.signed_head import require_no_step_back, verified
from core_runtime.releases.verification import inspect
from core_runtime.store.objects import ObjectStore, open_store
from core_runtime.workspace import atomic
from core_runtime.workspace.paths import Workspace

_REPAIR = "`core push`, in a workspace that has the release, restores it."


@dataclass(frozen=True, slots=True)
class SeenHead:
    """The store's head as it was read. In an empty store it has no `version` and no `signer`."""

    store: ObjectStore
    version: str | None
    signer: str | None


def store_of(workspace: Workspace) -> ObjectStore | None:
    return open_store(url) if (url := workspace.store_url()) else None


def cache_locked(workspace: Workspace) -> FileLock:
    """Held by whoever writes in `assets/releases/`. A thread that holds it may take it again."""
    workspace.state.mkdir(exist_ok=True)
    return FileLock(workspace.state / "releases.lock", is_singleton=True)


def pull(workspace: Workspace, *, needs_live: bool = True, checks_cache: bool = True) -> SeenHead | None:
    """Follow the store's head, if there is a store. Other releases than the live one are fetched when they are needed.

    Without `needs_live`, the head is followed even to a damaged release, so that this can be rolled back or replaced.
    Whatever then opens that release raises. With `checks_cache`, a cached copy is read whole, and replaced if damaged.
    """
    if not (store := store_of(workspace)):
        return None
    with cache_locked(workspace):
        place, found = f"{store.url}/{HEAD_FILE}", store.get(HEAD_FILE)
        head = verified(found.content, place, workspace.pinned_keys()) if found else None
        is_headless = has_lost_head(workspace)
        entries, seen = head.entries if head else (), read_ledger(workspace, headless=is_headless)
        require_no_step_back(entries, seen, place)
        require_history(workspace, entries, place)
        if entries:
            with nullcontext() if needs_live else suppress(IntegrityError):
                fetch(workspace, store, entries, entries[-1].candidate, checks_cache)
        if len(entries) > len(seen) or is_headless:
            commit(workspace, entries[:-1], entries[-1])
        return SeenHead(store, found and found.version, head.signer if head else None)


def release_folder(workspace: Workspace, candidate: str) -> Path:
    """The folder of a release in the ledger, fetched first if the cache lacks it."""
    if store := store_of(workspace):
        with cache_locked(workspace):
            fetch(workspace, store, read_ledger(workspace), candidate)
    return workspace.releases / candidate


def fetch(
    workspace: Workspace, store: ObjectStore, ledger: Sequence[LedgerEntry], candidate: str, checks_cache: bool = True
) -> None:
    """The caller holds the cache's lock."""
    folder, signer = workspace.releases / candidate, signer_of(ledger, candidate)
    if signer is None:
        return
    # A folder that is missing or unreadable is fetched again.
    with suppress(CoreError):
        if (cached := read_attestation(folder)).signer == signer and not (
            checks_cache and any(file_faults(folder, cached))
        ):
            return
    if (keys := workspace.pinned_keys()) and signer not in keys:
        advice = "To serve it, add that key with --key, or in a workspace under [trust]."
        raise IntegrityError(f"Release {candidate[:12]} is signed by {signer}, which is not a trusted key. {advice}")
    key = release_key(candidate, signer)
    if (found := store.get(key)) is None:
        raise IntegrityError(f"{store.url}/{key}: is missing. {_REPAIR}")
    if faults := object_faults(workspace, found.content, candidate, signer):
        raise IntegrityError("\n  - ".join((f"{store.url}/{key} does not verify. {_REPAIR}", *faults)))
    atomic.write_folder(folder, unpacked_files(found.content, key))


def object_faults(workspace: Workspace, content: bytes, candidate: str, signer: str) -> list[str]:
    """Why a stored object is not that signer's release of that candidate. The caller holds the cache's lock."""
    trial = workspace.state / "fetched" / candidate
    try:
        atomic.write_folder(trial, unpacked_files(content, "the archive"))
        found = inspect(trial, candidate)
    except IntegrityError as error:
        return [str(error)]
    finally:
        atomic.remove(trial.parent)
    faults = [fault.replace(f"{trial}/", "") for fault in found.faults]
    return faults or [f"it is signed by {found.signer}, but the ledger names {signer}."] * (found.signer != signer)
