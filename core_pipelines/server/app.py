"""The FastAPI app and its routes, which delegate to `core_runtime`."""

import threading
from dataclasses import asdict, replace
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Query
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, StreamingResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from core_pipelines.report.page import render
from core_pipelines.report.report_data import gather_release
from core_pipelines.server import schemas
from core_pipelines.server.error_responses import explain_failures
from core_pipelines.server.guard import DOCS_FILES, Access, Guard
from core_pipelines.workbench import STATIC
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.assistant.conversation.offers import search_results
from core_runtime.assistant.conversation.pack_truth import check_claims
from core_runtime.lifecycle import review
from core_runtime.packs.families import AXES
from core_runtime.serving.follower import ServedRelease
from core_runtime.serving.service import Service


def create_app(service: Service, access: Access | None = None) -> FastAPI:
    access = access or Access()
    app: FastAPI = FastAPIOffline(
        title="CORE",
        summary="Answers from the live release with evidence, or refuses. A refusal is an answer, with status 200.",
        version=version("core-platform"),
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": schemas.Failure, "description": "Bad input, with its fix"}},
    )
    # The guard checks the token. This only gives the OpenAPI page its Authorize button.
    described = [Depends(HTTPBearer(auto_error=False))] if access.token else []
    for router in (_chat(service), _release(service), _review(service)):
        app.include_router(router, dependencies=described)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    explain_failures(app)
    app.add_middleware(Guard, access=access)
    return app


def _chat(service: Service) -> APIRouter:
    router = APIRouter(prefix="/chat", tags=["chat"])

    @router.post("/turn", response_model=schemas.TurnAnswer)
    def turn(body: schemas.TurnRequest) -> JSONResponse:
        """Take one turn of a conversation."""
        fields = asdict(service.turn(body.prompt, body.conversation_id, body.mount))
        return JSONResponse(fields.pop("response") | fields)

    @router.post("/compare", response_model=schemas.Comparison)
    def compare(body: schemas.CompareRequest) -> JSONResponse:
        """Ask one prompt under each pack of an axis, each time in a new conversation."""
        release, found = service.compare(body.prompt, body.axis, body.mount)
        answers = [{"pack_id": pack_id} | response.as_dict() for pack_id, response in found.items()]
        return JSONResponse({"release": release, "axis": body.axis, "answers": answers})

    return router


def _release(service: Service) -> APIRouter:
    router = APIRouter(tags=["release"])
    reporting = threading.Lock()

    @router.get("/health")
    def health() -> schemas.Health:
        """Name the release that is being served."""
        now = service.follower.current()
        return schemas.Health("degraded" if now.fault else "ok", now.release.candidate, now.number, now.fault)

    @router.get("/release")
    def release() -> schemas.ReleaseDescription:
        """Describe the release that is being served, and the packs that can be mounted."""
        return _described(service.follower.current())

    @router.get("/search")
    def search(q: str, limit: int = 10) -> schemas.SearchResults:
        """Rank the live entries and passages for a query."""
        now = service.follower.current()
        return schemas.SearchResults(
            q, now.release.candidate, search_results(now.mounts.mount(MountRequest()), q, limit)
        )

    @router.post("/check")
    def check(body: schemas.CheckRequest) -> schemas.CheckedText:
        """Judge each claim of a text against the live packs, or against the given sources."""
        now = service.follower.current()
        found = check_claims(now.mounts.mount(body.mount or MountRequest()), body.text, body.sources)
        return schemas.CheckedText(found.claims, now.release.candidate)

    @router.get("/report", response_class=HTMLResponse)
    def report() -> str:
        """The release's lanes, and its changes from the one before, as a page."""
        now = service.follower.current()
        with reporting:
            return render(gather_release(service.workspace, now.release, now.number))

    return router


def _described(served: ServedRelease) -> schemas.ReleaseDescription:
    packs, entry = served.release.packs, served.entry
    axes = {
        key: schemas.Axis(
            family.name,
            getattr(served.mounts.default, key),
            [schemas.AxisPack(pack.id, pack.model.description) for pack in packs.of(family)],
        )
        for key, family in AXES.items()
    }
    return schemas.ReleaseDescription(
        release=served.release.candidate,
        number=served.number,
        action=entry.action if entry else None,
        at=entry.at if entry else None,
        signer=entry.signer if entry else None,
        fault=served.fault,
        axes=axes,
        knowledge=list(served.mounts.default.knowledge_pack_ids or ()),
    )


def _review(service: Service) -> APIRouter:
    router, workspace = APIRouter(prefix="/review", tags=["review"]), service.workspace

    @router.get("", response_model=schemas.Queue)
    def proposals(rivals: Annotated[int | None, Query(ge=0)] = None) -> StreamingResponse:
        """List the proposals. Each names all its rivals, or with `rivals`, at most that many of the oldest."""
        faults: list[str] = []
        listed = review.listing(workspace, service.follower.current().release.packs, faults.append)
        if rivals is not None:
            listed = [replace(one, rivals=one.rivals[:rivals]) for one in listed]
        return StreamingResponse(schemas.Queue(listed, faults).chunks(), media_type="application/json")

    @router.post("/{proposal_id}/accept")
    def accept(proposal_id: str, body: schemas.ReviewDecision | None = None) -> review.ProposalListing:
        """Write a proposal's row into the teaching pack. It is served once a run has promoted it."""
        return review.accept(workspace, proposal_id, (body or schemas.ReviewDecision()).reviewer)

    @router.post("/{proposal_id}/reject")
    def reject(proposal_id: str, body: schemas.ReviewDecision | None = None) -> review.ProposalListing:
        """Reject a proposal. The conversations that made it stop using it."""
        decision = body or schemas.ReviewDecision()
        return review.reject(workspace, proposal_id, decision.reviewer, decision.reason or "")

    return router
