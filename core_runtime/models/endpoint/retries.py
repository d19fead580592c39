"""Makes a run's calls, with timeouts, back-off and a cap on their number."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from core_runtime.models.endpoint.settings import CallSettings

_FIRST_WAIT, _LONGEST_BACK_OFF, _LONGEST_WAIT, _FAILURES_IN_A_ROW = 0.25, 20, 300, 20
_RATE_LIMIT_SECONDS = 70  # Most limits are by the minute.
_Reply = TypeVar("_Reply")


class CallError(Exception):
    """A call failed. It may be tried again if it is `transient`, after `wait` seconds if the server named them.

    `limited` says that it met a rate limit.
    """

    def __init__(
        self, message: str, *, transient: bool = False, limited: bool = False, wait: float | None = None
    ) -> None:
        super().__init__(message)
        self.transient, self.limited, self.wait = transient, limited, wait


class Retrier:
    """`calls` counts those that were made, retries included. `stopped` says why calling ended early, if it did.

    Calls that are not `live` cost nothing, so nothing stops them.
    """

    def __init__(self, settings: CallSettings, *, live: bool = True) -> None:
        self.calls, self.stopped = 0, ""
        self._settings, self._is_live = settings, live
        self._answered, self._failures, self._not_before = 0, 0, 0.0

    async def tried(self, call: Callable[[], Awaitable[_Reply]]) -> _Reply:
        """The reply, or a `CallError`. A call that timed out is not made again, for it may have been paid for."""
        settings, failure, answered = self._settings, "", self._answered
        for attempt in range(settings.retries + 1):
            while not self.stopped and (pause := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            if self._is_live and self.calls >= settings.max_calls:
                self.stopped = self.stopped or f"max_calls, {settings.max_calls:,}, was reached"
            if self.stopped:
                raise CallError(failure or f"not asked, because {self.stopped}")
            self.calls += 1
            try:
                async with asyncio.timeout(settings.timeout):
                    reply = await call()
            except TimeoutError:
                failure = f"no reply within the timeout of {settings.timeout:g} s"
                break
            except CallError as error:
                failure, wait, is_last = str(error), error.wait, attempt == settings.retries
                if error.limited and wait is None:
                    if not is_last:
                        # The waits grow, and add up to the length of a limit however many retries there are.
                        wait = _RATE_LIMIT_SECONDS * (2 * attempt + 1) / settings.retries**2
                    elif attempt and answered == self._answered:
                        self.stopped = self.stopped or "the endpoint's rate limit did not lift"
                if (wait or 0) > _LONGEST_WAIT:
                    self.stopped = f"the endpoint asked for a wait of {wait:,.0f} s"
                elif wait is not None:
                    # The limit is the server's, so every call waits.
                    self._not_before = max(self._not_before, time.monotonic() + wait)
                if not error.transient or is_last:
                    break
                if wait is None:
                    await asyncio.sleep(min(_FIRST_WAIT * 2**attempt, _LONGEST_BACK_OFF) * random.uniform(0.5, 1))
                continue
            self._answered, self._failures = self._answered + 1, 0
            return reply
        self._failures += self._is_live
        if self._failures >= _FAILURES_IN_A_ROW:
            self.stopped = self.stopped or f"{_FAILURES_IN_A_ROW} cases in a row failed"
        raise CallError(failure)
