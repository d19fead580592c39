"""Posts JSON, within the limit on a reply's size. A redirect would carry the key, so none is followed."""

import json
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from core_runtime.errors import InputError
from core_runtime.models.endpoint.keys import key_hider
from core_runtime.models.endpoint.retries import CallError
from core_runtime.models.endpoint.settings import EndpointSettings

Post = Callable[[object], Awaitable[Any]]
_TRANSIENT = (408, 425, 429, 500, 502, 503, 504, *range(520, 525), 529)
_FILTER_CODE = re.compile(r"(?i)content_?(filter|policy)|policy_?violation|data_?inspection|moderation")
_QUOTED_CHARACTERS = 300


class FilteredError(CallError):
    """A content filter turned the request down. `tokens` were paid for all the same: the prompt's and the reply's."""

    def __init__(self, tokens: tuple[int | None, int | None] = (None, None)) -> None:
        super().__init__("The endpoint's content filter declined to answer.")
        self.tokens = tokens


@asynccontextmanager
async def posting(url: str, settings: EndpointSettings, key: str, answer_path: str) -> AsyncIterator[Post]:
    """Yield a function from a body to the JSON of its reply. One with an `error` and no answer has failed."""
    import httpx
    from socksio import SOCKSError

    hide = key_hider(settings, key, in_answers=False)
    # It would log each URL whole, wherever a plug-in has turned logging on.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity", **settings.headers}
    if key:
        name = settings.api_key_header
        headers[name] = f"Bearer {key}" if name.lower() == "authorization" else key

    def excerpt(text: str) -> str:
        """Keys are hidden before the text is cut, or a part of one could be left."""
        return " ".join(hide(text).split())[:_QUOTED_CHARACTERS]

    async def post(body: object) -> Any:
        content = bytearray()
        try:
            async with client.stream("POST", url, content=json.dumps(body)) as response:
                async for chunk in response.aiter_raw():
                    content += chunk
                    if len(content) > settings.max_reply_bytes:
                        raise CallError(f"the reply is over max_reply_bytes, {settings.max_reply_bytes:,}")
        except (httpx.HTTPError, SOCKSError) as error:
            cause = f"{type(error).__name__}: {excerpt(str(error))}"
            raise CallError(f"the endpoint was not reached, or broke off ({cause})", transient=True) from None
        text, sent = content.decode(errors="replace"), f"status {response.status_code}"
        if response.is_redirect:
            raise CallError(f"{sent} is a redirect, and none is followed. Set url to where it leads")
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            if response.is_success:
                raise CallError(f"the reply is not JSON: {excerpt(text)}") from None
            reply = None
        if response.is_success and (any(values_at(reply, answer_path)) or not any(values_at(reply, "error"))):
            return reply
        paths = ("code", "error.code", "error.type", "error.innererror.code")
        codes = " ".join(str(code) for path in paths for code in values_at(reply, path))
        status = _status_meant(codes) if response.is_success else response.status_code
        if (status == 400 or response.is_success) and _FILTER_CODE.search(codes):
            raise FilteredError
        advice = f". Check the key in {settings.api_key_env}" if key else ". If it needs a key, set api_key_env"
        raise CallError(
            f"{sent}: {excerpt(text.strip() or response.reason_phrase)}" + advice * (status in (401, 403)),
            transient=status in _TRANSIENT,
            limited=status == 429,
            wait=_seconds(response.headers.get("Retry-After", "")),
        )

    limits = httpx.Limits(max_connections=settings.concurrency, max_keepalive_connections=settings.concurrency)
    try:
        client = httpx.AsyncClient(headers=headers, limits=limits, timeout=None)
    except (ValueError, httpx.InvalidURL):
        # The cause is not quoted, since a proxy's address may hold a password.
        raise InputError(
            "ALL_PROXY, HTTPS_PROXY, HTTP_PROXY or NO_PROXY cannot be used. "
            "Write a proxy as http://host:port or socks5://host:port, or unset the variable."
        ) from None
    async with client:
        yield post


def _status_meant(codes: str) -> int:
    """A gateway that has already sent 200 puts the status in the error. With none, the fault is taken as its own."""
    named = re.search(r"\b4\d\d\b", codes)
    return int(named[0]) if named else 429 if "rate_limit" in codes else 500


def _seconds(retry_after: str) -> float | None:
    """The header gives seconds or a date. One that gives neither leaves the wait to the usual back-off."""
    if re.fullmatch(r"\d+(\.\d+)?", retry_after.strip()):
        return float(retry_after)
    try:
        moment = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return max((moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)


def values_at(document: Any, path: str) -> list[Any]:
    """What a path such as `choices.0.text`, `$.choices[0].text` or `sources.*.text` leads to."""
    found = [document]
    for step in re.findall(r"[^.\[\]$]+", path):
        found = [inner for value in found for inner in _step(value, step)]
    return found


def _step(value: Any, step: str) -> list[Any]:
    if isinstance(value, dict):
        return [value[step]] if step in value else []
    if not isinstance(value, list):
        return []
    return value if step == "*" else value[int(step) :][:1] if re.fullmatch(r"-?\d+", step) else []


def text_at(document: Any, path: str) -> str:
    found = values_at(document, path)
    if not found or not all(isinstance(text, str) for text in found):
        keys = f" Its keys are: {', '.join(list(document)[:10])}" if isinstance(document, dict) else ""
        raise CallError(f"the reply has no text at {path}.{keys}")
    return "\n".join(found)
