"""Errors as a page for people, and as `{"detail": "…"}` for the API."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from salticid.api.browsing import NotFoundError
from salticid.api.crawl_spec import CrawlSpec
from salticid.api.rewording import reworded
from salticid.core.errors import SalticidError, UsageError
from salticid.web.context import RequestContext, identify
from salticid.web.rendering import html_response, link, redirect
from salticid.web.security import HEADERS

EXPECTED_ERRORS = (HTTPException, RequestValidationError, ValidationError, SalticidError)

_STATUSES = ((NotFoundError, 404), (UsageError, 400))
_INTERNAL_ERROR = "salticid met a fault of its own; the terminal that runs it has the details"
_FIELDS = {f"--{name.replace('_', '-')}": f"`{name}`" for name in CrawlSpec.model_fields}


def status_and_message(error: Exception) -> tuple[int, str]:
    """An error's HTTP status, and its message in one line."""
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError | ValidationError):
        return 422, _validation_message(error.errors())
    if isinstance(error, SalticidError):
        status = next((code for kind, code in _STATUSES if isinstance(error, kind)), 409)
        return status, error.with_flags
    return 500, _INTERNAL_ERROR


def api_message(message: str) -> str:
    """The message with the API's fields in place of flags."""
    return reworded(message, _FIELDS, "serve")


def _validation_message(failures: Sequence[Mapping[str, Any]]) -> str:
    """The first few failures, without the input, which may be a password."""
    return "; ".join(f"{_field(failure['loc'])}: {failure['msg']}" for failure in failures[:3])


def _field(place: Sequence[str | int]) -> str:
    return next((part for part in reversed(place) if isinstance(part, str)), "body")


def handle_errors(app: FastAPI) -> None:
    for kind in (*EXPECTED_ERRORS, Exception):
        app.add_exception_handler(kind, _error_response)


def _error_response(request: Request, error: Exception) -> Response:
    status, message = status_and_message(error)
    if request.url.path.startswith("/api/"):
        response: Response = JSONResponse({"detail": api_message(message)}, status)
    elif status == 401:
        wanted = link(request.url.path, dict(request.query_params))
        return redirect(link("/sign-in", next=wanted if request.method == "GET" else None))
    else:
        ctx = RequestContext(request, request.app.state.salticid)
        with suppress(*EXPECTED_ERRORS):
            ctx = identify(request)
        response = html_response(ctx, "error.html", status, code=status, message=message)
    # An unexpected error is answered outside SecurityMiddleware.
    response.headers.update(HEADERS | (getattr(error, "headers", None) or {}))
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
