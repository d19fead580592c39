"""What the warehouse holds of the release, and of outside targets."""

import asyncio
from datetime import UTC

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from core_pipelines.report.page import render
from core_pipelines.report.report_data import gather_release
from core_pipelines.report.target_figures import TargetFigures, target_figures
from core_pipelines.server import review_schemas
from core_runtime.serving.service import Service
from core_runtime.targets.outside.settings import target_tables

_MOST_FAILING = 100


def routes(service: Service) -> APIRouter:
    router, workspace, reading = APIRouter(tags=["reports"]), service.workspace, asyncio.Lock()

    @router.get("/report", response_class=HTMLResponse)
    async def report() -> str:
        """The release's lanes, and its changes from the one before, as a page."""

        def page() -> str:
            now = service.follower.current()
            return render(gather_release(workspace, now.release, now.number))

        async with reading:
            return await run_in_threadpool(page)

    @router.get("/targets")
    async def targets() -> review_schemas.TargetStandings:
        """Each outside target's standing, and the answers that failed in its latest full run."""

        def standings() -> list[review_schemas.TargetStanding]:
            return [_standing(target_figures(workspace, name)) for name in target_tables(workspace)]

        async with reading:
            return review_schemas.TargetStandings(await run_in_threadpool(standings))

    return router


def _standing(found: TargetFigures) -> review_schemas.TargetStanding:
    failing = []
    for one, passes, repeats in found.cases[:_MOST_FAILING]:
        said = (one.outcome, one.lane, one.prompt, one.surface, list(one.offending or ()), one.detail, one.truth or "")
        failing.append(review_schemas.FailingAnswer(*said, passes, repeats))
    return review_schemas.TargetStanding(
        name=found.name,
        state=found.state,
        message=found.message,
        ran_at=found.run["recorded_at"].replace(tzinfo=UTC) if found.run else None,
        is_current=found.is_current,
        reasons=list(found.reasons),
        counts=found.counts.columns if found.counts else None,
        failing_count=len(found.cases),
        failing=failing,
    )
