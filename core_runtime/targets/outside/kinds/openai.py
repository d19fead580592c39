"""An endpoint that speaks OpenAI's chat completions."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from core_runtime.models.endpoint.chat import chatting
from core_runtime.models.endpoint.settings import ChatSettings
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings
from core_runtime.targets.target import Answer


class OpenAISettings(ChatSettings, TargetSettings):
    @asynccontextmanager
    async def connect(self, target: OutsideTarget) -> AsyncIterator[Caller]:
        async def caller(call: Call) -> Answer:
            text, refused, asked, said = await chat(call.messages())
            return Answer(text, refused=refused or None, prompt_tokens=asked, completion_tokens=said)

        async with chatting(self, target.key()) as chat:
            yield caller
