"""Makes reviewers' decisions one at a time. One that waits for a run holds no thread, and can be given up whole."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from core_pipelines.server.schemas import Body
from core_runtime.workspace.lock import BusyError, locked
from core_runtime.workspace.paths import Workspace

_Decided = TypeVar("_Decided")
_PAUSE = 0.25
WaitSeconds = Annotated[
    float | None, Query(ge=0, description="How long to wait for a run to end. Left out, as long as it takes.")
]


class Reviewed(Body):
    reviewer: str | None = Field(
        default=None, description="A named token's name replaces it. Left out, the account that runs the server."
    )


class DecisionLine:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._deciding, self._closed = workspace, asyncio.Lock(), False

    async def decide(self, request: Request, wait: float | None, work: Callable[[], _Decided]) -> _Decided:
        """Call `work` under the workspace lock. That is waited for, for `wait` seconds or while the client stays."""
        started = time.monotonic()
        while True:
            async with self._deciding:
                if self._closed:
                    raise HTTPException(503, "The server is stopping, so nothing was changed. Decide again later.")
                with suppress(BusyError):
                    return await run_in_threadpool(locked(self._workspace, wait=False)(work))
            if wait is None or time.monotonic() - started < wait:
                await asyncio.sleep(_PAUSE)
                if not await request.is_disconnected():
                    continue
            message = "A run or an import holds the workspace, so nothing was changed. Decide again when it has ended."
            raise HTTPException(503, message, {"Retry-After": "1"})

    async def close(self) -> None:
        """Let the decision in hand finish, so that it gets its reply, and turn down the rest."""
        self._closed = True
        async with self._deciding:
            return


@dataclass(frozen=True)
class _Reviewer:
    """Whoever sent a request for a decision."""

    request: Request
    wait: WaitSeconds = None

    def name(self, body: Reviewed | None) -> str | None:
        """A named token decides under its own name, whatever the body says."""
        name: str | None = self.request.state.principal.name
        return name or (body.reviewer if body else None)

    async def decides(self, work: Callable[[], _Decided]) -> _Decided:
        line: DecisionLine = self.request.app.state.decisions
        return await line.decide(self.request, self.wait, work)


Reviewer = Annotated[_Reviewer, Depends()]
