"""The one canonical encoding (RFC 8785) and the digests built on it."""

import hashlib
import json
from typing import Any

import rfc8785

_plain = json.JSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode
_SEQUENCES, _SCALARS = (list, tuple), frozenset({str, bool, type(None)})


def encode(value: Any) -> bytes:
    """The canonical bytes of a JSON value."""
    # Where there is no number to format and no key outside ASCII, the standard encoder gives the same bytes, faster.
    return _plain(value).encode() if _is_plain(value) else rfc8785.dumps(value)


def _is_plain(value: Any) -> bool:
    if isinstance(value, _SEQUENCES):
        for item in value:  # noqa: SIM110 - every turn is hashed, and a generator doubles the cost of this
            if type(item) not in _SCALARS and not _is_plain(item):
                return False
        return True
    if isinstance(value, dict):
        return all(map(str.isascii, value)) and _is_plain(list(value.values()))
    return not isinstance(value, float)


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def digest(value: Any) -> str:
    """The SHA-256 of a JSON value's canonical bytes."""
    return sha256(encode(value))


def stored_digest(content: bytes) -> str:
    """The SHA-256 of a text file's bytes, with CRLF read as LF."""
    return sha256(content.replace(b"\r\n", b"\n"))


def pretty(value: Any) -> bytes:
    """A JSON value as indented bytes for people to read. Values with the same canonical form give the same bytes."""
    return json.dumps(json.loads(encode(value)), indent=2, ensure_ascii=False).encode() + b"\n"
