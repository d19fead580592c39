"""What a turn returns."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import lru_cache
from typing import Any

from core_runtime.assistant.expression.precedence import Arm
from core_runtime.assistant.knowledge.rows import Evidence, GroundingSource
from core_runtime.assistant.reading.question import Intent
from core_runtime.assistant.reading.refusal import Refusal, RefusalReason
from core_runtime.assistant.reasoning.verdict import Verdict


class EpistemicState(StrEnum):
    """How an answer stands."""

    RATIFIED = "ratified"
    UNRATIFIED = "unratified"
    TOLD = "told"
    SPECULATIVE = "speculative"
    DERIVED = "derived"
    NOT_AUTHORITATIVE = "not_authoritative"
    ESTIMATED = "estimated"
    UNDETERMINED = "undetermined"
    REFUSED = "refused"
    NEEDED = "epistemic_state_needed"


@dataclass(frozen=True, slots=True)
class BoundaryVerdict:
    boundary_id: str
    upheld: bool
    detail: str = ""


@dataclass(frozen=True, slots=True)
class EthicsVerdict:
    pack_id: str
    fired: tuple[str, ...]
    action: str | None


@dataclass(frozen=True, slots=True)
class IdentityVerdict:
    """`lowered_by` names each row that fell short, and in which direction."""

    pack_id: str
    band: str
    hedge: str
    authoritative: bool
    lowered_by: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TurnVerdicts:
    safety: tuple[BoundaryVerdict, ...]
    ethics: EthicsVerdict
    identity: IdentityVerdict


@dataclass(frozen=True, slots=True)
class Stage:
    name: str
    detail: str


@lru_cache(maxsize=1024)
def stage(name: str, detail: str) -> Stage:
    """A cached `Stage`. Each turn records about sixteen and few are distinct, so equal ones share one object."""
    return Stage(str(name), str(detail))


@dataclass(frozen=True, slots=True)
class PipelineRecord:
    """The stages that a turn went through, and why each arm before the winner declined."""

    stages: tuple[Stage, ...]
    declined: tuple[Stage, ...]
    status: str = "recorded"


@dataclass(frozen=True, slots=True)
class Offer:
    """An entry or passage that is close to a prompt. It is a search result, and never the answer.

    `highlight` is the start and end, in code points of `text`, of the sentences that best meet the prompt.
    `leads_to` names the passages under which it goes on.
    """

    id: str
    pack_id: str
    title: str
    text: str
    source: str
    url: str | None = None
    highlight: tuple[int, int] | None = None
    leads_to: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ChatResponse:
    """One turn's answer or refusal. `surface` is what a person reads."""

    surface: str
    pre_decoration_surface: str
    register_canonical_surface: str
    hash_surface: str
    articulation_surface: str
    walk_surface: str
    trace_hash: str
    intent: Intent
    verdict: Verdict | None
    refusal_reason: RefusalReason | None
    refusal: Refusal | None
    grounding_source: GroundingSource
    epistemic_state: EpistemicState
    evidence: tuple[Evidence, ...]
    assumptions: tuple[str, ...]
    arm: Arm
    alignment: float
    versor_condition: float
    verdicts: TurnVerdicts
    pipeline_record: PipelineRecord
    offers: tuple[Offer, ...] = ()
    notices: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        """The fields as plain values that `json` can write."""
        return asdict(self)
