"""The ledger's copy in the warehouse, which shows a ledger that was cut back together with its head."""

from collections.abc import Sequence

from core_runtime.errors import IntegrityError
from core_runtime.release_format.release import LEDGER_FILE
from core_runtime.releases.ledger import LedgerEntry, read_ledger
from core_runtime.warehouse.store import Stamp, TableStore
from core_runtime.warehouse.tables import RELEASES
from core_runtime.workspace.paths import Workspace


def checked_ledger(workspace: Workspace, *, headless: bool = False) -> list[LedgerEntry]:
    """The committed entries, which must include every one that the warehouse has seen."""
    store = TableStore(workspace)
    # A row is written after its entry, so reading the rows first needs no lock.
    seen = {(row["number"], row["entry_sha256"]) for row in store.rows(RELEASES)}
    ledger = read_ledger(workspace, headless=headless)
    if lost := seen - {(entry.number, entry.entry_sha256) for entry in ledger}:
        raise IntegrityError(
            f"{workspace.releases / LEDGER_FILE}: entry {min(lost)[0]}, which the warehouse recorded, was removed or "
            f"rewritten. Restore assets/releases/ from a copy. To accept the loss, delete {store.folder(RELEASES)}."
        )
    return ledger


def record(workspace: Workspace, entries: Sequence[LedgerEntry]) -> None:
    """Give each entry its row, if it has none: a kill can fall between the commit and the row."""
    store = TableStore(workspace)
    recorded = {row["entry_sha256"] for row in store.rows(RELEASES)}
    for entry in entries:
        if entry.entry_sha256 not in recorded:
            row = entry.model_dump() | {"at": entry.at.replace(tzinfo=None)}
            store.append(RELEASES, Stamp(entry.run_id, entry.candidate), [row])
