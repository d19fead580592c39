"""Checks a release folder offline: its seals, cases, evidence and signature, and its workspace's ledger."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from core_runtime.errors import CoreError, InputError, IntegrityError
from core_runtime.release_format.attestation import ATTESTATION_FILE, file_faults, read_attestation
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.public_keys import read_public_key
from core_runtime.release_format.release import (
    PLUGINS_FOLDER,
    RELEASE_FILE,
    file_faults_in,
    live_folder,
    open_release,
    read_contents,
    read_stored,
)
from core_runtime.releases.approvals import APPROVALS, read_approvals
from core_runtime.releases.evidence import blockers
from core_runtime.releases.evidence_file import EVIDENCE_FILE, EvidenceFile, predicate_of
from core_runtime.releases.ledger import LedgerEntry, checked_ledger, signer_of
from core_runtime.releases.signer import local_keys
from core_runtime.workspace.paths import Workspace


@dataclass(frozen=True, slots=True)
class Verification:
    """`checks` holds the faults of each check that ran. `trusted_by` says where a key outside the folder came from.

    `same_code` says whether the installed library is the one that the release was evaluated with.
    """

    folder: Path
    candidate: str | None
    signer: str | None
    checks: dict[str, list[str]]
    trusted_by: str | None = None
    same_code: bool | None = None

    @property
    def faults(self) -> list[str]:
        return list(dict.fromkeys(fault for faults in self.checks.values() for fault in faults))


def inspect(folder: Path, expected: str | None = None) -> Verification:
    """Whether a folder agrees with itself. That says nothing of who signed it."""
    candidate = signer = None
    checks: dict[str, list[str]] = {}
    with _check(checks, "seals"):
        candidate = open_release(folder, expected=expected).candidate
    with _check(checks, "cases") as faults:
        contents = read_contents(folder)
        faults += file_faults_in(folder / "cases", contents.cases)
        # The plug-ins score the cases.
        faults += file_faults_in(folder / PLUGINS_FOLDER, contents.plugins)
    with _check(checks, "evidence") as faults:
        faults += _evidence_faults(folder)
    with _check(checks, "signature") as faults:
        attestation = read_attestation(folder)
        signer = attestation.signer
        faults += file_faults(folder, attestation)
        if not faults and attestation.predicate != predicate_of(read_contents(folder), _results(folder)):
            faults.append(f"{folder / ATTESTATION_FILE}: its statement is about another candidate or other results.")
    return Verification(folder, candidate, signer, checks)


def verify(folder: Path | None, workspace: Workspace | None, key_file: Path | None = None) -> Verification:
    """Verify a folder, or else the workspace's live release. Nothing inside the folder can make its signer trusted."""
    if folder is None:
        if workspace is None:
            raise InputError("There is no workspace here. Name a release folder, or a workspace with -C DIR.")
        checked_ledger(workspace)
        folder = live_folder(workspace)
    elif not any((folder / name).exists() for name in (RELEASE_FILE, ATTESTATION_FILE, EVIDENCE_FILE)):
        raise InputError(f"{folder}: not a release, for it has no {RELEASE_FILE}. Name a folder of assets/releases/.")
    folder = folder.resolve()
    if workspace and workspace.root.is_relative_to(folder):
        workspace = None
    at_home = workspace is not None and folder.parent == workspace.releases.resolve()
    found = inspect(folder, folder.name if at_home else None)
    checks, ledger = dict(found.checks), list[LedgerEntry]()
    if workspace:
        with _check(checks, "ledger") as faults:
            ledger = checked_ledger(workspace)
            faults += entry_faults(ledger, folder.name, found) if at_home else ()
    if workspace and APPROVALS.path(workspace).exists():
        with _check(checks, "approvals"):
            read_approvals(workspace)
    source, keys, binding = _keys_to_trust(folder, workspace, key_file)
    # A workspace whose key was lost and made again still knows its earlier signers from its ledger.
    recorded = not binding and found.signer == signer_of(ledger, found.candidate)
    if found.signer and keys and found.signer not in keys and not recorded:
        checks["signature"] = [*checks["signature"], f"{folder}: its signer, {found.signer}, is not among {source}."]
    trusted = found.signer in keys and not any(checks.values())
    same_code = read_contents(folder).library == running_library() if found.candidate else None
    return Verification(folder, found.candidate, found.signer, checks, source if trusted else None, same_code)


def entry_faults(ledger: Sequence[LedgerEntry], candidate: str, found: Verification) -> Iterator[str]:
    """How a folder differs from what the ledger says of its candidate."""
    recorded = signer_of(ledger, candidate)
    if recorded is None:
        yield f"{found.folder}: the ledger has no entry for it, so it never went live."
    elif found.signer not in (None, recorded):
        yield f"{found.folder}: is signed by {found.signer}, but the ledger names {recorded}."


def _keys_to_trust(
    folder: Path, workspace: Workspace | None, key_file: Path | None
) -> tuple[str, frozenset[str], bool]:
    """Where the keys come from, the keys, and whether someone chose them."""
    if key_file:
        if key_file.resolve().is_relative_to(folder):
            raise InputError(f"{key_file}: is inside the release, which cannot vouch for itself. Ask its signer.")
        return f"the keys in {key_file}", frozenset({read_public_key(key_file)}), True
    if workspace is None:
        return "no keys", frozenset(), False
    if pinned := workspace.pinned_keys():
        return "the keys pinned in core.toml", pinned, True
    return f"the keys in {workspace.keys}", local_keys(workspace), False


def _results(folder: Path) -> bytes:
    if not (folder / EVIDENCE_FILE).is_file():
        raise IntegrityError(f"{folder / EVIDENCE_FILE}: is missing.")
    return (folder / EVIDENCE_FILE).read_bytes()


def _evidence_faults(folder: Path) -> Iterator[str]:
    path = folder / EVIDENCE_FILE
    stored, _ = read_stored(EvidenceFile, path)
    if stored.candidate != read_contents(folder).digest():
        yield f"{path}: is the evidence of another candidate, {stored.candidate[:12]}."
    if not stored.required:
        yield f"{path}: names no lane."
    yield from (f"{path}: {reason}" for reason in blockers(stored.required, stored.lanes))


@contextmanager
def _check(checks: dict[str, list[str]], name: str) -> Iterator[list[str]]:
    """Yield the list of a check's faults. An error in the block is its one fault."""
    try:
        yield checks.setdefault(name, [])
    except CoreError as error:
        checks[name] = [str(error)]
