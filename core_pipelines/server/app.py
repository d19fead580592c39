"""Puts the routes, the pages and the guard together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from core_pipelines.server import schemas
from core_pipelines.server.access import Access
from core_pipelines.server.decision_line import DecisionLine
from core_pipelines.server.error_responses import explain_failures
from core_pipelines.server.guard import DOCS_FILES, Guard
from core_pipelines.server.rate_limit import RateLimit
from core_pipelines.server.routes import chat, knowledge, labels, proposals, release, reports
from core_pipelines.server.scheduler import CostScheduler
from core_pipelines.workbench import STATIC
from core_runtime.serving.service import Service


def create_app(service: Service, access: Access | None = None, requests_per_minute: int | None = None) -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="CORE",
        summary="Answers from the live release with evidence, or refuses. A refusal is an answer, with status 200.",
        version=version("core-platform"),
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": schemas.Failure, "description": "Bad input, with its fix"}},
    )
    access, scheduler = access or Access(), CostScheduler()
    decisions = app.state.decisions = DecisionLine()
    # The guard checks the token. This only gives the OpenAPI page its Authorize button.
    described = [Depends(HTTPBearer(auto_error=False))] if access.needs_token() else []
    for router in (
        chat.routes(service, scheduler),
        knowledge.routes(service, scheduler),
        release.routes(service),
        reports.routes(service),
        proposals.routes(service, decisions),
        labels.routes(service, scheduler, decisions),
    ):
        app.include_router(router, dependencies=described)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    explain_failures(app)
    app.add_middleware(Guard, access=access, rate_limit=RateLimit(requests_per_minute), scheduler=scheduler)
    return app
