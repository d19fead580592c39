"""`TurnEvent`: what is recorded of one served turn. It never carries `hash_surface` or the plan."""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, StrictInt

from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.assistant.conversation.response import (
    BoundaryVerdict,
    ChatResponse,
    IdentityVerdict,
    PipelineRecord,
    Stage,
    TurnVerdicts,
)
from core_runtime.errors import IntegrityError
from core_runtime.release_format.release import Digest
from core_runtime.workspace.validation import Model

RECORDED, MISSING_EVIDENCE = "recorded", "missing_evidence"
RESPONSE_CODES = {"trace_hash", "intent", "verdict", "refusal_reason", "grounding_source", "epistemic_state"}
RESPONSE_CODES |= {"arm", "alignment"}
Route = Literal["turn", "compare", "history", "background"]
"""`history` is an earlier prompt that a client sent again, and that was taken only to restore its conversation.
`background` is a prompt that a chat front end wrote for itself."""


class Content(Model):
    """The text of a turn. `blocking_text` is what a refusal stopped at; `unfiled` is why the queue took no proposal."""

    conversation_id: str | None
    prompt: str
    surface: str
    blocking_text: str | None
    evidence_ids: tuple[str, ...]
    unfiled: str | None
    offer_ids: tuple[str, ...] = ()

    @classmethod
    def of(cls, response: ChatResponse, prompt: str, conversation_id: str | None, unfiled: str | None) -> Self:
        return cls(
            conversation_id=conversation_id,
            prompt=prompt,
            surface=response.surface,
            blocking_text=response.refusal.text if response.refusal else None,
            evidence_ids=tuple(row.id for row in response.evidence),
            unfiled=unfiled,
            offer_ids=tuple(offer.id for offer in response.offers),
        )


class TurnEvent(Model):
    """`conversation` is random, and new whenever a memory starts empty. With no `content`, the event is redacted.

    `mount` is what the client chose, and `mounted` has the defaults filled in. `withdrawn` lists the proposals that the
    conversation gave up just before this turn. Codes are plain text, so that an event outlives a change to an enum.
    """

    format_version: Literal[1] = 1
    turn_id: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    at: AwareDatetime
    run_id: str
    route: Route
    release: Digest
    library: Digest
    conversation: str
    turn_index: Annotated[StrictInt, Field(ge=0, lt=2**53)]
    mount: MountRequest
    mounted: MountRequest
    withdrawn: tuple[str, ...]
    trace_hash: Digest
    intent: str
    verdict: str | None
    refusal_reason: str | None
    grounding_source: str
    epistemic_state: str
    arm: str
    alignment: float
    verdicts: TurnVerdicts
    pipeline_record: PipelineRecord | None = None
    content: Content | None = None

    @classmethod
    def of(cls, response: ChatResponse, content: Content | None, **served: Any) -> Self:
        """`served` are the fields that come from the request and the server. With no `content`, it holds no text."""
        verdicts, record = response.verdicts, response.pipeline_record
        return cls(
            turn_id=uuid.uuid4().hex,
            at=datetime.now(UTC),
            verdicts=verdicts if content else _redacted_verdicts(verdicts),
            pipeline_record=record if content else record and _redacted_record(record),
            content=content,
            **{name: getattr(response, name) for name in RESPONSE_CODES},
            **served,
        )

    @property
    def pipeline_status(self) -> str:
        record = self.pipeline_record
        return RECORDED if record and record.status == RECORDED and record.stages else MISSING_EVIDENCE

    def require_evidence(self) -> None:
        if self.pipeline_status != RECORDED:
            raise IntegrityError(
                f"Turn {self.trace_hash[:12]} has a trace hash but no recorded pipeline record, so it is neither "
                "journalled nor served. This is a fault in CORE: reinstall it, or report the prompt."
            )


# Redaction copies an explicit list of fields, so that a field which is added later cannot leak by default.
def _redacted_verdicts(verdicts: TurnVerdicts) -> TurnVerdicts:
    identity = verdicts.identity
    return TurnVerdicts(
        tuple(BoundaryVerdict(one.boundary_id, one.upheld) for one in verdicts.safety),
        verdicts.ethics,
        IdentityVerdict(identity.pack_id, identity.band, "", identity.authoritative, ()),
    )


def _redacted_record(record: PipelineRecord) -> PipelineRecord:
    return PipelineRecord(_names(record.stages), _names(record.declined), record.status)


def _names(stages: Iterable[Stage]) -> tuple[Stage, ...]:
    return tuple(Stage(stage.name, "") for stage in stages)
