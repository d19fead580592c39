"""What is live, what the working packs would become, and what stands between the two."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from core_runtime.errors import BlockedError, CoreError
from core_runtime.lifecycle.stale_packs import stale_packs
from core_runtime.packs.pack_set import PackSet
from core_runtime.release_format.library_digest import running_library
from core_runtime.release_format.release import open_live, read_head
from core_runtime.releases.base import BASE_FILE
from core_runtime.releases.candidate import Candidate, form_candidate
from core_runtime.releases.diff.contents import Change, changes
from core_runtime.releases.evidence import blockers
from core_runtime.releases.evidence_reader import evidence_blockers, gather_evidence, required_lanes
from core_runtime.releases.ledger import LedgerEntry, checked_ledger, withdrawn
from core_runtime.releases.nightly import nightly_failures
from core_runtime.releases.regressions import regression_blockers
from core_runtime.releases.reversals import reversals
from core_runtime.releases.sharing.cache import pull
from core_runtime.workspace.paths import Workspace

if TYPE_CHECKING:
    from core_runtime.importing.reimport import StalePack

PackDigests = Mapping[tuple[str, str], str]
State = Literal["blocked", "stale", "not_evaluated", "needs_attention", "live", "rolled_back", "ready"]
_RENEW = (
    "The live release was made by another version of the library, so its evidence should be renewed: "
    "`core test`, then `core promote`."
)
_STRANGE_KEY = (
    "The store's head is signed by {}, which has signed no release, so replicas may not be following it. "
    "`core push`, with the team's signing key, signs it again."
)
_NO_BASE = f"Run `core push`, and commit {BASE_FILE}: it tells every clone that the store has a history."
# How a reason ends when it asks only for a step that has not been taken.
_STEP_DUE = re.compile(r" Run `core run` or `core (ratify|test)`\.\Z")


class PackChange(NamedTuple):
    family: str
    pack_id: str
    change: Change


@dataclass(frozen=True, slots=True)
class Status:
    """`number` is the live release's place in the ledger. `changed` compares the working packs with it.

    `alarms` are faults of the live release or the ledger. `notices` need no haste.
    `pending` is those `blockers` that only say what has yet to be evaluated. `rolled_back` is the ledger entry that
    withdrew the candidate. `automatic` says that a passing `core run` promotes.
    `stale` is the packs that are behind their sources. Each is among the `notices` too.
    """

    live: str | None
    number: int | None
    candidate: str | None
    blockers: tuple[str, ...]
    changed: tuple[PackChange, ...]
    alarms: tuple[str, ...]
    notices: tuple[str, ...]
    pending: tuple[str, ...] = ()
    rolled_back: int | None = None
    automatic: bool = True
    stale: tuple["StalePack", ...] = ()

    @property
    def faults(self) -> tuple[str, ...]:
        """The blockers that are known to be wrong with the working packs."""
        return tuple(reason for reason in self.blockers if reason not in (*self.pending, *self.alarms))

    @property
    def unevaluated(self) -> tuple[str, ...]:
        """`pending`, less the advice that each gives to someone who is promoting."""
        return tuple(_STEP_DUE.sub("", reason) for reason in self.pending)

    @property
    def state(self) -> State:
        if self.faults:
            return "blocked"
        if self.stale:
            return "stale"
        if self.pending:
            return "not_evaluated"
        if self.blockers:
            return "needs_attention"
        if self.live == self.candidate:
            return "live"
        return "rolled_back" if self.rolled_back else "ready"

    @property
    def advice(self) -> str:
        """What to do next with the working packs. Empty if there is nothing."""
        publishes = " `core run` also publishes them, if they pass." * self.automatic
        return {
            "blocked": f"Mend what blocks the working packs, then run `core test`.{publishes}",
            "stale": "Bring the stale packs up to date with their sources, then run `core test`." + publishes,
            "not_evaluated": f"Run `core test` to evaluate the working packs.{publishes}",
            "rolled_back": "Mend the working packs, then run `core test`. As they are, "
            "they go live again only with `core promote --accept-revert`.",
            "ready": "`core promote` makes the working packs live.",
        }.get(self.state, "")


def status(workspace: Workspace) -> Status:
    """Writes only to the store's cache. A damaged file or an unreachable store is a blocker, not an error."""
    reasons: list[str] = []
    alarms: list[str] = []
    notices: list[str] = []
    rolled_back: dict[str, int] = {}
    pending: list[str] = []
    ledger: list[LedgerEntry] = []
    automatic = True
    head = candidate = seen = None
    released: PackDigests | None = None
    changed: tuple[PackChange, ...] = ()
    with _noting(alarms):
        seen = pull(workspace)
    with _noting(alarms):
        head = read_head(workspace)
        live = open_live(workspace) if head else None
        released = _digests(live.packs) if live else {}
        if live and live.contents.library != running_library():
            notices.append(_RENEW)
    with _noting(alarms):
        rolled_back = withdrawn(ledger := checked_ledger(workspace))
        if seen and seen.signer not in (None, *workspace.pinned_keys(), *(entry.signer for entry in ledger)):
            notices.append(_STRANGE_KEY.format(seen.signer))
        if seen and ledger and not (workspace.root / BASE_FILE).exists():
            notices.append(_NO_BASE)
    reasons += alarms
    with _noting(reasons):
        alarms += nightly_failures(workspace, head.candidate) if head else []
    with _noting(reasons):
        sources = PackSet.from_sources(workspace.packs)
        if released is not None:
            changed = tuple(PackChange(*key, change) for key, change in changes(released, _digests(sources)))
        formed = form_candidate(workspace, sources)
        candidate = formed.digest
        unproven, pending = _evidence_reasons(workspace, formed)
        reasons += unproven
        reasons += regression_blockers(workspace, formed)
        reasons += () if candidate in rolled_back else reversals(workspace, ledger, formed)
    with suppress(CoreError):
        automatic = workspace.settings().promotion.mode == "automatic"
    if candidate in rolled_back:
        notices.append(
            f"The working packs were rolled back in entry {rolled_back[candidate]}: no sensor promotes them."
        )
    stale = stale_packs(workspace)
    notices += (one.message for one in stale)
    return Status(
        live=head.candidate if head else None,
        number=head.number if head else None,
        candidate=candidate,
        blockers=tuple(dict.fromkeys(reasons)),
        changed=changed,
        alarms=tuple(dict.fromkeys(alarms)),
        notices=tuple(notices),
        pending=tuple(one for one in dict.fromkeys(reasons) if one in pending or _STEP_DUE.search(one)),
        rolled_back=rolled_back.get(candidate or ""),
        automatic=automatic,
        stale=stale,
    )


def _evidence_reasons(workspace: Workspace, candidate: Candidate) -> tuple[list[str], list[str]]:
    """Why the stored results fall short, and which of those reasons are not about a result that there is."""
    evidence = gather_evidence(workspace, candidate.digest)
    reasons = evidence_blockers(workspace, candidate, evidence)
    if not reasons:
        return [], []
    evaluated = {lane: invariants for lane, invariants in required_lanes(candidate).items() if lane in evidence}
    failures = {*blockers(evaluated, evidence), *nightly_failures(workspace, candidate.digest)}
    return reasons, [reason for reason in reasons if reason not in failures]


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
