"""Follows a workspace's live release, and holds on to the last one that verified."""

import logging
import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from core_runtime.errors import CoreError, IntegrityError, NoLiveReleaseError
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.release import HEAD_FILE, Release, open_folder, read_head
from core_runtime.releases.ledger import LedgerEntry, read_ledger
from core_runtime.releases.verification import entry_faults, inspect
from core_runtime.serving.mounts import Mounts
from core_runtime.serving.upgrade_check import upgrade_faults
from core_runtime.workspace.paths import MARKER, Workspace

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServedRelease:
    """The release being served. `fault` is the latest verification error, and `entry` is None if the ledger failed.

    `unfit` says why this code must not answer from it.
    """

    release: Release
    mounts: Mounts
    number: int
    entry: LedgerEntry | None
    fault: str | None = None
    unfit: str | None = None


class Follower:
    """Tracks the live release.

    The constructor raises a `CoreError` if there is no release that verifies. After that, a failure only sets `fault`,
    and the last good release goes on being served.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._seen = self._fingerprint(faulty=False)
        self._served = self._load(None)

    @property
    def is_ready(self) -> bool:
        return not self._served.unfit

    def current(self) -> ServedRelease:
        """The release to answer from."""
        if (served := self.held()).unfit:
            raise IntegrityError(served.unfit)
        return served

    def held(self) -> ServedRelease:
        """The release in hand. If the live release has changed, this call opens it while other callers wait."""
        with self._lock:
            before = self._served
            if (fingerprint := self._fingerprint(faulty=bool(before.fault))) != self._seen:
                try:
                    self._served = self._load(before)
                except (CoreError, OSError) as error:
                    self._served = replace(before, fault=str(error))
                self._seen = fingerprint
                _log_change(before, self._served)
            return self._served

    def _fingerprint(self, *, faulty: bool) -> list[object]:
        """A value that changes when the live release or the settings do.

        With `faulty`, it also covers the ledger and the live release's files, so that a repair is noticed.
        """
        releases = self._workspace.releases
        fingerprint = _file_stats([releases / HEAD_FILE, self._workspace.root / MARKER])
        try:
            head = read_head(self._workspace)
            watched = [*releases.glob("*.jsonl"), *(releases / head.candidate).rglob("*")] if faulty and head else []
        except (CoreError, OSError) as error:
            return [*fingerprint, str(error)]
        return [*fingerprint, head, *_file_stats(watched)]

    def _load(self, before: ServedRelease | None) -> ServedRelease:
        workspace = self._workspace
        if (head := read_head(workspace)) is None:
            raise NoLiveReleaseError(
                f"{workspace.root} has no live release. Run `core run` to evaluate and promote the packs."
            )
        folder = workspace.releases / head.candidate
        found = inspect(folder, head.candidate)
        faults, entry, ledger_fault = found.faults, None, None
        try:
            ledger = read_ledger(workspace)
        except IntegrityError as error:
            # With a damaged ledger the current release can still be served, but a change of release cannot be verified.
            if before and before.release.candidate != head.candidate:
                raise
            ledger_fault = str(error)
        else:
            faults += entry_faults(ledger, head.candidate, found)
            entry = next((one for one in ledger if one.head() == head), None)
        if faults:
            summary = f"Release {head.number} ({head.candidate[:12]}) does not verify. Restore it, or `core rollback`:"
            raise IntegrityError("\n  - ".join((summary, *faults)))
        release = open_folder(folder)
        if before and before.release.candidate == head.candidate:
            return replace(before, number=head.number, entry=entry, fault=before.unfit or ledger_fault)
        mounts = mounts_of(release)
        mounts.load_encoders()
        unfit = None
        if faults := upgrade_faults(release):
            summary = (
                f"Release {head.number} was made by another version of CORE, and this one answers its cases otherwise. "
                "Promote a new release with `core run`, or install that version:"
            )
            unfit = "\n  - ".join((summary, *faults))
            if before and not before.unfit:
                raise IntegrityError(unfit)
            _log.error("Not ready. %s", unfit)
        return ServedRelease(release, mounts, head.number, entry, unfit or ledger_fault, unfit)


def mounts_of(release: Release) -> Mounts:
    return Mounts(PackSet(release.packs, f"release {release.candidate[:12]}"), release.settings)


def _file_stats(paths: Iterable[Path]) -> list[object]:
    stats: list[object] = []
    for path in sorted(paths):
        try:
            found = path.stat()
            stats.append((path, found.st_ino, found.st_size, found.st_ctime_ns))
        except OSError as error:
            stats.append((path, error.errno))
    return stats


def _log_change(before: ServedRelease, now: ServedRelease) -> None:
    serving = f"release {now.number} ({now.release.candidate[:12]})"
    if now.unfit:
        return
    if now.fault and now.fault != before.fault:
        _log.warning("Still serving %s. %s", serving, now.fault)
    elif (now.number, now.fault) != (before.number, before.fault):
        _log.info("Now serving %s.", serving)
