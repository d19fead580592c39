"""What is live, what the working packs would become, and what stands between the two."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core_runtime.errors import BlockedError, CoreError
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import open_live, read_head
from core_runtime.releases.candidate import form_candidate
from core_runtime.releases.evidence_reader import evidence_blockers, gather_evidence
from core_runtime.releases.ledger import withdrawn
from core_runtime.releases.ledger_copy import checked_ledger
from core_runtime.releases.nightly import nightly_failures
from core_runtime.releases.regressions import regression_blockers
from core_runtime.workspace.paths import Workspace

PackDigests = Mapping[tuple[str, str], str]
_RENEW = "The live release was made by another version of the library, so its evidence should be renewed: `core run`."


class PackChange(NamedTuple):
    family: str
    pack_id: str
    change: Literal["added", "changed", "removed"]


@dataclass(frozen=True, slots=True)
class Status:
    """`number` is the live release's place in the ledger. `changed` compares the working packs with it.

    `alarms` are faults of the live release or the ledger. `notices` need no haste.
    """

    live: str | None
    number: int | None
    candidate: str | None
    blockers: tuple[str, ...]
    changed: tuple[PackChange, ...]
    alarms: tuple[str, ...]
    notices: tuple[str, ...]


def status(workspace: Workspace) -> Status:
    """Writes nothing and takes no lock. A malformed or damaged file is a blocker, not an error."""
    reasons: list[str] = []
    alarms: list[str] = []
    notices: list[str] = []
    rolled_back: dict[str, int] = {}
    head = candidate = None
    released: PackDigests | None = None
    changed: tuple[PackChange, ...] = ()
    with _noting(alarms):
        head = read_head(workspace)
        live = open_live(workspace) if head else None
        released = _digests(live.packs) if live else {}
        if live and live.contents.library != running_library():
            notices.append(_RENEW)
    with _noting(alarms):
        rolled_back = withdrawn(checked_ledger(workspace))
    reasons += alarms
    with _noting(reasons):
        alarms += nightly_failures(workspace, head.candidate) if head else []
    with _noting(reasons):
        sources = PackSet.from_sources(workspace.packs)
        if released is not None:
            changed = tuple(pack_changes(released, _digests(sources)))
        formed = form_candidate(workspace, sources)
        candidate = formed.digest
        reasons += evidence_blockers(workspace, formed, gather_evidence(workspace, candidate))
        reasons += regression_blockers(workspace, formed)
    if candidate in rolled_back:
        notices.append(
            f"The working packs were rolled back in entry {rolled_back[candidate]}: no sensor promotes them."
        )
    return Status(
        live=head.candidate if head else None,
        number=head.number if head else None,
        candidate=candidate,
        blockers=tuple(dict.fromkeys(reasons)),
        changed=changed,
        alarms=tuple(dict.fromkeys(alarms)),
        notices=tuple(notices),
    )


def pack_changes(before: PackDigests, after: PackDigests) -> Iterator[PackChange]:
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            yield PackChange(*key, "added" if key not in before else "changed" if key in after else "removed")


def _digests(packs: PackSet) -> PackDigests:
    return {(pack.family.name, pack.id): pack.digest for pack in packs}


@contextmanager
def _noting(reasons: list[str]) -> Iterator[None]:
    try:
        yield
    except BlockedError as error:
        reasons += error.reasons
    except CoreError as error:
        reasons.append(str(error))
