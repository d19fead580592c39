"""What the warehouse holds of the release, and of outside targets."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from starlette.concurrency import run_in_threadpool

from core_pipelines.report.page import render
from core_pipelines.report.report_data import gather_release
from core_pipelines.report.target_figures import TargetFigures, target_figures
from core_runtime.lifecycle.outside.present_state import present_states
from core_runtime.serving.service import Service

_MOST_FAILING = 100


@dataclass(frozen=True)
class FailingAnswer:
    """`offending` quotes the sentences of `surface` that are at fault."""

    outcome: str
    lane: str
    prompt: str
    surface: str
    offending: list[str]
    detail: str
    expected: str
    passes: int
    repeats: int


@dataclass(frozen=True)
class TargetStanding:
    """`result` and `why` are about the working packs, and `state` and `message` about its approval.

    The rest are of the latest full run. `failing` are the worst of `failing_count` answers.
    """

    name: str
    result: str
    why: str
    state: str
    message: str
    ran_at: datetime | None
    is_current: bool
    reasons: list[str]
    counts: dict[str, int | float] | None
    failing_count: int
    failing: list[FailingAnswer]


@dataclass(frozen=True)
class TargetStandings:
    targets: list[TargetStanding]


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
    async def targets() -> TargetStandings:
        """Each outside target's standing, and the answers that failed in its latest full run."""

        def standings() -> TargetStandings:
            return TargetStandings([_standing(target_figures(one)) for one in present_states(workspace)])

        async with reading:
            return await run_in_threadpool(standings)

    return router


def _standing(found: TargetFigures) -> TargetStanding:
    failing, now, run = [], found.present, found.present.run
    for one, passes, repeats in found.cases[:_MOST_FAILING]:
        said = (one.outcome, one.lane, one.prompt, one.surface, list(one.offending or ()), one.detail, one.truth or "")
        failing.append(FailingAnswer(*said, passes, repeats))
    return TargetStanding(
        name=found.name,
        result=now.result,
        why=now.message,
        state=found.state,
        message=now.approval.message if now.approval else now.message,
        ran_at=run["recorded_at"].replace(tzinfo=UTC) if run else None,
        is_current=bool(run) and now.result != "not_checked",
        reasons=now.verdict.reasons if now.verdict else [],
        counts=found.counts.columns if run else None,
        failing_count=len(found.cases),
        failing=failing,
    )
