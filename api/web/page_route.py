"""What every page's route shares: sign-in, the check of each form, errors as pages, and the security headers."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from api.guard import is_upload
from api.web.visit import Visit
from copydesk.common import limits
from copydesk.errors import DeskError, Invalid, NotFound, Unauthenticated, describe_invalid

_OWN = ("script-src", "style-src", "img-src", "frame-src", "connect-src", "form-action", "base-uri")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'" + "".join(f"; {d} 'self'" for d in _OWN),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # The Back button must not bring back a gate that is closed.
    "Vary": "Accept-Language, Cookie",
}


class _PageRoute(APIRoute):
    def __init__(self, *args: Any, methods: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, methods={*methods, "HEAD"} if "GET" in methods else methods, **kwargs)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def as_a_page(request: Request) -> Response:
            visit = request.state.visit = Visit(request)
            try:
                response = await handle(request)
            except Unauthenticated:
                response = visit.go(f"sign-in?{urlencode({'next': visit.own_page})}")
            except RequestValidationError as error:
                response = _error_page(visit, Invalid("bad_address", describe_invalid(error.errors())))
            except DeskError as error:
                response = _error_page(visit, error)
            finally:
                await visit.form.close()
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            visit.remember(response)
            return response

        return as_a_page


def _error_page(visit: Visit, error: DeskError) -> Response:
    if visit.is_htmx and visit.request.method == "POST":
        return visit.page("parts/problem.html", error=error)
    return visit.page("error.html", error.status, error=error)


def missing_page(request: Request) -> Response:
    response = _error_page(Visit(request), NotFound("bad_address", "There is no such page."))
    response.headers.update(_HEADERS)
    return response


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute)


async def _anyone(request: Request) -> Visit:
    """Its form is read, and is still to be checked."""
    visit: Visit = request.state.visit
    if request.method == "POST":
        await visit.read_form(limits.UPLOAD_BYTES if is_upload(request) else limits.REQUEST_BODY_BYTES)
    return visit


async def _signed_in(request: Request) -> Visit:
    visit: Visit = request.state.visit
    await visit.identify()
    await _anyone(request)
    if request.method == "POST":
        await visit.check_form()
    return visit


Words = Annotated[str, Query(max_length=200)]
Stranger = Annotated[Visit, Depends(_anyone)]
Visitor = Annotated[Visit, Depends(_signed_in)]
