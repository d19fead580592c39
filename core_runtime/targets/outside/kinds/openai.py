"""An endpoint that speaks OpenAI's chat completions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from core_runtime.targets.outside.calls import Call, Caller, TargetReply
from core_runtime.targets.outside.endpoint import posting, text_at, values_at
from core_runtime.targets.outside.settings import OpenAISettings, OutsideTarget

_ROUTE = "/chat/completions"


@asynccontextmanager
async def open_openai(target: OutsideTarget) -> AsyncIterator[Caller]:
    settings = target.settings
    assert isinstance(settings, OpenAISettings)
    parts = urlsplit(settings.url)
    url = parts._replace(path=parts.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE).geturl()

    async def caller(call: Call) -> TargetReply:
        reply = await post({**settings.parameters, "model": settings.model, "messages": call.messages()})
        declined = any(values_at(reply, "choices.0.message.refusal"))
        text = text_at(reply, "choices.0.message.refusal" if declined else "choices.0.message.content")
        tokens = _count(reply, "usage.prompt_tokens"), _count(reply, "usage.completion_tokens")
        return TargetReply(text, (), declined or None, None, *tokens)

    async with posting(url, target) as post:
        yield caller


def _count(reply: Any, path: str) -> int | None:
    return next((count for count in values_at(reply, path) if type(count) is int and 0 <= count < 2**53), None)
