"""A release's in-toto statement and its DSSE envelope: their format, and whether a folder still matches them."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from core_runtime.errors import IntegrityError
from core_runtime.packs.canonical import pretty, sha256
from core_runtime.release_format.public_keys import has_signed
from core_runtime.workspace.file_manager_files import is_file_manager_file
from core_runtime.workspace.settings import KEY_NAME
from core_runtime.workspace.validation import Model

ATTESTATION_FILE = "attestation.dsse.json"
PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:core-platform:release:v1"


class ReleasePredicate(Model):
    """The digests of the candidate, of each of its parts, and of its results."""

    candidate: str
    packs: str
    cases: str
    policy: str
    library: str
    results: str


class _Subject(Model):
    name: str
    digest: dict[Literal["sha256"], str] = Field(min_length=1)


class _Statement(Model):
    type: str = Field(alias="_type")
    subject: tuple[_Subject, ...]
    predicateType: str
    predicate: ReleasePredicate


class _Signature(Model):
    keyid: str = Field(pattern=KEY_NAME)
    sig: str


class _Envelope(Model):
    payloadType: str
    payload: str
    signatures: tuple[_Signature]


@dataclass(frozen=True, slots=True)
class Attestation:
    """A statement that `signer` did sign. Whether to trust that key is for the caller to decide."""

    signer: str
    files: Mapping[str, str]
    predicate: ReleasePredicate


def statement(files: Mapping[str, bytes], predicate: ReleasePredicate) -> dict[str, Any]:
    return {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": sha256(files[name])}} for name in sorted(files)],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate.model_dump(),
    }


def signed_message(payload: bytes) -> bytes:
    """DSSE's pre-authentication encoding."""
    return b"DSSEv1 %d %b %d %b" % (len(PAYLOAD_TYPE), PAYLOAD_TYPE.encode(), len(payload), payload)


def envelope(payload: bytes, signer: str, signature: bytes) -> bytes:
    signatures = [{"keyid": signer, "sig": b64encode(signature).decode()}]
    return pretty({"payloadType": PAYLOAD_TYPE, "payload": b64encode(payload).decode(), "signatures": signatures})


def read_attestation(folder: Path) -> Attestation:
    """Raises `IntegrityError` unless the envelope is as it was written, and signed by the key that it names."""
    path = folder / ATTESTATION_FILE
    if not path.is_file():
        raise IntegrityError(f"{path}: is missing, so the release is unsigned. Restore it, or run `core run`.")
    content = path.read_bytes()
    damaged = IntegrityError(f"{path}: was edited: its signature does not hold. Restore it, or run `core run`.")
    try:
        stored = _Envelope.model_validate_json(content)
        payload, signer = b64decode(stored.payload), stored.signatures[0].keyid
        signature = b64decode(stored.signatures[0].sig)
        if content != envelope(payload, signer, signature) or not has_signed(
            signer, signed_message(payload), signature
        ):
            raise damaged
        said = _Statement.model_validate(json.loads(payload))
    except ValueError as error:
        raise damaged from error
    if (said.type, said.predicateType) != (STATEMENT_TYPE, PREDICATE_TYPE):
        raise IntegrityError(f"{path}: is a statement of another kind ({said.predicateType}). Upgrade CORE.")
    return Attestation(signer, {each.name: each.digest["sha256"] for each in said.subject}, said.predicate)


def file_faults(folder: Path, attestation: Attestation) -> Iterator[str]:
    """Each file that was edited, added or removed since the signing. A link is never the file that was signed.

    What a file manager adds is passed over.
    """
    found = {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*")
        if path.is_symlink() or not path.is_dir()
    }
    for name in sorted((found.keys() | attestation.files.keys()) - {ATTESTATION_FILE}):
        path = folder / name
        if name not in found:
            yield f"{path}: is missing."
        elif name not in attestation.files:
            if not is_file_manager_file(path):
                yield f"{path}: was added after the release was signed. Remove it."
        elif path.is_symlink() or not path.is_file() or sha256(path.read_bytes()) != attestation.files[name]:
            yield f"{path}: was edited after the release was signed."
