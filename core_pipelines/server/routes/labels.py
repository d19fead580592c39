"""Gaps and labels: what reviewers decide of the questions that people asked."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query, Request

from core_pipelines.server import review_schemas
from core_pipelines.server.decision_line import DecisionLine, WaitSeconds, reviewer_of
from core_pipelines.server.scheduler import CostScheduler
from core_runtime.assistant.conversation.mount import Mount, MountRequest
from core_runtime.review import gap_review, label_sample
from core_runtime.review.reviewed_labels import ReviewedLabel, withdraw_label
from core_runtime.serving.asked_questions import QuestionLog
from core_runtime.serving.service import Service

_HowMany = Annotated[int, Query(ge=1, le=label_sample.MOST_DEALT)]


def routes(service: Service, scheduler: CostScheduler, decisions: DecisionLine) -> APIRouter:
    router, workspace = APIRouter(tags=["gaps and labels"]), service.workspace
    log = QuestionLog(workspace)

    def live() -> Mount:
        return service.follower.current().mounts.mount(MountRequest())

    def wordings(body: review_schemas.GapRequest) -> gap_review.ChosenWordings:
        asked = log.read()
        return [(asked.find(one.turn_id), one.prompt) for one in body.wordings]

    async def changed(
        request: Request, wait: float | None, work: Callable[[], list[ReviewedLabel]]
    ) -> review_schemas.ChangedLabels:
        return review_schemas.ChangedLabels(await decisions.decide(request, wait, work))

    @router.get("/gaps")
    async def gaps(limit: _HowMany = 20) -> gap_review.GapList:
        """The unanswered and disliked questions, grouped by likeness, commonest first."""
        return await scheduler.run_costly(lambda: gap_review.list_gaps(workspace, log.read(), live(), limit))

    @router.post("/gaps/link")
    async def link(
        request: Request, body: review_schemas.LinkRequest, wait: WaitSeconds = None
    ) -> review_schemas.ChangedLabels:
        """Make the wordings ones that an entry or a passage answers exactly."""
        by = reviewer_of(request, body)
        return await changed(
            request, wait, lambda: gap_review.link(workspace, wordings(body), body.answered_by, by, wait=False)
        )

    @router.post("/gaps/answer")
    async def answer(
        request: Request, body: review_schemas.AnswerRequest, wait: WaitSeconds = None
    ) -> review_schemas.ChangedLabels:
        """Write a new passage that answers the wordings."""
        said = (body.text, reviewer_of(request, body), body.source, body.title)
        return await changed(
            request, wait, lambda: gap_review.write_answer(workspace, wordings(body), *said, wait=False)
        )

    @router.post("/gaps/out-of-scope")
    async def out_of_scope(
        request: Request, body: review_schemas.GapRequest, wait: WaitSeconds = None
    ) -> review_schemas.ChangedLabels:
        """Have the wordings refused, with no match and no offer."""
        by = reviewer_of(request, body)
        return await changed(
            request, wait, lambda: gap_review.mark_out_of_scope(workspace, wordings(body), by, wait=False)
        )

    @router.get("/labels/sample")
    def sample(pack: str | None = None, limit: _HowMany = 20) -> label_sample.TrafficSample:
        """Deal the next questions of the random sample, each with the pack's closest rows."""
        return label_sample.deal(workspace, log.read(), live(), pack, limit)

    @router.get("/labels/licence")
    async def licence(pack: str | None = None) -> label_sample.LicenceProgress:
        """How far the working pack is from its licence, and what that would promise."""
        return await scheduler.run_costly(lambda: label_sample.licence_progress(workspace, live(), pack))

    @router.post("/labels")
    async def label(
        request: Request, body: review_schemas.LabelRequest, wait: WaitSeconds = None
    ) -> review_schemas.ChangedLabels:
        """Label questions that were dealt."""
        given = [label_sample.GivenLabel(one.turn_id, one.answered_by, one.prompt) for one in body.labels]
        said = (body.pack_id, given, reviewer_of(request, body))
        return await changed(
            request, wait, lambda: label_sample.give_labels(workspace, log.read(), live(), *said, wait=False)
        )

    @router.post("/labels/{turn_id}/withdraw")
    async def withdraw(
        turn_id: str, request: Request, pack: str | None = None, wait: WaitSeconds = None
    ) -> review_schemas.ChangedLabels:
        """Take back a turn's label, or what was decided of it as a gap."""
        return await changed(request, wait, lambda: withdraw_label(workspace, turn_id, pack, wait=False))

    return router
