"""OpenAI's chat completions."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from core_runtime.models.endpoint.posting import FilteredError, posting, text_at, values_at
from core_runtime.models.endpoint.retries import CallError
from core_runtime.models.endpoint.settings import ChatSettings
from core_runtime.text.reasoning_tags import without_reasoning

_ROUTE, _MESSAGE = "/chat/completions", "choices.0.message"
_CONTENT = f"{_MESSAGE}.content"
_TEXT_TYPES: tuple[list[str], ...] = ([], ["text"], ["output_text"])
_REASONING = ("reasoning", "reasoning_content", "content.*.thinking")
_MORE_TOKENS = "Allow the model more tokens, as with parameters = { max_tokens = 4000 }"
_ALL_REASONING = f"the reply is all reasoning, with no answer. {_MORE_TOKENS}, or turn its reasoning off"


class Completion(NamedTuple):
    text: str
    refused: bool
    prompt_tokens: int | None
    completion_tokens: int | None


Chat = Callable[[list[dict[str, str]]], Awaitable[Completion]]


@asynccontextmanager
async def chatting(settings: ChatSettings, key: str) -> AsyncIterator[Chat]:
    """Yield a function from messages to the model's reply."""
    parts = urlsplit(settings.url)
    url = parts._replace(path=parts.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE).geturl()

    async def chat(messages: list[dict[str, str]]) -> Completion:
        return _completion(await post({**settings.parameters, "model": settings.model, "messages": messages}))

    async with posting(url, settings, key, _CONTENT) as post:
        yield chat


def answer_in(text: str) -> str:
    """What a model said, without its reasoning."""
    if not (answer := without_reasoning(text)).strip():
        raise CallError(_ALL_REASONING if text.strip() else "the reply is empty")
    return text if answer == text else answer.strip()


def _completion(reply: Any) -> Completion:
    tokens = _count(reply, "usage.prompt_tokens"), _count(reply, "usage.completion_tokens")
    finish = "".join(map(str, values_at(reply, "choices.0.finish_reason"))).lower()
    if finish in ("content_filter", "safety"):
        raise FilteredError(tokens)
    if finish in ("length", "max_tokens", "model_length"):
        raise CallError(f"the reply was cut off at the limit on tokens. {_MORE_TOKENS}")
    if finish == "error" or any(values_at(reply, "choices.0.error")):
        raise CallError("the endpoint broke off its reply with an error", transient=True)
    if refusal := _texts(reply, f"{_MESSAGE}.refusal", f"{_CONTENT}.*.refusal"):
        return Completion(refusal, True, *tokens)
    parts = [one for one in values_at(reply, f"{_CONTENT}.*") if values_at(one, "type") in _TEXT_TYPES]
    if text := _texts(reply, _CONTENT) or "".join(_texts([one], "0", "0.text") for one in parts):
        return Completion(text, False, *tokens)
    if any(values_at(reply, f"{_MESSAGE}.tool_calls")):
        raise CallError("the reply calls a tool, and has no answer. Set url to the service that runs the tools")
    if any(any(values_at(reply, f"{_MESSAGE}.{at}")) for at in _REASONING):
        raise CallError(_ALL_REASONING)
    return Completion(text_at(reply, _CONTENT), False, *tokens)


def _texts(document: Any, *paths: str) -> str:
    return "".join(text for path in paths for text in values_at(document, path) if isinstance(text, str))


def _count(reply: Any, path: str) -> int | None:
    return next((count for count in values_at(reply, path) if type(count) is int and 0 <= count < 2**53), None)
