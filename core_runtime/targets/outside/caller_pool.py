"""Puts many questions to an outside target at once, with timeouts, back-off and a cap on calls."""

import asyncio
import json
import random
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from core_runtime.packs.canonical import sha256
from core_runtime.targets.outside.calls import Call, Caller, CallError, key_hider
from core_runtime.targets.outside.reply_log import ReplyLog
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.targets.target import Answer, Query

_FIRST_WAIT, _LONGEST_BACK_OFF, _LONGEST_WAIT, _FAILURES_IN_A_ROW = 0.25, 20, 300, 20


class CallerPool:
    """An outside assistant as a `Target`.

    `calls` counts those that were made, retries included, and `resumed` the replies taken from the log.
    `stopped` says why calling ended early, if it did. The queries that were left then get that as their error.
    """

    def __init__(self, target: OutsideTarget, log: ReplyLog, on_progress: Callable[[int, int], None]) -> None:
        self.calls = self.resumed = 0
        self.stopped = ""
        self._target, self._settings, self._log, self._on_progress = target, target.settings, log, on_progress
        self._hide = key_hider(target, in_answers=True)
        self._is_live = target.settings.kind != "recorded"
        self._replies: dict[Query, Answer] = {}
        self._failures, self._not_before = 0, 0.0

    def answers(self, queries: Sequence[Query]) -> list[Answer]:
        """A query that is given twice is asked once."""
        asyncio.run(self._ask_all(list(dict.fromkeys(queries))))
        return [self._replies[query] for query in queries]

    def log_key(self, query: Query) -> str:
        asked = [query.prompt, query.setup, query.voice, query.repeat]
        return sha256(json.dumps([self._target.answerer, asked]).encode())

    async def _ask_all(self, queries: list[Query]) -> None:
        async def work(caller: Caller, waiting: Iterator[Query]) -> None:
            for query in waiting:
                self._replies[query] = await self._converse(caller, query)
                self._on_progress(len(self._replies), len(queries))

        async with self._settings.connect(self._target) as caller:
            waiting = iter(queries)
            await asyncio.gather(*(work(caller, waiting) for _ in range(self._settings.concurrency)))

    async def _converse(self, caller: Caller, query: Query) -> Answer:
        """A conversation that was cut short starts again, since the target may have forgotten it."""
        key = self.log_key(query)
        if logged := self._log.replies.get(key):
            self.resumed += 1
            return logged
        system = self._settings.system_prompt(query.voice)
        history: tuple[str, ...] = ()
        conversation = uuid.uuid4().hex
        for prompt in (*query.setup, query.prompt):
            reply = self._without_key(
                await self._tried(caller, Call(prompt, history, system, query.voice, conversation, query.repeat))
            )
            if reply.error:
                return reply
            history += (prompt, reply.text)
        if self._is_live:
            self._log.add(key, reply)
        return reply

    async def _tried(self, caller: Caller, call: Call) -> Answer:
        """A call that timed out is not made again, for it may have been paid for."""
        settings, failure = self._settings, ""
        for attempt in range(settings.retries + 1):
            while (pause := self._not_before - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            if self._is_live and self.calls >= settings.max_calls:
                self.stopped = self.stopped or f"max_calls, {settings.max_calls:,}, was reached"
            if self.stopped:
                return Answer("", error=failure or f"not asked, because {self.stopped}")
            self.calls += 1
            start = time.perf_counter()
            try:
                async with asyncio.timeout(settings.timeout):
                    reply = await caller(call)
            except TimeoutError:
                failure = f"no reply within the timeout of {settings.timeout:g} s"
                break
            except CallError as error:
                failure = str(error)
                if (error.wait or 0) > _LONGEST_WAIT:
                    self.stopped = f"the endpoint asked for a wait of {error.wait:,.0f} s"
                elif error.wait is not None:
                    # The limit is the server's, so every call waits.
                    self._not_before = max(self._not_before, time.monotonic() + error.wait)
                if not error.transient or attempt == settings.retries:
                    break
                if error.wait is None:
                    await asyncio.sleep(min(_FIRST_WAIT * 2**attempt, _LONGEST_BACK_OFF) * random.uniform(0.5, 1))
                continue
            self._failures = 0
            if len(reply.text.encode(errors="replace")) > settings.max_reply_bytes:
                return Answer("", error=f"the reply is over max_reply_bytes, {settings.max_reply_bytes:,}")
            latency = round(1000 * (time.perf_counter() - start), 3) if self._is_live else None
            return replace(reply, latency_ms=latency, error="" if reply.text.strip() else "the reply is empty")
        self._failures += self._is_live
        if self._failures >= _FAILURES_IN_A_ROW:
            self.stopped = self.stopped or f"{_FAILURES_IN_A_ROW} cases in a row failed"
        return Answer("", error=failure)

    def _without_key(self, reply: Answer) -> Answer:
        """A server may echo the key. Lone surrogates, which cannot be stored, go too."""

        def clean(text: str) -> str:
            return self._hide(text).encode(errors="replace").decode()

        return replace(
            reply, text=clean(reply.text), error=clean(reply.error), contexts=tuple(map(clean, reply.contexts))
        )
