"""Converts every exception to a response: JSON under /api, and an HTML page elsewhere."""

import logging
from collections.abc import Callable
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import Field
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from pennant.errors import (
    BadInputError,
    BusyError,
    ModelError,
    NoOddsError,
    NotFoundError,
    PennantError,
    UnknownTeamError,
)
from pennant.reports.base import Report
from pennant.services.queries.archive_reader import EmptyArchiveError
from pennant.store.database import DatabaseError
from pennant.text import quote_untrusted
from pennant.web.middleware.response_headers import add_standard_headers
from pennant.web.urls import get_route_path

log = logging.getLogger(__name__)


class Problem(Report):
    """Why a request failed."""

    status: int = Field(examples=[404])
    """The HTTP status code."""
    error: str = Field(examples=["not_found"])
    """The name of that status, in snake case."""
    message: str = Field(examples=["No team went by 'SEA' in 1951."])
    """What went wrong, in words fit to show to a user."""
    demo: bool
    """True when the site is serving a made-up season."""


ErrorPageRenderer = Callable[[Request, int, str], Response]
NoOddsPageRenderer = Callable[[Request, NoOddsError | EmptyArchiveError], Response]


def register_error_handlers(
    app: FastAPI, render_error: ErrorPageRenderer, render_no_odds: NoOddsPageRenderer, is_demo: bool
) -> ASGIApp:
    """Register exception handlers on `app`, and return an ASGI application that always sends a 429.

    Args:
        app: The application. Its errors under /api are sent as a JSON `Problem`.
        render_error: Renders the page for any other error, from the request, status and message.
        render_no_odds: Renders the page for `NoOddsError` and `EmptyArchiveError`.
        is_demo: Whether to mark the responses as coming from a demo.
    """

    def build_error_response(request: Request, error: Exception) -> Response:
        status, message = _classify_error(error)
        if isinstance(error, UnknownTeamError) and request.path_params:
            # The unknown team is in the path, not in the query.
            status = HTTPStatus.NOT_FOUND
        if get_route_path(request).startswith("/api/"):
            problem = Problem(
                status=status, error=status.name.lower(), message=message, demo=is_demo
            )
            response: Response = JSONResponse(problem.model_dump(), status)
        elif isinstance(error, NoOddsError | EmptyArchiveError):
            response = render_no_odds(request, error)
        elif isinstance(error, RequestValidationError):
            response = render_error(request, status, _format_validation_error(error))
        else:
            response = render_error(request, status, message)
        response.headers.update(_build_error_headers(error))
        add_standard_headers(response.headers, is_demo)  # A 500 bypasses the middleware.
        return response

    async def send_busy_response(scope: Scope, receive: Receive, send: Send) -> None:
        await build_error_response(Request(scope), BusyError())(scope, receive, send)

    for error_type in (PennantError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(error_type, build_error_response)
    return send_busy_response


def _classify_error(error: Exception) -> tuple[HTTPStatus, str]:
    """Return the HTTP status and the client-facing message for `error`."""
    match error:
        case NotFoundError():
            return HTTPStatus.NOT_FOUND, str(error)
        case BadInputError():
            return HTTPStatus.BAD_REQUEST, str(error)
        case BusyError():
            return HTTPStatus.TOO_MANY_REQUESTS, str(error)
        case DatabaseError() | ModelError():
            # The full message may have private details, so it is only logged.
            log.warning("%s", error)
            return HTTPStatus.SERVICE_UNAVAILABLE, error.public_message
        case PennantError():
            return HTTPStatus.SERVICE_UNAVAILABLE, str(error)
        case RequestValidationError():
            messages = (f"{detail['loc'][1]}: {detail['msg']}." for detail in error.errors())
            return HTTPStatus.BAD_REQUEST, " ".join(dict.fromkeys(messages))
        case HTTPException(status_code=HTTPStatus.NOT_FOUND):
            return HTTPStatus.NOT_FOUND, "Pennant has nothing at that address."
        case HTTPException(status_code=HTTPStatus.METHOD_NOT_ALLOWED):
            return HTTPStatus.METHOD_NOT_ALLOWED, "Pennant can only be read, with GET or HEAD."
        case HTTPException():
            return HTTPStatus(error.status_code), error.detail
    return HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong here. It has been logged."


def _format_validation_error(error: RequestValidationError) -> str:
    detail = error.errors()[0]
    value, name = quote_untrusted(str(detail["input"])), detail["loc"][1]
    return f"The address gives {value} as its `{name}`, which this page does not understand."


def _build_error_headers(error: Exception) -> dict[str, str]:
    if isinstance(error, BusyError | DatabaseError):
        return {"Retry-After": "1"}
    return dict(error.headers or {}) if isinstance(error, HTTPException) else {}
