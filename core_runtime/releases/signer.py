"""The key that signs releases: the operator's, or else one that the workspace makes on first use."""

import os
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from core_runtime.errors import InputError
from core_runtime.release_format.public_keys import PREFIX, read_public_key
from core_runtime.workspace.atomic import replacing, write_file
from core_runtime.workspace.paths import Workspace

KEY_VARIABLE = "CORE_SIGNING_KEY"
_PEM = serialization.Encoding.PEM


@dataclass(frozen=True, slots=True)
class Signer:
    key: Ed25519PrivateKey
    supplied: bool

    @property
    def name(self) -> str:
        return PREFIX + self.key.public_key().public_bytes_raw().hex()


def load_signer(workspace: Workspace) -> Signer:
    """Also writes the key's public half to the workspace's key folder. The caller holds the workspace lock."""
    write_file(workspace.keys / ".gitignore", b"*\n")
    given = os.environ.get(KEY_VARIABLE)
    signer = Signer(_own_key(workspace) if given is None else _supplied_key(given), supplied=given is not None)
    stem = f"supplied-{signer.name.removeprefix(PREFIX)[:12]}" if signer.supplied else "signing"
    public = signer.key.public_key().public_bytes(_PEM, serialization.PublicFormat.SubjectPublicKeyInfo)
    write_file(workspace.keys / f"{stem}.pub", public)
    return signer


def local_keys(workspace: Workspace) -> frozenset[str]:
    """The public keys that this workspace has signed with."""
    return frozenset(map(read_public_key, workspace.keys.glob("[!.]*.pub")))


def _own_key(workspace: Workspace) -> Ed25519PrivateKey:
    path = workspace.keys / "signing.key"
    if not path.exists():
        made = Ed25519PrivateKey.generate()
        with replacing(path) as scratch:
            scratch.touch(mode=0o600, exist_ok=False)
            scratch.write_bytes(
                made.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
            )
    return _parse(path.read_bytes(), str(path))


def _supplied_key(given: str) -> Ed25519PrivateKey:
    """No error repeats the variable's value, which may be a mangled secret."""
    if "-----BEGIN" in given:
        return _parse(os.fsencode(given), KEY_VARIABLE)
    try:
        content = Path(given).read_bytes()
    except OSError as error:
        raise InputError(
            f"{KEY_VARIABLE} is neither a PEM key nor the path of a readable file ({error.strerror}). Mend or unset it."
        ) from None
    return _parse(content, f"the file that {KEY_VARIABLE} names")


def _parse(content: bytes, place: str) -> Ed25519PrivateKey:
    unusable = InputError(
        f"{place}: not an unencrypted Ed25519 private key in PEM. Make one with `openssl genpkey -algorithm ed25519`."
    )
    try:
        key = serialization.load_pem_private_key(content, password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise unusable from None
    if not isinstance(key, Ed25519PrivateKey):
        raise unusable
    return key
