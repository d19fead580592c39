"""What is live, what the working packs would become, and what stands between the two."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from core_runtime.errors import BlockedError, CoreError
from core_runtime.packs.packset import PackSet
from core_runtime.packs.release import open_live, read_head
from core_runtime.packs.workspace import Workspace
from core_runtime.releases.candidate import form_candidate
from core_runtime.releases.evidence import blockers
from core_runtime.releases.gathering import gather_evidence, required_lanes
from core_runtime.releases.ledger import read_ledger

PackDigests = Mapping[tuple[str, str], str]


class PackChange(NamedTuple):
    family: str
    pack_id: str
    change: Literal["added", "changed", "removed"]


@dataclass(frozen=True, slots=True)
class Status:
    """`number` is the live release's place in the ledger. `changed` compares the working packs with it."""

    live: str | None
    number: int | None
    candidate: str | None
    blockers: tuple[str, ...]
    changed: tuple[PackChange, ...]


def status(workspace: Workspace) -> Status:
    """Writes nothing and takes no lock. A malformed or damaged file is a blocker, not an error."""
    reasons: list[str] = []
    head = candidate = None
    released: PackDigests | None = None
    changed: tuple[PackChange, ...] = ()
    with _noting(reasons):
        head = read_head(workspace)
        released = _digests(open_live(workspace).packs) if head else {}
        read_ledger(workspace)
    with _noting(reasons):
        sources = PackSet.from_sources(workspace.packs)
        if released is not None:
            changed = tuple(pack_changes(released, _digests(sources)))
        formed = form_candidate(workspace, sources)
        candidate = formed.digest
        reasons += blockers(required_lanes(formed), gather_evidence(workspace, candidate))
    return Status(head.candidate if head else None, head.number if head else None, candidate, tuple(reasons), changed)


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
