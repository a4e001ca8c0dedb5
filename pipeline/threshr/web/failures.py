"""Turn errors into responses that give the cause and the fix: a page, or JSON from the API."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

import duckdb
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from threshr.errors import PageNotFoundError, ThreshrError, UsageError
from threshr.web.api import is_api
from threshr.web.rendering import render

_log = logging.getLogger("threshr.web")


def explain_failures(app: FastAPI) -> None:
    for kind in (HTTPException, ThreshrError, OSError, duckdb.Error):
        app.add_exception_handler(kind, _explained)


def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _answer(request, error.status_code, error.detail, "", error.headers)
    if isinstance(error, UsageError) and not error.where:
        return _answer(request, 404 if isinstance(error, PageNotFoundError) else 400, error.cause, error.fix)
    _log.error("%s", error)
    # The API may be public, and these errors name folders and servers.
    if isinstance(error, ThreshrError) and not is_api(request.scope):
        return _answer(request, 503, f"{error.where}: {error.cause}" if error.where else error.cause, error.fix)
    return _answer(request, 503, "the crawl cannot be read or written just now.", "see the server's log.")


def _answer(request: Request, status: int, cause: str, fix: str, headers: Mapping[str, str] | None = None) -> Response:
    if is_api(request.scope):
        return JSONResponse({"error": cause, "fix": fix}, status, headers)
    response = render(request, "failure", status=status, phrase=HTTPStatus(status).phrase, cause=cause, fix=fix)
    response.status_code = status
    response.headers.update(headers or {})
    return response
