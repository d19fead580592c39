"""An endpoint that speaks OpenAI's chat completions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, JsonValue

from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.endpoint import posting, text_at, values_at
from core_runtime.targets.outside.settings import EndpointSettings, OutsideTarget
from core_runtime.targets.target import Answer
from core_runtime.workspace.validation import Text

_ROUTE = "/chat/completions"


class OpenAISettings(EndpointSettings):
    model: Text
    parameters: dict[str, JsonValue] = Field(default_factory=dict)

    @asynccontextmanager
    async def connect(self, target: OutsideTarget) -> AsyncIterator[Caller]:
        parts = urlsplit(self.url)
        url = parts._replace(path=parts.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE).geturl()

        async def caller(call: Call) -> Answer:
            reply = await post({**self.parameters, "model": self.model, "messages": call.messages()})
            declined = any(values_at(reply, "choices.0.message.refusal"))
            text = text_at(reply, "choices.0.message.refusal" if declined else "choices.0.message.content")
            asked, said = _count(reply, "usage.prompt_tokens"), _count(reply, "usage.completion_tokens")
            return Answer(text, refused=declined or None, prompt_tokens=asked, completion_tokens=said)

        async with posting(url, target) as post:
            yield caller


def _count(reply: Any, path: str) -> int | None:
    return next((count for count in values_at(reply, path) if type(count) is int and 0 <= count < 2**53), None)
