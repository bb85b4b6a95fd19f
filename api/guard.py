"""What is refused before any route: a stranger at a desk with no users, and a body that is too large."""

import asyncio
import re
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.authentication import Authenticator
from api.problems import problem_of
from copydesk.common import limits
from copydesk.common.addresses import is_loopback
from copydesk.errors import DeskError, Forbidden, TooLarge

_UPLOAD_PATH = re.compile(r"/new|/runs/[^/]+/(sources|pictures)")
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    def __init__(self, app: ASGIApp, authenticator: Authenticator) -> None:
        self._app = app
        self._authenticator = authenticator

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        try:
            if (stranger := _why_foreign(request)) and not await self._authenticator.has_users():
                fix = "add a user with `copydesk user add` to serve others"
                raise Forbidden("loopback_only", f"This desk has no users, so it refuses {stranger}; {fix}.")
            # An upload has a limit of its own, and is read only once its sender is known.
            unread: list[Message] = []
            if not is_upload(request):
                unread.append({"type": "http.request", "body": await _body_of(request)})
        except DeskError as error:
            return await problem_of(error)(scope, receive, send)
        except ClientDisconnect:
            return None

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send)


def is_upload(request: Request) -> bool:
    """Whether it is one of the pages' forms that take files."""
    return request.method == "POST" and _UPLOAD_PATH.fullmatch(request.scope["path"]) is not None


def _why_foreign(request: Request) -> str | None:
    """A page on another site can make a browser call loopback, directly or by rebinding its own name."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    if not (request.client and is_loopback(request.client.host)):
        return "other computers"
    if any(header in request.headers for header in _PROXY_HEADERS):
        return "requests through a proxy"
    if not _names_loopback(host):
        return "a Host header other than loopback"
    if origin is not None and origin.lower() != f"http://{host.lower()}":
        return "requests from other sites' pages"
    return None


def _names_loopback(host: str) -> bool:
    try:
        return "@" not in host and is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


async def discard_the_rest(request: Request) -> None:
    """A client that is still sending would otherwise see a broken pipe, and never the limit."""
    with suppress(TimeoutError, RuntimeError):  # The second, if the stream has already ended.
        async with asyncio.timeout(1):
            async for _ in request.stream():
                pass


async def _body_of(request: Request) -> bytes:
    body = bytearray()
    size = int(request.headers.get("content-length", 0))
    if size <= limits.REQUEST_BODY_BYTES:
        async for chunk in request.stream():
            body += chunk
            if (size := len(body)) > limits.REQUEST_BODY_BYTES:
                break
    if size > limits.REQUEST_BODY_BYTES:
        await discard_the_rest(request)
        raise TooLarge(
            "too_large",
            f"The request has {size:,} bytes or more, and the limit is {limits.REQUEST_BODY_BYTES:,} "
            f"({limits.BRIEF_BYTES:,} for a brief); send less.",
        )
    return bytes(body)
