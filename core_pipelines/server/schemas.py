"""The bodies of the requests and responses that are open to askers."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal

from pydantic import ConfigDict, Field, StrictBool, field_validator

from core_runtime import Offer
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.assistant.conversation.response import ChatResponse
from core_runtime.errors import nearest
from core_runtime.packs.conflict import Conflict
from core_runtime.packs.families import AXES
from core_runtime.serving.tokens import TokenRole
from core_runtime.workspace.validation import Model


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
    question: str | None = Field(default=None, description="What the text answers.")
    mount: MountRequest | None = None


class FeedbackRequest(Body):
    turn_id: str
    helpful: StrictBool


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
    """`action`, `at` and `signer` are the ledger's, and null if it is damaged. Only reviewers get `conflicts`."""

    release: str
    number: int
    action: str | None
    at: datetime | None
    signer: str | None
    fault: str | None
    axes: dict[str, Axis]
    knowledge: list[str]
    conflicts: list[Conflict]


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
class ListedDocument:
    """`id` is that of its first row."""

    id: str
    pack_id: str
    title: str
    rows: int


@dataclass(frozen=True)
class Documents:
    release: str
    documents: list[ListedDocument]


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
