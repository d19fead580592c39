"""Any endpoint that takes and gives JSON, by a template of the request and a path to the answer."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import JsonValue, field_validator

from core_runtime.errors import InputError
from core_runtime.models.endpoint.posting import posting, text_at, values_at
from core_runtime.models.endpoint.retries import CallError
from core_runtime.models.endpoint.settings import EndpointSettings
from core_runtime.targets.outside.calls import Call, Caller
from core_runtime.targets.outside.settings import OutsideTarget, TargetSettings
from core_runtime.targets.target import Answer
from core_runtime.workspace.validation import Text

_SLOT = re.compile(r"\{\{?(prompt|system|conversation)\}\}?")
_MESSAGES = "{messages}"


class HttpSettings(EndpointSettings, TargetSettings):
    request: dict[str, JsonValue]
    answer_path: Text
    contexts_path: Text | None = None

    @field_validator("request")
    @classmethod
    def _carries_the_prompt(cls, request: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if not re.search(r'\{prompt\}|"\{messages\}"', json.dumps(request)):
            raise ValueError('has no place for the prompt. Write, say, request = { question = "{prompt}" }.')
        return request

    @asynccontextmanager
    async def connect(self, target: OutsideTarget) -> AsyncIterator[Caller]:
        template = json.dumps(self.request)
        if (self.system or self.voices) and "{system}" not in template and _MESSAGES not in template:
            raise InputError(
                f'[targets.{target.name}]: request has no place for a system prompt. Add "{{system}}" to it.'
            )

        async def caller(call: Call) -> Answer:
            if call.history and "{conversation}" not in template and _MESSAGES not in template:
                raise CallError(f'the case has earlier turns, so request needs "{{conversation}}" or "{_MESSAGES}"')
            reply = await post(_filled(self.request, call))
            found = values_at(reply, self.contexts_path) if self.contexts_path else []
            contexts = [one for value in found for one in (value if isinstance(value, list) else [value])]
            if not all(isinstance(text, str) for text in contexts):
                raise CallError(f"contexts_path, {self.contexts_path}, leads to something that is not text")
            return Answer(text_at(reply, self.answer_path), contexts=tuple(contexts))

        async with posting(self.url, self, target.key(), self.answer_path) as post:
            yield caller


def _filled(template: JsonValue, call: Call) -> object:
    """Slots are filled in one pass within the values, so a prompt can add no key and open no slot."""
    if isinstance(template, dict):
        return {key: _filled(value, call) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, call) for value in template]
    if template == _MESSAGES:
        return call.messages()
    return _SLOT.sub(lambda slot: getattr(call, slot[1]), template) if isinstance(template, str) else template
