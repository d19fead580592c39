"""Adds the results and the signed statement to a candidate's files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from core_runtime.packs.canonical import digest, encode, pretty, sha256
from core_runtime.release_format.attestation import (
    ATTESTATION_FILE,
    ReleasePredicate,
    envelope,
    read_attestation,
    signed_message,
    statement,
)
from core_runtime.release_format.release import Contents, Digest, read_contents
from core_runtime.releases.candidate import Candidate
from core_runtime.releases.evidence import LaneEvidence
from core_runtime.releases.evidence_reader import required_lanes
from core_runtime.releases.signer import Signer
from core_runtime.workspace.atomic import write_file
from core_runtime.workspace.validation import Model

EVIDENCE_FILE = "evidence.json"


class EvidenceFile(Model):
    """`required` is what the library of the day asked for, so that a later one judges the results by the same list."""

    format_version: Literal[1] = 1
    candidate: Digest
    required: dict[str, list[str]]
    lanes: dict[str, LaneEvidence]


def predicate_of(contents: Contents, results: bytes) -> ReleasePredicate:
    parts = contents.model_dump(mode="json")
    return ReleasePredicate(
        candidate=contents.digest(),
        **{part: digest(parts[part]) for part in ("packs", "cases", "policy")},
        library=contents.library,
        results=sha256(results),
    )


def release_files(candidate: Candidate, evidence: Mapping[str, LaneEvidence], signer: Signer) -> dict[str, bytes]:
    stored = EvidenceFile(candidate=candidate.digest, required=required_lanes(candidate), lanes=dict(evidence))
    files = {**candidate.files, EVIDENCE_FILE: pretty(stored.model_dump(mode="json"))}
    return files | {ATTESTATION_FILE: _attestation(files, candidate.contents, signer)}


def sign_again(folder: Path, signer: Signer) -> None:
    """Sign a release that the caller has verified, with another key."""
    files = {name: (folder / name).read_bytes() for name in read_attestation(folder).files}
    write_file(folder / ATTESTATION_FILE, _attestation(files, read_contents(folder), signer))


def _attestation(files: Mapping[str, bytes], contents: Contents, signer: Signer) -> bytes:
    payload = encode(statement(files, predicate_of(contents, files[EVIDENCE_FILE])))
    return envelope(payload, signer.name, signer.key.sign(signed_message(payload)))
