"""Any endpoint that takes and gives JSON, by a template of the request and a path to the answer."""

import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import JsonValue

from core_runtime.errors import InputError
from core_runtime.targets.outside.calls import Call, Caller, CallError, TargetReply
from core_runtime.targets.outside.endpoint import posting, text_at, values_at
from core_runtime.targets.outside.settings import HttpSettings, OutsideTarget

_SLOT = re.compile(r"\{\{?(prompt|system|conversation)\}\}?")
_MESSAGES = "{messages}"


@asynccontextmanager
async def open_http(target: OutsideTarget) -> AsyncIterator[Caller]:
    settings = target.settings
    assert isinstance(settings, HttpSettings)
    template = json.dumps(settings.request)
    if (settings.system or settings.voices) and "{system}" not in template and _MESSAGES not in template:
        raise InputError(f'[targets.{target.name}]: request has no place for a system prompt. Add "{{system}}" to it.')

    async def caller(call: Call) -> TargetReply:
        if call.history and "{conversation}" not in template and _MESSAGES not in template:
            raise CallError(f'the case has earlier turns, so request needs "{{conversation}}" or "{_MESSAGES}"')
        reply = await post(_filled(settings.request, call))
        found = values_at(reply, settings.contexts_path) if settings.contexts_path else []
        contexts = [one for value in found for one in (value if isinstance(value, list) else [value])]
        if not all(isinstance(text, str) for text in contexts):
            raise CallError(f"contexts_path, {settings.contexts_path}, leads to something that is not text")
        return TargetReply(text_at(reply, settings.answer_path), tuple(contexts))

    async with posting(settings.url, target) as post:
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
