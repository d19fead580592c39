"""An outside target's answers, and reviewers' verdicts on them."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from core_pipelines.server.decision_line import Reviewed, Reviewer
from core_runtime.evaluation.outside.last_word import Ruling
from core_runtime.review import answers
from core_runtime.workspace.paths import Workspace


class VerdictRequest(Reviewed):
    id: str = Field(description="The answer's id, which covers its evidence too.")
    verdict: Ruling | None = Field(description="Null withdraws the verdict.")
    seen: Ruling | None = Field(default=None, description="The verdict that it had. If not so, the status is 409.")
    reason: str = Field(default="", description="Needed to set a case aside as unfair.")


def routes(workspace: Workspace) -> APIRouter:
    router = APIRouter(tags=["verdicts"])

    @router.get("/targets/{name}/answers")
    def to_read(name: str, limit: Annotated[int, Query(ge=1, le=200)] = 20) -> answers.ReadingList:
        """The answers that the judge did not pass, and the next of the random sample."""
        return answers.reading_list(workspace, name, limit)

    @router.post("/targets/{name}/verdicts")
    async def verdict(name: str, by: Reviewer, body: VerdictRequest) -> answers.ReadingList:
        """Give a verdict or withdraw one, and get the next answer of each list."""

        def decide() -> answers.ReadingList:
            found = answers.find_answer(workspace, body.id, name)
            answers.require_unchanged(found, body.seen)
            answers.give_verdict(workspace, found, body.verdict, body.reason, by.name(body))
            return answers.reading_list(workspace, name, 1)

        return await by.decides(decide)

    return router
