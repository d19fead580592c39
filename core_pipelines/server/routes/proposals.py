"""The review queue."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import Field
from pydantic_core import to_json

from core_pipelines.server.decision_line import Reviewed, Reviewer
from core_runtime.review import proposals as review
from core_runtime.review.proposal_list import ProposalListing, listing
from core_runtime.serving.service import Service

_PROPOSALS_A_CHUNK = 20


class ProposalRequest(Reviewed):
    text: str | None = Field(default=None, description="The text that was read. If it has changed, the status is 409.")


class ReviewDecision(ProposalRequest):
    state: str | None = Field(default=None, description="The state that was read. If it has changed, 409.")
    reason: str | None = Field(default=None, description="Kept with a rejection or a withdrawal.")
    anyway: bool = Field(default=False, description="Accept it although it conflicts with the packs.")


class EditRequest(ProposalRequest):
    wording: str = Field(description="The definition, or for a fact the sentence that states it.")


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


def routes(service: Service) -> APIRouter:
    router, workspace = APIRouter(prefix="/review", tags=["review"]), service.workspace

    async def decide(
        by: Reviewer, proposal_id: str, body: ReviewDecision, action: Callable[..., ProposalListing], **given: object
    ) -> ProposalListing:
        def work() -> ProposalListing:
            if body.state is not None:
                review.refuse_if_changed(workspace, proposal_id, body.state)
            return action(workspace, proposal_id, by.name(body), seen=body.text, **given)

        return await by.decides(work)

    @router.get("", response_model=Queue)
    def proposals(rivals: Annotated[int | None, Query(ge=0)] = None) -> StreamingResponse:
        """List the proposals. Each names all its rivals, or with `rivals`, at most that many of the oldest."""
        faults: list[str] = []
        listed = listing(workspace, service.follower.current().release.packs, faults.append)
        if rivals is not None:
            listed = [replace(one, rivals=one.rivals[:rivals]) for one in listed]
        return StreamingResponse(Queue(listed, faults).chunks(), media_type="application/json")

    @router.post("/{proposal_id}/accept")
    async def accept(proposal_id: str, by: Reviewer, body: ReviewDecision | None = None) -> ProposalListing:
        """Write a proposal's row into the teaching pack. It is served once a run has promoted it."""
        body = body or ReviewDecision()
        return await decide(by, proposal_id, body, review.accept, anyway=body.anyway)

    @router.post("/{proposal_id}/reject")
    async def reject(proposal_id: str, by: Reviewer, body: ReviewDecision | None = None) -> ProposalListing:
        """Reject a proposal. The conversations that made it stop using it."""
        body = body or ReviewDecision()
        return await decide(by, proposal_id, body, review.reject, reason=body.reason or "")

    @router.post("/{proposal_id}/edit")
    async def edit(proposal_id: str, by: Reviewer, body: EditRequest) -> ProposalListing:
        """Reword a pending proposal."""
        return await by.decides(partial(review.edit, workspace, proposal_id, body.wording, by.name(body), body.text))

    @router.post("/{proposal_id}/withdraw")
    async def withdraw(proposal_id: str, by: Reviewer, body: ReviewDecision | None = None) -> ProposalListing:
        """Take an accepted proposal's row out of the teaching pack. It is served until a run has promoted that."""
        body = body or ReviewDecision()
        return await decide(by, proposal_id, body, review.withdraw, reason=body.reason or "")

    return router
