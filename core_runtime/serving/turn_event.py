"""`TurnEvent`: what is recorded of one served turn. It never carries `hash_surface` or the plan."""

import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal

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


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnDetails:
    """The fields of a `TurnEvent` that come from the request and the server, and not from the `ChatResponse`."""

    run_id: str
    route: Route
    release: str
    library: str
    conversation: str
    conversation_id: str | None
    turn_index: int
    mount: MountRequest
    mounted: MountRequest
    withdrawn: tuple[str, ...]
    prompt: str
    unfiled: str | None


def turn_event(details: TurnDetails, response: ChatResponse, *, include_content: bool) -> TurnEvent:
    """Build the journal event for a response. Without `include_content`, it holds only codes, numbers and ids."""
    verdicts, record = response.verdicts, response.pipeline_record
    return TurnEvent(
        turn_id=uuid.uuid4().hex,
        at=datetime.now(UTC),
        run_id=details.run_id,
        route=details.route,
        release=details.release,
        library=details.library,
        conversation=details.conversation,
        turn_index=details.turn_index,
        mount=details.mount,
        mounted=details.mounted,
        withdrawn=details.withdrawn,
        trace_hash=response.trace_hash,
        intent=response.intent,
        verdict=response.verdict,
        refusal_reason=response.refusal_reason,
        grounding_source=response.grounding_source,
        epistemic_state=response.epistemic_state,
        arm=response.arm,
        alignment=response.alignment,
        verdicts=verdicts if include_content else _redacted_verdicts(verdicts),
        pipeline_record=record if include_content else record and _redacted_record(record),
        content=_content(details, response) if include_content else None,
    )


def _content(details: TurnDetails, response: ChatResponse) -> Content:
    return Content(
        conversation_id=details.conversation_id,
        prompt=details.prompt,
        surface=response.surface,
        blocking_text=response.refusal.text if response.refusal else None,
        evidence_ids=tuple(row.id for row in response.evidence),
        unfiled=details.unfiled,
        offer_ids=tuple(offer.id for offer in response.offers),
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
