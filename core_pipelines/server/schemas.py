"""The bodies of requests and responses, from which the OpenAPI page is made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StrictBool, field_validator
from pydantic_core import to_json

from core_runtime import Claim, Offer
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.errors import nearest
from core_runtime.evaluation.outside.target_gate import AnswerCounts
from core_runtime.lifecycle.label_sample import MOST_DEALT
from core_runtime.lifecycle.proposal_list import ProposalListing
from core_runtime.lifecycle.reviewed_labels import ReviewedLabel
from core_runtime.packs.families import AXES
from core_runtime.serving.tokens import TokenRole
from core_runtime.workspace.validation import Model

_PROPOSALS_A_CHUNK = 20


class Body(Model):
    """FastAPI needs a model that is built before the first request."""

    model_config = ConfigDict(defer_build=False)


class TurnRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"prompt": "What is light?"}]})

    prompt: str
    conversation_id: Annotated[str, Field(min_length=1, max_length=200)] | None = Field(
        default=None,
        description="Whoever knows it, and has the same token, can continue it. Left out, a new one is made.",
    )
    mount: MountRequest | None = None


class CompareRequest(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"prompt": "What is light?", "axis": "register_pack_id"}]}
    )

    prompt: str
    axis: str = Field(json_schema_extra={"enum": [*AXES]})
    mount: MountRequest | None = None

    @field_validator("axis")
    @classmethod
    def _is_axis(cls, axis: str) -> str:
        if axis not in AXES:
            raise ValueError(f"'{axis[:60]}' is no axis. {nearest(axis[:60], AXES)}")
        return axis


class CheckRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "Knowledge requires evidence."}]})

    text: str
    sources: tuple[str, ...] | None = Field(default=None, description="Texts to check against, in place of the packs.")
    mount: MountRequest | None = None


@dataclass(frozen=True)
class CheckedText:
    """A span counts Unicode code points."""

    claims: tuple[Claim, ...]
    release: str


class FeedbackRequest(Body):
    turn_id: str
    helpful: StrictBool


class Reviewed(Body):
    reviewer: str | None = Field(
        default=None, description="A named token's name replaces it. Left out, the account that runs the server."
    )


class ReviewDecision(Reviewed):
    reason: str | None = Field(default=None, description="Kept with a rejection or a withdrawal.")


class AcceptRequest(ReviewDecision):
    text: str | None = Field(default=None, description="The text that was read. If it has changed, the status is 409.")


class EditRequest(Reviewed):
    wording: str = Field(description="The definition, or for a fact the sentence that states it.")


class ChosenWording(Body):
    turn_id: str
    prompt: str | None = Field(default=None, description="A rewording, to be written in place of what was asked.")


class GapRequest(Reviewed):
    wordings: Annotated[tuple[ChosenWording, ...], Field(min_length=1, max_length=100)]


class LinkRequest(GapRequest):
    answered_by: str = Field(description="The id of an entry or a passage, as `/search` gives it.")


class AnswerRequest(GapRequest):
    text: str
    title: str | None = Field(default=None, description="Askers see it. Left out, the first wording.")
    source: str = Field(default="", description="Where the answer is from.")


class SampleLabel(ChosenWording):
    answered_by: str | None = Field(description="The id of an entry or a passage, or null if none answers.")


class LabelRequest(Reviewed):
    pack_id: str | None = None
    labels: Annotated[tuple[SampleLabel, ...], Field(min_length=1, max_length=MOST_DEALT)]


@dataclass(frozen=True)
class ChangedLabels:
    labels: list[ReviewedLabel]


@dataclass(frozen=True, kw_only=True)
class TurnAnswer(ChatResponse):
    """One turn's answer or refusal. A `turn_index` of 0 says that the conversation started empty.

    `turn_id` is for feedback, and `sources` are the entries and passages that are cited.
    """

    conversation_id: str
    release: str
    turn_index: int
    turn_id: str
    sources: tuple[Offer, ...]


@dataclass(frozen=True, kw_only=True)
class PackAnswer(ChatResponse):
    """The answer under one pack of the axis."""

    pack_id: str


@dataclass(frozen=True)
class Comparison:
    release: str
    axis: str
    answers: list[PackAnswer]


@dataclass(frozen=True)
class Health:
    """`release` is being served. While `fault` says what failed to verify, the status is `degraded`."""

    status: Literal["ok", "degraded"]
    release: str
    number: int
    fault: str | None


@dataclass(frozen=True)
class AxisPack:
    id: str
    description: str


@dataclass(frozen=True)
class Axis:
    family: str
    default: str
    packs: list[AxisPack]


@dataclass(frozen=True)
class ReleaseDescription:
    """`action`, `at` and `signer` are the ledger's, and null if it is damaged."""

    release: str
    number: int
    action: str | None
    at: datetime | None
    signer: str | None
    fault: str | None
    axes: dict[str, Axis]
    knowledge: list[str]


@dataclass(frozen=True)
class Queue:
    """`faults` names each proposal's file that cannot be read, with the fix. It is left out if there is none."""

    proposals: list[ProposalListing]
    faults: Annotated[list[str], Field(exclude_if=lambda faults: not faults)] = field(default_factory=list)

    def chunks(self) -> Iterator[bytes]:
        """Its JSON, a few proposals at a time: a thousand rivals that each name the others are 15 MB."""
        yield b'{"proposals":['
        for at in range(0, len(self.proposals), _PROPOSALS_A_CHUNK):
            yield b"," * bool(at) + to_json(self.proposals[at : at + _PROPOSALS_A_CHUNK])[1:-1]
        yield b'],"faults":%b}' % to_json(self.faults) if self.faults else b"]}"


@dataclass(frozen=True)
class Failure:
    """The cause and the fix."""

    error: str


@dataclass(frozen=True)
class SearchResults:
    query: str
    release: str
    results: list[Offer]


@dataclass(frozen=True)
class BrowsedPack:
    id: str
    description: str
    rows: int


@dataclass(frozen=True)
class BrowsedRows:
    """`rows` are those from `offset` on, of `total`."""

    release: str
    packs: list[BrowsedPack]
    total: int
    offset: int
    rows: list[Offer]


@dataclass(frozen=True)
class Examples:
    release: str
    examples: list[str]


@dataclass(frozen=True)
class Visitor:
    """`name` is that of the caller's token. `keeps_prompts` says whether the journal keeps the text of turns."""

    name: str | None
    role: TokenRole
    keeps_prompts: bool


@dataclass(frozen=True)
class FailingAnswer:
    """`offending` quotes the sentences of `surface` that are at fault."""

    outcome: str
    lane: str
    prompt: str
    surface: str
    offending: list[str]
    detail: str
    expected: str
    passes: int
    repeats: int


@dataclass(frozen=True)
class TargetStanding:
    """All but the first three are of the latest full run. `failing` are the worst of `failing_count` answers."""

    name: str
    state: str
    message: str
    ran_at: datetime | None
    is_current: bool
    reasons: list[str]
    counts: AnswerCounts | None
    failing_count: int
    failing: list[FailingAnswer]


@dataclass(frozen=True)
class TargetStandings:
    targets: list[TargetStanding]
