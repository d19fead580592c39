"""OpenAI's chat completions, for front ends and eval tools that speak nothing else."""

import json
import time
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse, Response
from pydantic import ConfigDict, Field, StrictBool
from starlette.exceptions import HTTPException

from core_pipelines.reply_text import reply_text
from core_pipelines.server.scheduler import CostScheduler, client_of
from core_pipelines.server.schemas import Body
from core_runtime.assistant.conversation.mount import MountRequest
from core_runtime.serving.service import Service, TurnAnswer

_MODEL = {"id": "core", "object": "model", "created": 0, "owned_by": "core"}
_NO_TOKENS = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
_TOLD = ("verdict", "refusal_reason", "grounding_source", "epistemic_state", "trace_hash", "offers", "notices")


class _OpenBody(Body):
    """The protocol has many settings for a model's sampling, and none of them means anything here."""

    model_config = ConfigDict(extra="ignore")


class ContentPart(_OpenBody):
    type: str
    text: str = ""


class ChatMessage(_OpenBody):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | tuple[ContentPart, ...] | None = None


class StreamOptions(_OpenBody):
    include_usage: StrictBool | None = None


class CompletionRequest(_OpenBody):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"model": "core", "messages": [{"role": "user", "content": "What is light?"}]}]}
    )

    model: str
    messages: tuple[ChatMessage, ...]
    stream: StrictBool | None = None
    stream_options: StreamOptions | None = None
    n: int | None = None
    tool_choice: str | dict[str, Any] | None = None
    response_format: dict[str, Any] | None = None
    mount: MountRequest | None = Field(default=None, description="CORE's own: as for /chat/turn.")


def routes(service: Service, scheduler: CostScheduler) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["openai"])

    @router.get("/models")
    async def models() -> dict[str, Any]:
        """The one model, `core`."""
        return {"object": "list", "data": [_MODEL]}

    @router.get("/models/{model}")
    async def model(model: str) -> dict[str, Any]:
        _require_model(model)
        return _MODEL

    @router.post("/chat/completions")
    async def completions(body: CompletionRequest, request: Request) -> Response:
        """Answer the last message, in the conversation that the user's earlier messages make."""
        _require_model(body.model)
        *history, prompt = _prompts(body)

        def take() -> Response:
            turn = service.turn_after(history, prompt, body.mount, request.state.principal.name)
            if body.stream:
                return Response("".join(_events(turn, body)), media_type="text/event-stream")
            message = {"role": "assistant", "content": reply_text(turn), "refusal": None}
            choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
            extras = {"choices": [choice], "usage": _NO_TOKENS, "core": _particulars(turn, body)}
            return JSONResponse(_heading(turn, "chat.completion") | extras)

        return await scheduler.run(take, client_of(request), len(prompt))

    return router


def _require_model(name: str) -> None:
    if name != _MODEL["id"]:
        raise HTTPException(404, f"There is no model '{name[:80]}'. Ask for 'core'")


def _prompts(body: CompletionRequest) -> list[str]:
    """The user's messages. Raises for a request whose answer would not be what it asks for."""
    faults = {
        "The last message must be the user's": not body.messages or body.messages[-1].role != "user",
        "CORE has one answer to a prompt. Leave out `n`": body.n not in (None, 1),
        "CORE calls no tool. Leave out `tool_choice`": body.tool_choice not in (None, "none", "auto"),
        "CORE answers in text. Leave out `response_format`": (body.response_format or {}).get("type", "text") != "text",
    }
    faults["CORE reads text alone. Leave out images, audio and files"] = bool(_unread_parts(body.messages[-1:]))
    if fault := next((fault for fault, holds in faults.items() if holds), None):
        raise HTTPException(400, fault)
    said = (one.content or "" for one in body.messages if one.role == "user")
    *earlier, last = (
        one if isinstance(one, str) else "\n".join(part.text for part in one if part.type == "text") for one in said
    )
    return [*filter(None, earlier), last]


def _unread_parts(messages: Iterable[ChatMessage]) -> list[str]:
    """A front end sends a refused image again with every later message, so only the last message is refused for one."""
    return sorted({part.type for one in messages if isinstance(one.content, tuple) for part in one.content} - {"text"})


def _heading(turn: TurnAnswer, kind: str) -> dict[str, Any]:
    named = {"id": f"chatcmpl-{turn.turn_id}", "object": kind, "created": int(time.time())}
    return named | {"model": _MODEL["id"], "system_fingerprint": turn.release[:12]}


def _particulars(turn: TurnAnswer, body: CompletionRequest) -> dict[str, Any]:
    fields = turn.as_dict()
    ignored = sorted({one.role for one in body.messages} - {"user", "assistant"})
    unread = {"ignored_roles": ignored, "ignored_parts": _unread_parts(body.messages)}
    return {name: fields[name] for name in (*_TOLD, "turn_id", "release", "sources")} | unread


def _events(turn: TurnAnswer, body: CompletionRequest) -> Iterator[str]:
    """The answer is whole and journalled before the first event, so a stream never breaks off in mid-answer."""
    heading = _heading(turn, "chat.completion.chunk")
    deltas = [{"role": "assistant", "content": ""}, *({"content": line} for line in reply_text(turn).splitlines(True))]
    chunks: list[dict[str, Any]] = [{"choices": [{"index": 0, "delta": one, "finish_reason": None}]} for one in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}], "core": _particulars(turn, body)})
    if body.stream_options and body.stream_options.include_usage:
        chunks.append({"choices": [], "usage": _NO_TOKENS})
    yield from (f"data: {json.dumps(heading | chunk)}\n\n" for chunk in chunks)
    yield "data: [DONE]\n\n"
