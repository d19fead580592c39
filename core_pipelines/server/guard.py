"""Checks every request before it reaches a route: Host, Origin, token, body size and well-formed JSON.

Starlette's middleware does not fit. `TrustedHostMiddleware` cannot allow every IP address while refusing unknown names,
`CORSMiddleware` still runs a simple request from another origin, and `RequestBodyLimitMiddleware` answers in plain
text, where every error of this API is JSON that names the fix.
"""

import hmac
import ipaddress
import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from core_runtime import limits
from core_runtime.errors import InputError
from core_runtime.workspace.json_files import parse_json

TOKEN_VARIABLE = "CORE_SERVE_TOKEN"
BODY = "request body"
DOCS_FILES = "/docs/files"
_PUBLIC = re.compile(rf"/|/docs|/openapi\.json|(/static|{DOCS_FILES})/.*")
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+))(?::\d{1,5})?")
_OWN_FILES = "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'; frame-ancestors 'none'"
_POLICIES = {
    "/report": "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'self'",
    # Swagger UI starts from an inline script, and draws with inline styles and data images.
    "/docs": f"{_OWN_FILES}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; img-src 'self' data:",
}


@dataclass(frozen=True, slots=True)
class Access:
    """The bearer token that callers must send, if any, and the Host names allowed besides `localhost`."""

    token: str | None = field(default=None, repr=False)
    hosts: frozenset[str] = frozenset()

    def answers_to(self, host: str) -> bool:
        if not (found := _HOST.fullmatch(host)):
            return False
        name = found[1] or found[2]
        try:
            # DNS rebinding needs a host name, so any IP address is safe once a token is required.
            return ipaddress.ip_address(name).is_loopback or self.token is not None
        except ValueError:
            return name == "localhost" or name in self.hosts

    def is_authorized(self, authorization: str) -> bool:
        if self.token is None:
            return True
        scheme, given = get_authorization_scheme_param(authorization)
        return scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self.token.encode())


class Guard:
    """ASGI middleware that refuses a request that fails a check, and adds security headers to every response."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(scope["path"]))
            await send(message)

        request = Request(scope, receive)
        try:
            _check_caller(request.headers, scope["path"], self._access)
            unread: list[Message] = [{"type": "http.request", "body": await _checked_body(request)}]
        except HTTPException as error:
            refusal = JSONResponse({"error": error.detail}, error.status_code, error.headers)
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


def _check_caller(headers: Headers, path: str, access: Access) -> None:
    host = headers.get("host", "").lower()
    if not access.answers_to(host):
        fix = "Use the address that `core serve` printed, or start it with --allow-host NAME."
        raise HTTPException(400, f"This server does not answer to the Host '{host[:100]}'. {fix}")
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        fix = "Call it from its own page, or from a program that sends no Origin."
        raise HTTPException(403, f"This server takes no request from the Origin '{origin[:100]}'. {fix}")
    if not _PUBLIC.fullmatch(path) and not access.is_authorized(headers.get("authorization", "")):
        fix = f"Send the header `Authorization: Bearer <token>`, with the server's {TOKEN_VARIABLE}."
        raise HTTPException(401, f"The token is missing or wrong. {fix}", {"WWW-Authenticate": "Bearer"})


async def _checked_body(request: Request) -> bytes:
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
        if fault := _json_fault(body):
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
