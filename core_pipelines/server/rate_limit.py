"""Limits each client's rate: a minute's worth of requests at once, and then an even pace."""

import math
import time
from collections.abc import Callable, Hashable

from starlette.exceptions import HTTPException

from core_runtime.serving.tokens import Principal

PER_MINUTE = {"ask": 600, "review": 6_000}
_MINUTE, _LONGEST_DELAY, _MOST_CLIENTS = 60.0, 2.0, 10_000


class RateLimit:
    """`per_minute` replaces the limit of both roles.

    A client with no named token is slowed down before it is refused, so one that sends a request at a time never is.
    """

    def __init__(self, per_minute: int | None = None, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._paid_until: dict[Hashable, float] = {}

    def charge(self, principal: Principal, client: Hashable) -> float:
        """The seconds that this request must wait. Raises for one that is refused, which costs nothing."""
        now, limit = self._clock(), self._per_minute or PER_MINUTE[principal.role]
        if len(self._paid_until) > _MOST_CLIENTS:
            self._paid_until = {key: until for key, until in self._paid_until.items() if until > now}
        until = max(self._paid_until.get(client, now), now) + _MINUTE / limit
        delay = max(round(until - now - _MINUTE, 6), 0)
        if delay > (0 if principal.name else _LONGEST_DELAY):
            seconds = math.ceil(delay)
            message = f"That is over the limit of {limit:,} requests a minute. Try again in {seconds} s."
            raise HTTPException(429, message, {"Retry-After": str(seconds)})
        self._paid_until[client] = until
        return delay
