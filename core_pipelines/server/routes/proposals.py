"""The review queue."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from core_pipelines.server.decision_line import Reviewer
from core_pipelines.server.review_schemas import EditRequest, Queue, ReviewDecision
from core_runtime.review import proposals as review
from core_runtime.review.proposal_list import ProposalListing, listing
from core_runtime.serving.service import Service


def routes(service: Service) -> APIRouter:
    router, workspace = APIRouter(prefix="/review", tags=["review"]), service.workspace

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
        seen = body.text if body else None
        return await by.decides(partial(review.accept, workspace, proposal_id, by.name(body), seen))

    @router.post("/{proposal_id}/reject")
    async def reject(proposal_id: str, by: Reviewer, body: ReviewDecision | None = None) -> ProposalListing:
        """Reject a proposal. The conversations that made it stop using it."""
        return await by.decides(partial(review.reject, workspace, proposal_id, by.name(body), *_why(body)))

    @router.post("/{proposal_id}/edit")
    async def edit(proposal_id: str, by: Reviewer, body: EditRequest) -> ProposalListing:
        """Reword a pending proposal."""
        return await by.decides(partial(review.edit, workspace, proposal_id, body.wording, by.name(body), body.text))

    @router.post("/{proposal_id}/withdraw")
    async def withdraw(proposal_id: str, by: Reviewer, body: ReviewDecision | None = None) -> ProposalListing:
        """Take an accepted proposal's row out of the teaching pack. It is served until a run has promoted that."""
        return await by.decides(partial(review.withdraw, workspace, proposal_id, by.name(body), *_why(body)))

    return router


def _why(body: ReviewDecision | None) -> tuple[str, str | None]:
    """The reason, and the text that was read."""
    return (body.reason or "", body.text) if body else ("", None)
