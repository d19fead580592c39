"""Checks every request before it reaches a route: Host, Origin, token, role, rate, body size and well-formed JSON.

Starlette's middleware does not fit. `TrustedHostMiddleware` cannot allow every IP address while refusing unknown names,
`CORSMiddleware` still runs a simple request from another origin, and `RequestBodyLimitMiddleware` answers in plain
text, where every error of this API is JSON that names the fix.
"""

import asyncio
import json
import logging
import re
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core_pipelines.server.access import TOKEN_VARIABLE, Access, may_call
from core_pipelines.server.error_responses import BODY, failure
from core_pipelines.server.rate_limit import RateLimit
from core_pipelines.server.scheduler import CostScheduler, client_of
from core_runtime import limits
from core_runtime.errors import CoreError, InputError
from core_runtime.serving.tokens import Principal
from core_runtime.workspace.json_files import parse_json

_log = logging.getLogger(__name__)
_LARGE_BODY = 8_192
DOCS_FILES = "/docs/files"
_PUBLIC = re.compile(rf"/|/ready|/docs|/openapi\.json|(/static|{DOCS_FILES})/.*")
_OWN_FILES = "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'; frame-ancestors 'none'"
_POLICIES = {
    "/report": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'self'",
    # Swagger UI starts from an inline script, and draws with inline styles and data images.
    "/docs": f"{_OWN_FILES}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:",
}


class Guard:
    """ASGI middleware that refuses a request that fails a check, and adds security headers to every response."""

    def __init__(self, app: ASGIApp, access: Access, rate_limit: RateLimit, scheduler: CostScheduler) -> None:
        self._app, self._access, self._rate_limit, self._scheduler = app, access, rate_limit, scheduler

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(scope["path"]))
            await send(message)

        request = Request(scope, receive)
        try:
            principal = request.state.principal = _principal(request.headers, scope["path"], self._access)
            if principal and scope["path"] != "/health":
                await asyncio.sleep(self._rate_limit.charge(principal, client_of(request)))
            body = await _checked_body(request, self._scheduler) if principal else b""
            unread: list[Message] = [{"type": "http.request", "body": body}]
        except HTTPException as error:
            refusal = failure(request, error.status_code, error.detail, error.headers)
            return await refusal(scope, receive, send_with_headers)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)


def _headers(path: str) -> dict[str, str]:
    return {
        "Content-Security-Policy": _POLICIES.get(path, _OWN_FILES),
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
        "Cache-Control": "no-cache" if _PUBLIC.fullmatch(path) else "no-store",
    }


def _principal(headers: Headers, path: str, access: Access) -> Principal | None:
    """None for a public page. Raises for a caller who may not have this path."""
    try:
        return _checked_principal(headers, path, access)
    except (CoreError, OSError) as error:
        _log.error("%s", error)
        raise HTTPException(503, "The server cannot read its tokens. Its log has the cause and the fix.") from error


def _checked_principal(headers: Headers, path: str, access: Access) -> Principal | None:
    host = headers.get("host", "").lower()
    if not access.answers_to(host):
        fix = "Use the address that `core serve` printed, or start it with --allow-host NAME."
        raise HTTPException(400, f"This server does not answer to the Host '{host[:100]}'. {fix}")
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        fix = "Call it from its own page, or from a program that sends no Origin."
        raise HTTPException(403, f"This server takes no request from the Origin '{origin[:100]}'. {fix}")
    if _PUBLIC.fullmatch(path):
        return None
    if not (principal := access.principal(headers.get("authorization", ""))):
        fix = f"Send the header `Authorization: Bearer <token>`, with a named token or the server's {TOKEN_VARIABLE}."
        raise HTTPException(401, f"The token is missing or wrong. {fix}", {"WWW-Authenticate": "Bearer"})
    if not may_call(principal, path):
        raise HTTPException(403, f"The token of {principal.name} may only ask. Use one with the role `review`.")
    return principal


async def _checked_body(request: Request, scheduler: CostScheduler) -> bytes:
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > limits.HTTP_BODY_BYTES:
                raise HTTPException(413, f"The {BODY} is over {limits.HTTP_BODY_BYTES // 1024} KB. Send less.")
    except ClientDisconnect:
        raise HTTPException(400, f"The {BODY} was cut short. Send it again.") from None
    if body:
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, f"The {BODY} must be JSON. Send the header `Content-Type: application/json`.")
        is_large = len(body) > _LARGE_BODY
        if fault := await scheduler.run_costly(lambda: _json_fault(body)) if is_large else _json_fault(body):
            raise HTTPException(400, fault)
    return bytes(body)


def _json_fault(body: bytearray) -> str | None:
    try:
        text = body.decode("utf-8-sig")
        # `parse_json` also refuses repeated keys and lone surrogates, but can be slow on invalid JSON, so it is second.
        json.loads(text)
        parse_json(text, Path(BODY))
    except UnicodeDecodeError as error:
        return f"The {BODY} is not UTF-8 at byte {error.start}. Encode it as UTF-8."
    except RecursionError:
        return f"The {BODY} is nested past the limit of {limits.NESTING} levels. Flatten it."
    except ValueError as error:
        return f'The {BODY} is not valid JSON ({error}). Send one object, such as {{"prompt": "What is light?"}}.'
    except InputError as error:
        return str(error)
    return None
