"""Makes an earlier release live again, as a new entry of the ledger."""

from collections.abc import Sequence

from core_runtime.errors import BlockedError, InputError
from core_runtime.release_format.release import has_lost_head, pin_faults
from core_runtime.releases.ledger import LEDGER, LedgerEntry, checked_ledger, withdrawn
from core_runtime.releases.sharing.cache import cache_locked, pull, release_folder
from core_runtime.releases.sharing.publisher import make_live
from core_runtime.releases.verification import entry_faults, inspect
from core_runtime.workspace.atomic import recover
from core_runtime.workspace.paths import Workspace


def rollback_target(ledger: Sequence[LedgerEntry], number: int | None, *, headless: bool = False) -> LedgerEntry:
    """Entry `number`, or else the latest release that is neither live nor rolled back. With no head, none is live."""
    if not ledger:
        raise InputError("Nothing has been released, so there is nothing to roll back. Run `core run`.")
    if number is None:
        passed_over = {ledger[-1].candidate, *withdrawn(ledger)}
        if earlier := [entry for entry in ledger if entry.candidate not in passed_over]:
            return earlier[-1]
        raise InputError("There is no earlier release to go back to. See `core releases`, and name one with --to N.")
    if not 1 <= number <= len(ledger):
        raise InputError(f"There is no release {number}: the ledger runs from 1 to {len(ledger)}. See `core releases`.")
    if not headless and ledger[number - 1].candidate == ledger[-1].candidate:
        raise InputError(f"Release {number} is what is live now. See `core releases` for the others.")
    return ledger[number - 1]


def roll_back(workspace: Workspace, run_id: str, number: int | None = None) -> LedgerEntry:
    """Verify the target and make it live. The caller holds the workspace lock.

    Naming a `number` also replaces a head that was lost. If another workspace moves the store's head first, nothing is
    changed, since the release to go back to may then be another.
    """
    with cache_locked(workspace):
        seen = pull(workspace, needs_live=False)
        recover(workspace.releases)
        headless = number is not None and has_lost_head(workspace)
        ledger = checked_ledger(workspace, headless=headless)
        target = rollback_target(ledger, number, headless=headless)
        found = inspect(release_folder(workspace, target.candidate), target.candidate)
        faults = found.faults or [
            *entry_faults(ledger, target.candidate, found),
            *pin_faults(found.signer, workspace.pinned_keys()),
        ]
        if faults or found.signer is None:
            raise BlockedError(f"Release {target.number} cannot go live again:", faults)
        release = {"candidate": target.candidate, "evidence_runs": target.evidence_runs, "signer": found.signer}
        entry = LedgerEntry.after(ledger, action="rollback", run_id=run_id, restores=target.number, **release)
        entry = make_live(workspace, seen, ledger, entry)
        LEDGER.record(workspace, [*ledger, entry])
        return entry
