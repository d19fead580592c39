"""Gaps and labels: what reviewers decide of the questions that people asked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from core_pipelines.server.decision_line import Reviewed, Reviewer
from core_pipelines.server.scheduler import CostScheduler
from core_pipelines.server.schemas import Body
from core_runtime.assistant.conversation.mount import Mount
from core_runtime.review import gap_review, label_sample
from core_runtime.review.decisions import GapDecision, list_decisions, withdraw
from core_runtime.review.proposal_list import run_advice
from core_runtime.review.reviewed_labels import ReviewedLabel
from core_runtime.serving.asked_questions import QuestionLog
from core_runtime.serving.service import Service

_HowMany = Annotated[int, Query(ge=1, le=label_sample.MOST_DEALT)]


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
    title: str | None = Field(default=None, description="Askers see it. Left out, your rewording or the text's start.")
    source: str = Field(default="", description="Where the answer is from.")
    anyway: bool = Field(default=False, description="Write it although it conflicts with the packs.")


class SampleLabel(ChosenWording):
    answered_by: str | None = Field(description="The id of an entry or a passage, or null if none answers.")


class LabelRequest(Reviewed):
    pack_id: str | None = None
    labels: Annotated[tuple[SampleLabel, ...], Field(min_length=1, max_length=label_sample.MOST_DEALT)]


@dataclass(frozen=True)
class ChangedLabels:
    labels: list[ReviewedLabel]


@dataclass(frozen=True)
class Decisions:
    decisions: list[GapDecision]
    total: int
    advice: str


def routes(service: Service, scheduler: CostScheduler) -> APIRouter:
    router, workspace = APIRouter(tags=["gaps and labels"]), service.workspace
    log = QuestionLog(workspace)

    def live() -> Mount:
        return service.follower.current().mounts.mount()

    def wordings(body: GapRequest) -> gap_review.ChosenWordings:
        asked = log.read()
        return [gap_review.Chosen(asked.find(one.turn_id), one.prompt, body.seen) for one in body.wordings]

    async def changed(by: Reviewer, work: Callable[[], list[ReviewedLabel]]) -> ChangedLabels:
        return ChangedLabels(await by.decides(work))

    @router.get("/gaps")
    async def gaps(limit: _HowMany = 20) -> gap_review.GapList:
        """The unanswered and disliked questions, grouped by likeness, commonest first."""
        return await scheduler.run_costly(lambda: gap_review.list_gaps(workspace, log.read(), live(), limit))

    @router.post("/gaps/link")
    async def link(by: Reviewer, body: LinkRequest) -> ChangedLabels:
        """Make the wordings ones that an entry or a passage answers exactly."""
        return await changed(by, lambda: gap_review.link(workspace, wordings(body), body.answered_by, by.name(body)))

    @router.post("/gaps/answer")
    async def answer(by: Reviewer, body: AnswerRequest) -> ChangedLabels:
        """Write a new passage that answers the wordings."""
        said = (body.text, by.name(body), body.source, body.title, body.anyway)
        return await changed(by, lambda: gap_review.write_answer(workspace, wordings(body), *said))

    @router.post("/gaps/out-of-scope")
    async def out_of_scope(by: Reviewer, body: GapRequest) -> ChangedLabels:
        """Have the wordings refused, with no match and no offer."""
        return await changed(by, lambda: gap_review.mark_out_of_scope(workspace, wordings(body), by.name(body)))

    @router.post("/gaps/dismiss")
    async def dismiss(by: Reviewer, body: GapRequest) -> ChangedLabels:
        """Close the wordings with no change to the packs."""
        return await changed(by, lambda: gap_review.dismiss(workspace, wordings(body), by.name(body)))

    @router.get("/decisions")
    def decisions(
        sampled: bool = False, q: str = "", offset: Annotated[int, Query(ge=0)] = 0, limit: _HowMany = 20
    ) -> Decisions:
        """What was decided of gaps, or else of the sample. `q` is text in a prompt, a title or a reviewer's name."""
        every = (one for one in list_decisions(workspace, log.read(), live()) if one.sampled == sampled)
        found = [one for one in every if q.casefold() in f"{one.prompt} {one.title or ''} {one.reviewer}".casefold()]
        return Decisions(found[offset : offset + limit], len(found), run_advice(workspace))

    @router.get("/labels/sample")
    def sample(pack: str | None = None, limit: _HowMany = 20) -> label_sample.TrafficSample:
        """Deal the next questions of the random sample, each with the pack's closest rows."""
        return label_sample.deal(workspace, log.read(), live(), pack, limit)

    @router.get("/labels/licence")
    async def licence(pack: str | None = None) -> label_sample.LicenceProgress:
        """How far the working pack is from its licence, and what that would promise."""
        return await scheduler.run_costly(lambda: label_sample.licence_progress(workspace, live(), pack))

    @router.post("/labels")
    async def label(by: Reviewer, body: LabelRequest) -> ChangedLabels:
        """Label questions that were dealt."""
        given = [label_sample.GivenLabel(one.turn_id, one.answered_by, one.prompt) for one in body.labels]
        said = (body.pack_id, given, by.name(body))
        return await changed(by, lambda: label_sample.give_labels(workspace, log.read(), live(), *said))

    @router.post("/labels/{turn_id}/withdraw", name="withdraw")
    async def unlabel(
        turn_id: str, by: Reviewer, pack: str | None = None, body: SeenRequest | None = None
    ) -> ChangedLabels:
        """Take back a turn's label, or what was decided of it as a gap."""
        return await changed(by, lambda: withdraw(workspace, turn_id, pack, body.seen if body else None, by.name(body)))

    return router
