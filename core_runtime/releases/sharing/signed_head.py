"""The store's head, which holds the whole ledger under one signature, and the rules for trusting one. No I/O."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field
from pydantic_core import from_json

from core_runtime.errors import InputError, IntegrityError
from core_runtime.packs.canonical import encode
from core_runtime.release_format.public_keys import has_signed
from core_runtime.releases.chained_log import continues
from core_runtime.releases.ledger import LedgerEntry, chain_fault
from core_runtime.releases.signer import Signer
from core_runtime.workspace.settings import KEY_NAME
from core_runtime.workspace.validation import Model, validate_at


class SignedHead(Model):
    """The signature is over the last entry's number and hash, and so, by the chain, over every entry."""

    format_version: Literal[1] = 1
    entries: Annotated[tuple[LedgerEntry, ...], Field(min_length=1)]
    signer: Annotated[str, Field(pattern=KEY_NAME)]
    signature: Annotated[str, Field(pattern=r"^[A-Za-z0-9+/]{86}==$")]


def _message(last: LedgerEntry) -> bytes:
    return f"core-platform head v1 {last.number} {last.entry_sha256}".encode()


def signed(entries: Sequence[LedgerEntry], signer: Signer) -> bytes:
    signature = b64encode(signer.key.sign(_message(entries[-1]))).decode()
    return encode(SignedHead(entries=tuple(entries), signer=signer.name, signature=signature).model_dump(mode="json"))


def verified(content: bytes, place: str, keys: frozenset[str]) -> SignedHead:
    """With no `keys`, any signer will do, which rules out accidents and not forgery."""
    advice = "Restore it with `core push`, from a workspace that has the true history."
    try:
        head = validate_at(SignedHead, from_json(content), lambda _: place)
    except (InputError, ValueError) as error:
        raise IntegrityError(f"{place}: is damaged ({str(error).splitlines()[0]}). {advice}") from error
    if fault := chain_fault(head.entries, head.entries[-1].head()):
        raise IntegrityError(f"{place}: {fault}. {advice}")
    if not has_signed(head.signer, _message(head.entries[-1]), b64decode(head.signature)):
        raise IntegrityError(f"{place}: was edited: its signature does not hold. {advice}")
    if keys and head.signer not in keys:
        raise IntegrityError(
            f"{place}: is signed by {head.signer}, which is not a trusted key. Trust it, or else: {advice}"
        )
    return head


def head_movers(entries: Sequence[LedgerEntry], head_signer: str | None) -> set[str]:
    """The keys that may move a head: its own, and the one that signed the latest promotion."""
    promoted = [entry.signer for entry in entries if entry.action == "promote"]
    return {*promoted[-1:], *filter(None, [head_signer])}


def require_no_step_back(stored: Sequence[LedgerEntry], seen: Sequence[LedgerEntry], place: str) -> None:
    """A true head that is replayed later still has its signature, so only what was `seen` before can tell."""
    if continues(stored, seen):
        return
    if not stored:
        raise IntegrityError(
            f"{place}: is missing, although release {len(seen)} is known here. If the store is new, move this history "
            "into it with `core push`. Otherwise check its URL."
        )
    if continues(seen, stored):
        raise IntegrityError(
            f"{place}: names release {len(stored)}, which is older than release {len(seen)}, seen here before. An old "
            "head was put back. Restore the true one with `core push`."
        )
    raise IntegrityError(
        f"{place}: holds another history than the one that is known here. Check the store's URL. If the history here "
        "is the true one, delete that head and run `core push`. To take the store's, move assets/releases/ and "
        "warehouse/ away, or empty a server's --state folder."
    )
