"""Finds what a promotion takes back: the later edits of a pack, or a rollback."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from core_runtime.assistant.english.terms import listed
from core_runtime.errors import IntegrityError
from core_runtime.release_format.release import Contents, read_contents
from core_runtime.releases.ledger import LedgerEntry
from core_runtime.workspace.paths import Workspace

_LOOKED_BACK = 20
_ROLLED_BACK = (
    "this brings back {what} of release {number}, which was rolled back. If that is not meant, run "
    "`core rollback` and mend the working packs."
)
_EDITED_SINCE = (
    "this brings back {what} of release {number}, and so undoes later edits. If the working packs are out of "
    "date, bring them up to date and run again."
)


def reversals(workspace: Workspace, ledger: Sequence[LedgerEntry], contents: Contents) -> Iterator[str]:
    """A warning for each earlier release whose packs `contents` has in place of those of the ledger's last."""
    if not ledger or ledger[-1].candidate == (candidate := contents.digest()):
        return
    if same := [entry for entry in ledger if entry.candidate == candidate]:
        yield _warning("the whole", same[-1], ledger)
    elif live := _held(workspace, ledger[-1]):
        changed = _versions(contents) - live
        for entry in ledger[-2 : -2 - _LOOKED_BACK : -1]:
            if restored := changed & _held(workspace, entry):
                changed -= restored
                yield _warning(listed(sorted(name for name, _ in restored)), entry, ledger)


def _warning(what: str, entry: LedgerEntry, ledger: Sequence[LedgerEntry]) -> str:
    following = ledger[entry.number]
    return (_ROLLED_BACK if following.action == "rollback" else _EDITED_SINCE).format(what=what, number=entry.number)


def _versions(contents: Contents) -> set[tuple[str, str]]:
    return {
        (f"{family}/{pack_id}", sealed.pack_source_sha256)
        for family, packs in contents.packs.items()
        for pack_id, sealed in packs.items()
    }


def _held(workspace: Workspace, entry: LedgerEntry) -> set[tuple[str, str]]:
    """Empty for a release that was never fetched from the store, or is damaged, which `core verify` reports."""
    with suppress(IntegrityError):
        return _versions(read_contents(workspace.releases / entry.candidate))
    return set()
