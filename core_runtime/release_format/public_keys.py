"""Ed25519 public keys. Each is named by itself, as `ed25519:` and 64 hex digits."""

import re
from pathlib import Path

from core_runtime.errors import InputError
from core_runtime.workspace.settings import KEY_NAME
from core_runtime.workspace.text_files import read_bytes

PREFIX = "ed25519:"


def read_public_key(path: Path) -> str:
    """The name of the key in a file, which holds it as PEM or as that name."""
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
    from cryptography.hazmat.primitives.serialization import load_pem_public_key

    content = read_bytes(path)
    if re.fullmatch(KEY_NAME.encode(), content.strip()):
        return content.strip().decode()
    advice = "Give the public half of an Ed25519 key as PEM, such as .core/keys/signing.pub."
    try:
        key = load_pem_public_key(content)
    except (ValueError, UnsupportedAlgorithm):
        raise InputError(f"{path}: not a public key. {advice}") from None
    if not isinstance(key, Ed25519PublicKey):
        raise InputError(f"{path}: not an Ed25519 key. {advice}")
    return PREFIX + key.public_bytes_raw().hex()


def has_signed(key: str, message: bytes, signature: bytes) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key.removeprefix(PREFIX))).verify(signature, message)
    except InvalidSignature:
        return False
    return True
