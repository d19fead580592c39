"""The hash-chained list of what went live. Replacing `HEAD.json` commits an entry."""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from core_runtime.errors import IntegrityError
from core_runtime.packs.canonical import pretty
from core_runtime.release_format.release import HEAD_FILE, LEDGER_FILE, NEXT_HEAD_FILE, Head, read_head
from core_runtime.releases.chained_log import ChainedLog, ChainEntry, broken_link, lines_of
from core_runtime.warehouse.tables import RELEASES
from core_runtime.workspace.atomic import sync_folder, write_file
from core_runtime.workspace.paths import Workspace


class LedgerEntry(ChainEntry):
    """`run_id` is the run that promoted; `evidence_runs` are those whose results it relied on.

    A rollback `restores` the entry of that number. `signer` is the key that signed the release. `commit` is the git
    commit that it was promoted from, if nothing had been edited since.
    """

    action: Literal["promote", "rollback"]
    evidence_runs: tuple[str, ...]
    signer: str
    restores: int | None = None
    commit: Annotated[str, Field(pattern="^[0-9a-f]+$")] | None = Field(default=None, exclude_if=lambda one: not one)

    def head(self) -> Head:
        return Head(number=self.number, entry_sha256=self.entry_sha256, candidate=self.candidate)


LEDGER = ChainedLog(LedgerEntry, LEDGER_FILE, RELEASES)


def live_at(ledger: Sequence[LedgerEntry], moment: datetime) -> LedgerEntry | None:
    """Times are listed to the second, so a whole second takes in the entries made during it."""
    end = moment if moment.microsecond else moment.replace(microsecond=999_999)
    return next((entry for entry in reversed(ledger) if entry.at <= end), None)


def signer_of(ledger: Sequence[LedgerEntry], candidate: str | None) -> str | None:
    return next((entry.signer for entry in reversed(ledger) if entry.candidate == candidate), None)


def withdrawn(ledger: Sequence[LedgerEntry]) -> dict[str, int]:
    """The candidates that were rolled back and have not been live since, each with the number of its rollback."""
    found: dict[str, int] = {}
    for before, entry in pairwise(ledger):
        if entry.action == "rollback":
            found[before.candidate] = entry.number
        found.pop(entry.candidate, None)
    return found


def chain_fault(entries: Sequence[LedgerEntry], head: Head | None) -> str | None:
    """How stored entries fail to lead to the head. One entry past it is a promotion that was never committed."""
    if fault := broken_link(entries):
        return fault
    committed = head.number if head else 0
    if len(entries) - committed not in (0, 1):
        return f"it has {len(entries)} entries, but {HEAD_FILE} vouches for {committed}"
    if head and head not in (entry.head() for entry in entries):
        return f"entry {committed} is not the one that {HEAD_FILE} names"
    return None


def read_ledger(workspace: Workspace, *, headless: bool = False) -> list[LedgerEntry]:
    """The committed entries, verified. The last is the live release.

    `headless` is for a ledger that has lost its head, and takes every entry as committed.
    """
    head, entries = None if headless else read_head(workspace), LEDGER.read(workspace)
    if headless and entries:
        head = entries[-1].head()
    committed = entries[: head.number if head else 0]
    if fault := chain_fault(entries, head):
        if not chain_fault(committed, head) and (workspace.releases / NEXT_HEAD_FILE).exists():
            return committed
        # A reader holds no lock, so the head may have moved on by several entries since it was read.
        if not headless and read_head(workspace) != head:
            return read_ledger(workspace)
        raise IntegrityError(f"{LEDGER.path(workspace)}: {fault}. {LEDGER.restore}")
    return committed


def checked_ledger(workspace: Workspace, *, headless: bool = False) -> list[LedgerEntry]:
    """The committed entries, which must include every one that the warehouse has seen."""
    recorded, ledger = LEDGER.recorded(workspace), read_ledger(workspace, headless=headless)
    LEDGER.require_kept(workspace, recorded, ledger)
    return ledger


def commit(workspace: Workspace, ledger: Sequence[LedgerEntry], entry: LedgerEntry) -> None:
    """Make the ledger end with this entry, and so make it live. The caller holds the lock of the releases."""
    lines = lines_of((*ledger, entry))
    folder, head = workspace.releases, pretty(entry.head().model_dump(mode="json"))
    is_settled = (folder / HEAD_FILE).exists() and not (folder / NEXT_HEAD_FILE).exists()
    if ledger and is_settled and read_head(workspace) == ledger[-1].head():
        write_file(folder / LEDGER_FILE, lines)
        write_file(folder / HEAD_FILE, head)
    else:
        write_file(folder / NEXT_HEAD_FILE, head)
        write_file(folder / LEDGER_FILE, lines)
        (folder / NEXT_HEAD_FILE).replace(folder / HEAD_FILE)
        sync_folder(folder)
