"""What is being served, and to whom."""

from fastapi import APIRouter, Request

from core_pipelines.server import schemas
from core_runtime.packs.families import AXES
from core_runtime.serving.follower import ServedRelease
from core_runtime.serving.service import Service


def routes(service: Service) -> APIRouter:
    router = APIRouter(tags=["release"])

    @router.get("/health")
    def health() -> schemas.Health:
        """Name the release that is being served."""
        now = service.follower.current()
        return schemas.Health("degraded" if now.fault else "ok", now.release.candidate, now.number, now.fault)

    @router.get("/release")
    def release() -> schemas.ReleaseDescription:
        """Describe the release that is being served, and the packs that can be mounted."""
        return _described(service.follower.current())

    @router.get("/me")
    async def me(request: Request) -> schemas.Visitor:
        """The caller's name and role, and whether this server keeps prompts."""
        return schemas.Visitor(request.state.principal.name, request.state.principal.role, service.include_content)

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
