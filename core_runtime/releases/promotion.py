"""Makes the working candidate live, once it has checked the evidence for itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from core_runtime.atomic import recover, write_folder
from core_runtime.errors import BlockedError, IntegrityError
from core_runtime.packs.canonical import digest, pretty
from core_runtime.packs.release import Digest, open_release, read_stored
from core_runtime.packs.schema import Model
from core_runtime.packs.workspace import Workspace
from core_runtime.releases.candidate import form_candidate
from core_runtime.releases.evidence import LaneEvidence, blockers
from core_runtime.releases.gathering import gather_evidence, required_lanes
from core_runtime.releases.ledger import Entry, commit, next_entry, read_ledger
from core_runtime.results.store import Stamp, Store
from core_runtime.results.tables import RELEASES

EVIDENCE_FILE = "evidence.json"


@dataclass(frozen=True, slots=True)
class Promotion:
    """`changed` is false when the candidate was live already; `repaired` then says that its folder was rewritten."""

    candidate: str
    number: int
    changed: bool
    repaired: bool = False


class _EvidenceFile(Model):
    format_version: int = 1
    candidate: Digest
    lanes: dict[str, LaneEvidence]
    evidence_sha256: str = ""

    def digest(self) -> str:
        return digest(self.model_dump(mode="json", exclude={"evidence_sha256"}))


def promote(workspace: Workspace, run_id: str, expected: str | None = None) -> Promotion:
    """Promote the working packs, if they are still the `expected` candidate. The caller holds the workspace lock."""
    candidate = form_candidate(workspace)
    summary = f"Candidate {(expected or candidate.digest)[:12]} cannot go live:"
    if expected not in (None, candidate.digest):
        raise BlockedError(summary, ["the working packs have changed since it was evaluated. Run `core run`."])
    evidence = gather_evidence(workspace, candidate.digest)
    if reasons := blockers(required_lanes(candidate), evidence):
        raise BlockedError(summary, reasons)

    recover(workspace.releases)
    ledger = read_ledger(workspace)
    _record(workspace, ledger)
    folder = workspace.releases / candidate.digest
    written = write_folder(folder, {**candidate.files, EVIDENCE_FILE: _evidence_bytes(folder, evidence)})
    open_release(folder, expected=candidate.digest)
    if ledger and ledger[-1].candidate == candidate.digest:
        return Promotion(candidate.digest, ledger[-1].number, changed=False, repaired=written)
    entry = next_entry(ledger, candidate.digest, run_id, sorted({lane.run_id for lane in evidence.values()}))
    commit(workspace, ledger, entry)
    _record(workspace, [entry])
    return Promotion(candidate.digest, entry.number, changed=True)


def _evidence_bytes(folder: Path, evidence: Mapping[str, LaneEvidence]) -> bytes:
    """A release is immutable, so it keeps the evidence that it first went live with, for as long as that is whole."""
    if _has_whole_evidence(folder):
        return (folder / EVIDENCE_FILE).read_bytes()
    fresh = _EvidenceFile(candidate=folder.name, lanes=dict(evidence))
    return pretty(fresh.model_dump(mode="json") | {"evidence_sha256": fresh.digest()})


def _has_whole_evidence(folder: Path) -> bool:
    try:
        stored, _ = read_stored(_EvidenceFile, folder / EVIDENCE_FILE)
    except IntegrityError:
        return False
    return (stored.candidate, stored.evidence_sha256) == (folder.name, stored.digest())


def _record(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """Give each entry its row, if it has none: a kill can fall between the commit and the row."""
    store = Store(workspace)
    recorded = {row["entry_sha256"] for row in store.rows(RELEASES)}
    for entry in entries:
        if entry.entry_sha256 not in recorded:
            row = entry.model_dump() | {"at": entry.at.replace(tzinfo=None)}
            store.append(RELEASES, Stamp(entry.run_id, entry.candidate), [row])
