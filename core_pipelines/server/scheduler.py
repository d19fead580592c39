"""Keeps costly requests from stalling cheap ones, although all of them share one interpreter.

A request is first tried under a small budget. One that outgrows it, or is long, joins a line that is served one at a
time. While cheap requests keep coming, that line rests for three times as long as it has just worked.

The budget does not count all work. So if a trial proves slow by the clock, that client's requests of about that length
go straight to the line, for as long as they stay slow.
"""

import asyncio
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from core_runtime.serving.trial_budget import CostlyError, TrialBudget

_Result = TypeVar("_Result")
_LONG_TEXT, _SLOW_SECONDS, _SUSPECT_SECONDS = 600, 0.015, 2.0
_REST, _LONGEST_LINE, _RECENTLY = 3, 100, 2.0


def client_of(request: Request) -> tuple[str | None, str]:
    """A client is a named token, or else an address."""
    name = request.state.principal.name
    return name, "" if name or not request.client else request.client.host


class CostScheduler:
    def __init__(self) -> None:
        self._line, self._waiting = asyncio.Lock(), 0
        self._last_cheap = self._rest_until = float("-inf")
        self._suspects: dict[Hashable, float] = {}

    async def run(self, work: Callable[[], _Result], client: Hashable, characters: int) -> _Result:
        """`characters` is the length of the text that `work` has to read."""
        if characters > _LONG_TEXT:
            return await self.run_costly(work)
        kind = client, characters.bit_length()

        def timed() -> _Result:
            started = time.thread_time()
            try:
                return work()
            finally:
                if time.thread_time() - started > _SLOW_SECONDS:
                    # Threads share the table, so it is replaced and never changed.
                    now = time.monotonic()
                    still = {one: until for one, until in self._suspects.items() if until > now}
                    self._suspects = still | {kind: now + _SUSPECT_SECONDS}

        if self._suspects.get(kind, 0) > time.monotonic():
            return await self.run_costly(timed)
        with suppress(CostlyError):
            result = await run_in_threadpool(_on_trial, timed)
            self._last_cheap = time.monotonic()
            return result
        return await self.run_costly(work)

    async def run_costly(self, work: Callable[[], _Result]) -> _Result:
        if self._waiting >= _LONGEST_LINE:
            message = f"{_LONGEST_LINE} costly requests are waiting already. Try again later, or send a shorter text."
            raise HTTPException(429, message, {"Retry-After": "10"})
        self._waiting += 1
        try:
            async with self._line:
                if (started := time.monotonic()) - self._last_cheap < _RECENTLY and self._rest_until > started:
                    await asyncio.sleep(self._rest_until - started)
                    started = time.monotonic()
                try:
                    return await run_in_threadpool(work)
                finally:
                    self._rest_until = (ended := time.monotonic()) + _REST * (ended - started)
        finally:
            self._waiting -= 1


def _on_trial(work: Callable[[], _Result]) -> _Result:
    with TrialBudget():
        return work()
