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
from core_runtime.workspace.paths import MARKER, Workspace

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class ServedRelease:
    """The release being served. `fault` says what failed to verify; `entry` is None if that is the ledger."""

    release: Release
    mounts: Mounts
    number: int
    entry: LedgerEntry | None
    fault: str | None = None


class Follower:
    """Raises a `CoreError` at the start if there is nothing fit to serve, and never afterwards."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._seen = self._marks(faulty=False)
        self._served = self._load(None)

    def current(self) -> ServedRelease:
        """Whoever asks after a promotion has returned gets the new release, and waits while it is opened."""
        with self._lock:
            before = self._served
            if (marks := self._marks(faulty=bool(before.fault))) != self._seen:
                try:
                    self._served = self._load(before)
                except (CoreError, OSError) as error:
                    self._served = replace(before, fault=str(error))
                self._seen = marks
                _announce(before, self._served)
            return self._served

    def _marks(self, *, faulty: bool) -> list[object]:
        """What changes when there is something new to open. After a fault, that includes a repair to any release."""
        releases = self._workspace.releases
        marks = _stamps([releases / HEAD_FILE, self._workspace.root / MARKER])
        try:
            head = read_head(self._workspace)
            watched = [*releases.glob("*.jsonl"), *(releases / head.candidate).rglob("*")] if faulty and head else []
        except (CoreError, OSError) as error:
            return [*marks, str(error)]
        return [*marks, head, *_stamps(watched)]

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
            # A damaged ledger does not silence the live release, but it cannot vouch for a change of release.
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
            return ServedRelease(before.release, before.mounts, head.number, entry, ledger_fault)
        return ServedRelease(release, mounts_of(release), head.number, entry, ledger_fault)


def mounts_of(release: Release) -> Mounts:
    return Mounts(PackSet(release.packs, f"release {release.candidate[:12]}"), release.settings.mount)


def _stamps(paths: Iterable[Path]) -> list[object]:
    stamps: list[object] = []
    for path in sorted(paths):
        try:
            found = path.stat()
            stamps.append((path, found.st_ino, found.st_size, found.st_ctime_ns))
        except OSError as error:
            stamps.append((path, error.errno))
    return stamps


def _announce(before: ServedRelease, now: ServedRelease) -> None:
    serving = f"release {now.number} ({now.release.candidate[:12]})"
    if now.fault and now.fault != before.fault:
        _log.warning("Still serving %s. %s", serving, now.fault)
    elif (now.number, now.fault) != (before.number, before.fault):
        _log.info("Now serving %s.", serving)
