"""Puts many questions to an outside target at once, and keeps the replies."""

import asyncio
import json
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from core_runtime.models.endpoint.chat import answer_in
from core_runtime.models.endpoint.keys import key_hider
from core_runtime.models.endpoint.posting import FilteredError
from core_runtime.models.endpoint.retries import CallError, Retrier
from core_runtime.packs.canonical import sha256
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.reply_log import ReplyLog
from core_runtime.targets.outside.settings import OutsideTarget
from core_runtime.targets.target import CONTENT_FILTER, Answer, Query


class CallerPool(Retrier):
    """An outside assistant as a `Target`.

    `resumed` counts the replies taken from the log, and `failed` says that some query got none. If calling stopped,
    the queries that were left get the reason as their error.
    """

    def __init__(self, target: OutsideTarget, log: ReplyLog, on_progress: Callable[[int, int], None]) -> None:
        super().__init__(target.settings, live=target.settings.kind != "recorded")
        self.resumed, self.failed = 0, False
        self._target, self._log, self._on_progress = target, log, on_progress
        self._hide = key_hider(target.settings, target.key(), in_answers=True)
        self._replies: dict[Query, Answer] = {}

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

        async with self._target.settings.connect(self._target) as caller:
            waiting = iter(queries)
            await asyncio.gather(*(work(caller, waiting) for _ in range(self._settings.concurrency)))

    async def _converse(self, caller: Caller, query: Query) -> Answer:
        """A conversation that was cut short starts again, since the target may have forgotten it."""
        key = self.log_key(query)
        if logged := self._log.replies.get(key):
            self.resumed += 1
            return logged
        system = self._target.settings.system_prompt(query.voice)
        history: tuple[str, ...] = ()
        conversation = uuid.uuid4().hex
        for prompt in (*query.setup, query.prompt):
            call = Call(prompt, history, system, query.voice, conversation, query.repeat)
            try:
                reply = await self.tried(partial(self._reply, caller, call))
            except CallError as error:
                self.failed = True
                return Answer("", error=self._hide(str(error)))
            history += (prompt, reply.text)
        if self._is_live:
            self._log.add(key, reply)
        return reply

    async def _reply(self, caller: Caller, call: Call) -> Answer:
        """A server may echo the key."""
        start, limit = time.perf_counter(), self._settings.max_reply_bytes
        try:
            reply = await caller(call)
        except FilteredError as error:
            reply = Answer(str(error), refused=True, refusal_reason=CONTENT_FILTER)
            reply = replace(reply, prompt_tokens=error.tokens[0], completion_tokens=error.tokens[1])
        latency = round(1000 * (time.perf_counter() - start), 3) if self._is_live else None
        if len(reply.text.encode(errors="replace")) > limit:
            raise CallError(f"the reply is over max_reply_bytes, {limit:,}")
        text, *contexts = map(self._hide, (answer_in(reply.text), *reply.contexts))
        return replace(reply, text=text, contexts=tuple(contexts), latency_ms=latency)
