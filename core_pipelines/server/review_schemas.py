"""The bodies of reviewers' requests and responses."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import Field
from pydantic_core import to_json

from core_pipelines.server.schemas import Body
from core_runtime.evaluation.outside.last_word import Ruling
from core_runtime.review.decisions import GapDecision
from core_runtime.review.label_sample import MOST_DEALT
from core_runtime.review.proposal_list import ProposalListing
from core_runtime.review.reviewed_labels import ReviewedLabel

_PROPOSALS_A_CHUNK = 20


class Reviewed(Body):
    reviewer: str | None = Field(
        default=None, description="A named token's name replaces it. Left out, the account that runs the server."
    )


class ProposalRequest(Reviewed):
    text: str | None = Field(default=None, description="The text that was read. If it has changed, the status is 409.")


class ReviewDecision(ProposalRequest):
    reason: str | None = Field(default=None, description="Kept with a rejection or a withdrawal.")


class VerdictRequest(Reviewed):
    id: str = Field(description="The answer's id, which covers its evidence too.")
    verdict: Ruling | None = Field(description="Null withdraws the verdict.")
    seen: Ruling | None = Field(default=None, description="The verdict that it had. If not so, the status is 409.")
    reason: str = Field(default="", description="Needed to set a case aside as unfair.")


class EditRequest(ProposalRequest):
    wording: str = Field(description="The definition, or for a fact the sentence that states it.")


class ChosenWording(Body):
    turn_id: str
    prompt: str | None = Field(default=None, description="A rewording, to be written in place of what was asked.")


class SeenRequest(Reviewed):
    seen: tuple[str, ...] | None = Field(
        default=None, description="The `state` of each decision that is to be undone. To undo another gives 409."
    )


class GapRequest(SeenRequest):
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


@dataclass(frozen=True)
class Decisions:
    decisions: list[GapDecision]
    total: int
    advice: str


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
    """`result` and `why` are about the working packs, and `state` and `message` about its approval.

    The rest are of the latest full run. `failing` are the worst of `failing_count` answers.
    """

    name: str
    result: str
    why: str
    state: str
    message: str
    ran_at: datetime | None
    is_current: bool
    reasons: list[str]
    counts: dict[str, int | float] | None
    failing_count: int
    failing: list[FailingAnswer]


@dataclass(frozen=True)
class TargetStandings:
    targets: list[TargetStanding]
