"""What is being served, and to whom."""

from dataclasses import replace

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from core_pipelines.server import schemas
from core_pipelines.server.metrics import ServerMetrics
from core_runtime.packs.families import AXES, KNOWLEDGE
from core_runtime.serving.follower import ServedRelease
from core_runtime.serving.service import Service
from core_runtime.statements.conflicts import recorded


def routes(service: Service, metrics: ServerMetrics) -> APIRouter:
    router = APIRouter(tags=["release"])

    @router.get("/health")
    @router.head("/health", include_in_schema=False)
    def health() -> schemas.Health:
        """Name the release that is being served."""
        now = service.follower.held()
        fault = service.fault(now)
        return schemas.Health("degraded" if fault else "ok", now.release.candidate, now.number, fault)

    @router.api_route("/ready", methods=["GET", "HEAD"], include_in_schema=False)
    async def ready(request: Request) -> Response:
        """For a load balancer, so it needs no token and tells nothing else."""
        if request.app.state.stops_at is not None:
            return PlainTextResponse("draining", 503)
        if not service.follower.is_ready and (await run_in_threadpool(service.follower.held)).unfit:
            return PlainTextResponse("not ready", 503)
        return PlainTextResponse("ready")

    @router.get("/metrics", response_class=PlainTextResponse)
    def exported() -> Response:
        """Metrics, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @router.get("/release")
    def release(request: Request) -> schemas.ReleaseDescription:
        """Describe the release that is being served, and the packs that can be mounted."""
        now = service.follower.held()
        return _described(replace(now, fault=service.fault(now)), is_reviewer=request.state.principal.role != "ask")

    @router.get("/me")
    async def me(request: Request) -> schemas.Visitor:
        """The caller's name and role, and whether this server keeps prompts. On a replica, everyone asks."""
        principal = request.state.principal
        return schemas.Visitor(principal.name, "ask" if service.is_replica else principal.role, service.include_content)

    return router


def _described(served: ServedRelease, *, is_reviewer: bool) -> schemas.ReleaseDescription:
    packs, entry = served.release.packs, served.entry
    axes = {
        key: schemas.Axis(
            family.name,
            getattr(served.mounts.default, key),
            [schemas.AxisPack(pack.id, pack.model.description) for pack in packs.of(family)],
        )
        for key, family in AXES.items()
    }
    mounted = [packs.get(KNOWLEDGE, one) for one in served.mounts.default.knowledge_pack_ids or ()]
    return schemas.ReleaseDescription(
        release=served.release.candidate,
        number=served.number,
        action=entry.action if entry else None,
        at=entry.at if entry else None,
        signer=entry.signer if entry else None,
        fault=served.fault,
        axes=axes,
        knowledge=list(served.mounts.default.knowledge_pack_ids or ()),
        conflicts=recorded(mounted) if is_reviewer else [],
    )
