"""Turns each error into a status and `{"error": ...}`."""

import logging
from collections.abc import Mapping
from typing import get_args

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from core_runtime.errors import BlockedError, CoreError, InputError, PackError
from core_runtime.review.proposals import UnknownProposalError
from core_runtime.serving.asked_questions import UnknownTurnError
from core_runtime.serving.conversations import ConversationFullError
from core_runtime.workspace.validation import validate_at

_log = logging.getLogger(__name__)
BODY = "request body"
# The first matching type gives the status. Any other `CoreError` gives 503.
_STATUSES: dict[type[CoreError], int] = {
    UnknownProposalError: 404,
    UnknownTurnError: 404,
    ConversationFullError: 409,
    BlockedError: 409,
    PackError: 422,
    InputError: 422,
}


def explain_failures(app: FastAPI) -> None:
    app.exception_handler(CoreError)(_core_error)
    app.exception_handler(OSError)(_disk_error)
    app.exception_handler(RequestValidationError)(_invalid_body)
    app.exception_handler(HTTPException)(_http_error)
    app.exception_handler(Exception)(_unexpected_error)


def failure(request: Request, status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    """Under `/v1`, an error has OpenAI's form, and bad input its status 400, which its clients do not try again."""
    if not request.scope["path"].startswith("/v1/"):
        return JSONResponse({"error": message}, status, headers)
    kind = "server_error" if status >= 500 else "rate_limit_error" if status == 429 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": None}
    return JSONResponse({"error": error}, 400 if status in (409, 422) else status, headers)


async def _core_error(request: Request, error: CoreError) -> JSONResponse:
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
    if status == 503:
        _log.error("%s failed: %s", request.scope["path"], error)
    return failure(request, status, str(error))


async def _disk_error(request: Request, error: OSError) -> JSONResponse:
    message = f"{error.filename or 'a file'}: {error.strerror or error}. Check the server's disk and permissions."
    return await _core_error(request, CoreError(message))


async def _invalid_body(request: Request, error: RequestValidationError) -> JSONResponse:
    """Answer 422. The body is validated again by `validate_at`, whose messages name the fix."""
    if (first := error.errors()[0])["loc"][0] == "query":
        return failure(request, 422, f"?{first['loc'][-1]}: {first['msg']}. See /docs for its form.")
    declared = request.scope["route"].endpoint.__annotations__["body"]
    try:
        validate_at((get_args(declared) or [declared])[0], {} if error.body is None else error.body, lambda _: BODY)
    except InputError as worded:
        return failure(request, 422, str(worded))
    return failure(request, 422, f"{BODY}: {first['msg']}. See /docs for its form.")


async def _http_error(request: Request, error: HTTPException) -> JSONResponse:
    message = (
        f"{request.method} {request.scope['path'][:100]}: {error.detail.removesuffix('.')}. See /docs for the API."
    )
    return failure(request, error.status_code, message, error.headers)


async def _unexpected_error(request: Request, error: Exception) -> JSONResponse:
    """Starlette raises the error again after this, so its traceback is logged."""
    return failure(request, 500, f"CORE failed with {type(error).__name__}. Report the traceback in the server's log.")
