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
from core_pipelines.server.metrics import RequestMeter, ServerMetrics
from core_pipelines.server.rate_limit import RateLimit
from core_pipelines.server.routes import chat, knowledge, labels, openai, proposals, release, reports, verdicts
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
    access, scheduler, metrics = access or Access(), CostScheduler(), ServerMetrics(service)
    app.state.stops_at = None
    app.state.decisions = DecisionLine(service.workspace)
    # The guard checks the token. This only gives the OpenAPI page its Authorize button.
    described = [Depends(HTTPBearer(auto_error=False))] if access.needs_token() else []
    routers = [module.routes(service, scheduler) for module in (chat, knowledge, openai)]
    routers.append(release.routes(service, metrics))
    if not service.is_replica:
        routers += [reports.routes(service), proposals.routes(service), labels.routes(service, scheduler)]
        routers.append(verdicts.routes(service.workspace))
    for router in routers:
        app.include_router(router, dependencies=described)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    explain_failures(app)
    app.add_middleware(Guard, access=access, rate_limit=RateLimit(requests_per_minute), scheduler=scheduler)
    app.add_middleware(RequestMeter, metrics=metrics)
    return app
