"""Every error leaves the API as `application/problem+json`, with a `code` and a `detail`."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from copydesk.errors import DeskError, Invalid, describe_invalid
from copydesk.models.views import Problem

MEDIA_TYPE = "application/problem+json"


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {MEDIA_TYPE: {"schema": Problem.model_json_schema()}}
    return {status: {"description": HTTPStatus(status).phrase, "content": content} for status in statuses}


def problem_of(error: DeskError, status: int | None = None) -> JSONResponse:
    body = Problem.of(error, status)
    headers = {"WWW-Authenticate": "Bearer"} if body.status == 401 else {}
    if seconds := error.params.get("retry_after"):
        headers["Retry-After"] = str(seconds)
    return JSONResponse(body.model_dump(mode="json"), body.status, headers, MEDIA_TYPE)


def render_errors(app: FastAPI) -> None:
    @app.exception_handler(DeskError)
    async def desk_error(_: Request, error: DeskError) -> JSONResponse:
        return problem_of(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        if first["type"] == "json_invalid" or (first["loc"] == ("body",) and first["type"] != "value_error"):
            return problem_of(_not_an_object())
        return problem_of(Invalid("invalid_request", describe_invalid(error.errors())))

    @app.exception_handler(HTTPException)
    async def http_error(request: Request, error: HTTPException) -> Response:
        if error.status_code == 404 and "text/html" in request.headers.get("accept", ""):
            page: Response = app.state.missing_page(request)
            return page
        if error.status_code == 400:  # FastAPI's answer to a body that is not UTF-8, or is nested too deep.
            return problem_of(_not_an_object())
        status = HTTPStatus(error.status_code)
        response = problem_of(DeskError(status.name.lower(), f"{status.phrase}; /docs lists the routes."), status)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(Exception)
    async def unexpected(_: Request, error: Exception) -> JSONResponse:
        detail = f"copydesk itself failed ({type(error).__name__}); see the API's log."
        return problem_of(DeskError("internal_error", detail))


def _not_an_object() -> Invalid:
    return Invalid("invalid_request", 'Send one JSON object, in UTF-8, with "Content-Type: application/json".')
