"""Makes the working candidate live, once it has checked the evidence for itself."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core_runtime.errors import BlockedError, IntegrityError
from core_runtime.release_format.release import pin_faults
from core_runtime.releases.base import note_base
from core_runtime.releases.candidate import Candidate, form_candidate
from core_runtime.releases.evidence import LaneEvidence
from core_runtime.releases.evidence_file import release_files
from core_runtime.releases.evidence_reader import evidence_blockers, gather_evidence
from core_runtime.releases.ledger import LEDGER, LedgerEntry, checked_ledger, signer_of
from core_runtime.releases.regressions import regression_blockers
from core_runtime.releases.reversals import reversals
from core_runtime.releases.sharing.cache import cache_locked, pull, release_folder
from core_runtime.releases.sharing.publisher import HeadMovedError, make_live, upload
from core_runtime.releases.signer import load_signer
from core_runtime.releases.verification import inspect
from core_runtime.workspace.atomic import recover, replacing, write_folder
from core_runtime.workspace.paths import Workspace

_RACES = 10


@dataclass(frozen=True, slots=True)
class Promotion:
    """`changed` is false when the candidate was live already; `repaired` then says that its folder was rewritten."""

    candidate: str
    number: int
    changed: bool
    repaired: bool = False


def promote(
    workspace: Workspace,
    run_id: str,
    expected: str | None = None,
    commit: str | None = None,
    *,
    accept_revert: bool = False,
) -> Promotion:
    """Promote the working packs, if they are still the `expected` candidate. The caller holds the workspace lock.

    `commit` is the one that the working files are at. If another workspace moves the store's head first, every check is
    made again against what is then live.
    """
    candidate = form_candidate(workspace)
    summary = f"Candidate {(expected or candidate.digest)[:12]} cannot go live:"
    if expected not in (None, candidate.digest):
        raise BlockedError(summary, ["the working packs have changed since it was evaluated. Run `core run`."])
    evidence = gather_evidence(workspace, candidate.digest)
    if reasons := evidence_blockers(workspace, candidate, evidence):
        raise BlockedError(summary, reasons)
    for _ in range(_RACES):
        with cache_locked(workspace), suppress(HeadMovedError):
            return _promote(workspace, run_id, candidate, evidence, summary, commit, accept_revert)
    raise BlockedError(summary, [f"other workspaces moved the head first, {_RACES} times over. Run `core promote`."])


def _promote(
    workspace: Workspace,
    run_id: str,
    candidate: Candidate,
    evidence: Mapping[str, LaneEvidence],
    summary: str,
    commit: str | None,
    accept_revert: bool,
) -> Promotion:
    seen = pull(workspace, needs_live=False)
    if reasons := regression_blockers(workspace, candidate):
        raise BlockedError(summary, reasons)

    recover(workspace.releases)
    ledger = checked_ledger(workspace)
    LEDGER.record(workspace, ledger)
    if not accept_revert and (reasons := reversals(workspace, ledger, candidate)):
        raise BlockedError(summary, reasons)

    folder, recorded = workspace.releases / candidate.digest, signer_of(ledger, candidate.digest)
    # If the store's copy is damaged, the release is written afresh below.
    with suppress(IntegrityError):
        release_folder(workspace, candidate.digest)
    signer, pinned = load_signer(workspace), workspace.pinned_keys()
    # A release is immutable while it is whole, unless the operator now supplies or pins another key.
    stands = not pin_faults(recorded, pinned) and (recorded == signer.name or not signer.supplied)
    if recorded and stands and not (found := inspect(folder, candidate.digest)).faults and found.signer == recorded:
        signed_by, written = recorded, False
    elif reasons := pin_faults(signer.name, pinned):
        raise BlockedError(summary, reasons)
    else:
        _write_release(folder, release_files(candidate, evidence, signer))
        signed_by, written = signer.name, True
    if ledger and (ledger[-1].candidate, recorded) == (candidate.digest, signed_by):
        written |= seen is not None and upload(workspace, seen.store, candidate.digest, signed_by)
        note_base(workspace, ledger, len(ledger))
        return Promotion(candidate.digest, ledger[-1].number, changed=False, repaired=written)
    runs = sorted({lane.run_id for lane in evidence.values()})
    entry = LedgerEntry.after(
        ledger,
        action="promote",
        candidate=candidate.digest,
        run_id=run_id,
        evidence_runs=runs,
        signer=signed_by,
        commit=commit,
    )
    entry = make_live(workspace, seen, ledger, entry)
    LEDGER.record(workspace, [entry])
    note_base(workspace, [*ledger, entry], entry.number)
    return Promotion(candidate.digest, entry.number, changed=True)


def _write_release(folder: Path, files: Mapping[str, bytes]) -> None:
    if not write_folder(folder, files):
        # It takes other line ends for the same file, and a signature does not.
        for name, content in files.items():
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)
    if faults := inspect(folder, folder.name).faults:
        raise IntegrityError("\n  - ".join((f"{folder} does not verify as written. Delete it and run again:", *faults)))
