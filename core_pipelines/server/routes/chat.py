"""Turns, comparisons and feedback."""

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from core_pipelines.server import schemas
from core_pipelines.server.scheduler import CostScheduler, client_of
from core_runtime.serving.service import Service, TurnAnswer

_ANSWERS_COMPARED = 4


def routes(service: Service, scheduler: CostScheduler) -> APIRouter:
    router = APIRouter(tags=["chat"])

    @router.post("/chat/turn", response_model=TurnAnswer)
    async def turn(body: schemas.TurnRequest, request: Request) -> JSONResponse:
        """Take one turn of a conversation."""

        def take() -> JSONResponse:
            asker = request.state.principal.name
            return JSONResponse(service.turn(body.prompt, body.conversation_id, body.mount, asker).as_dict())

        return await scheduler.run(take, client_of(request), len(body.prompt))

    @router.post("/chat/compare", response_model=schemas.Comparison)
    async def compare(body: schemas.CompareRequest, request: Request) -> JSONResponse:
        """Ask one prompt under each pack of an axis, each time in a new conversation."""

        def ask_each() -> JSONResponse:
            release, found = service.compare(body.prompt, body.axis, body.mount)
            answers = [{"pack_id": pack_id} | response.as_dict() for pack_id, response in found.items()]
            return JSONResponse({"release": release, "axis": body.axis, "answers": answers})

        return await scheduler.run(ask_each, client_of(request), _ANSWERS_COMPARED * len(body.prompt))

    @router.post("/feedback")
    def feedback(body: schemas.FeedbackRequest, request: Request) -> schemas.FeedbackRequest:
        """Say whether an answer that you were given helped."""
        service.feedback(body.turn_id, body.helpful, request.state.principal.name)
        return body

    return router
