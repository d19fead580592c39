"""The bodies of requests and responses, from which the OpenAPI page is made."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, field_validator
from pydantic_core import to_json

from core_runtime import Claim, Offer
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.errors import nearest
from core_runtime.lifecycle.review import ProposalListing
from core_runtime.packs.families import AXES
from core_runtime.workspace.validation import Model

_PROPOSALS_A_CHUNK = 20


class Body(Model):
    """FastAPI needs a model that is built before the first request."""

    model_config = ConfigDict(defer_build=False)


class TurnRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"prompt": "What is light?"}]})

    prompt: str
    conversation_id: Annotated[str, Field(min_length=1, max_length=200)] | None = Field(
        default=None, description="Whoever knows it can continue the conversation. Left out, a new one is made."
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


class ReviewDecision(Body):
    reviewer: str | None = Field(default=None, description="Left out, the account that runs the server.")
    reason: str | None = Field(default=None, description="Kept with a rejection.")


@dataclass(frozen=True, kw_only=True)
class TurnAnswer(ChatResponse):
    """One turn's answer or refusal. A `turn_index` of 0 says that the conversation started empty."""

    conversation_id: str
    release: str
    turn_index: int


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
