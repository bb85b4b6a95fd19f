"""One request from a browser: who sent it, in which language, and whether its form came from our own page."""

import hmac
import re
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import quote, unquote

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

from api.authentication import door_of
from api.guard import discard_the_rest
from api.web.jinja import templates
from copydesk import permissions
from copydesk.client import Copydesk
from copydesk.common import limits
from copydesk.common.login import login_name
from copydesk.common.text import one_line, sha256
from copydesk.common.translation import Language
from copydesk.errors import DeskError, Forbidden, Invalid, TooLarge, Unauthenticated
from copydesk.models.requests import Caller
from copydesk.record import sessions

_NAME_COOKIE = "copydesk-name"
_PAGE = re.compile(
    r"new|chats|calendar|rules|audit|usage|runs(/[a-z0-9-]+(/history|/versions|/erase|/(sources|calls)/[0-9]+)?)?"
)
_PREFERENCE = re.compile(r"(?:^|,)\s*(en|zh)\b[^,;]*(?:;\s*q=([01](?:\.\d{0,3})?))?", re.IGNORECASE)


def language_of(accepted: str) -> Language:
    best = max(_PREFERENCE.findall(accepted[:500]), key=lambda found: float(found[1] or 1), default=("en", ""))
    return "zh" if best[0].lower() == "zh" else "en"


def page_at(address: str) -> str:
    """The page of ours that a path and its query belong to, or else the inbox. It can lead to no other site."""
    path, _, query = address.partition("?")
    page = _PAGE.match(path)
    return (page[0] if page else "") + (f"?{quote(query, safe='=&%+', errors='replace')}" if query else "")


class Visit:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.door = door_of(request)
        self._client: Copydesk | None = None
        self.language = language_of(request.headers.get("accept-language", ""))
        self.form = FormData()
        # Tells the script that keeps what is typed whose it is. It is empty until the visitor is known.
        self.person = ""
        # A browser shares cookies among a host's ports, and each port may be another desk.
        self._cookie = f"copydesk-{request.url.port or 'session'}"
        self.secret = request.cookies.get(self._cookie) or sessions.new_secret()
        # Every link is relative to this, and so holds under any prefix that a proxy adds.
        self.root = "../" * (request.scope["path"].count("/") - 1) or "./"

    @property
    def client(self) -> Copydesk:
        """There is none until the visitor is known, so a page that forgets to ask can show and do nothing."""
        if self._client is None:
            raise Unauthenticated("signed_out", "This browser is not signed in; sign in with your token.")
        return self._client

    @property
    def user(self) -> Caller | None:
        """Who is signed in, on a desk that has users."""
        return self._client.caller if self._client and self._client.caller.role else None

    @property
    def may_erase(self) -> bool:
        return permissions.may_erase(self.client.caller)

    @cached_property
    def settings_error(self) -> DeskError | None:
        try:
            self.door.desk.settings()
        except DeskError as error:
            return error
        return None

    @property
    def is_htmx(self) -> bool:
        return "hx-request" in self.request.headers

    @property
    def own_page(self) -> str:
        """Where to come back to: this page, or the one whose form or poll this is."""
        shown = self.request.headers.get("hx-current-url")
        query = self.request.url.query if shown is None else shown.partition("#")[0].partition("?")[2]
        return page_at(f"{self.request.scope['path'].lstrip('/')}?{query}")

    @property
    def is_from_our_page(self) -> bool:
        """By the browser's own word, which a page of another site cannot change."""
        headers = self.request.headers
        if "sec-fetch-site" in headers:
            return headers["sec-fetch-site"] == "same-origin"
        return headers.get("origin", "").partition("://")[2] == self.request.url.netloc

    @property
    def has_form_token(self) -> bool:
        return hmac.compare_digest(self.field("form_token").encode(errors="replace"), self.form_token.encode())

    @property
    def form_token(self) -> str:
        return sha256(f"form:{self.secret}".encode(errors="replace"))

    @property
    def name(self) -> str:
        """Where there are no users, whoever this browser says. It is on the desk's own computer."""
        said = self.field("approver") or unquote(self.request.cookies.get(_NAME_COOKIE, ""))
        return self.client.caller.name or one_line(said) or login_name()

    def field(self, name: str) -> str:
        """A browser sends every line break as CRLF."""
        return value.replace("\r\n", "\n") if isinstance(value := self.form.get(name), str) else ""

    def files(self, name: str) -> list[UploadFile]:
        return [file for file in self.form.getlist(name) if isinstance(file, UploadFile) and file.filename]

    async def identify(self) -> None:
        self._client = await self.door.in_session(self.secret)
        self.person = sha256(f"person:{self.client.caller.name or ''}".encode())[:16]

    async def read_form(self, most_bytes: int) -> None:
        if self.request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
            raise forged()
        if int(self.request.headers.get("content-length", most_bytes + 1)) > most_bytes:
            await discard_the_rest(self.request)
            raise TooLarge("too_large", f"A form may have {most_bytes:,} bytes, and must state its size; send less.")
        try:
            most_files = limits.SOURCES + limits.PICTURES
            self.form = await self.request.form(max_files=most_files, max_part_size=limits.REQUEST_BODY_BYTES)
        except HTTPException as error:
            raise Invalid("invalid_request", error.detail) from None

    async def check_form(self) -> None:
        if not self.has_form_token:
            await self.form.close()
            self.form = FormData()  # It may be that of whoever was signed in before, so none of it is shown.
            raise forged()

    def page(self, template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
        """A form that is shown again with its problem is a 200, as browsers expect."""
        return HTMLResponse(templates(self.language).get_template(template).render(context, visit=self), status)

    def go(self, path: str) -> Response:
        if self.is_htmx:
            return Response(headers={"HX-Redirect": f"./{path}"})
        return RedirectResponse(self.root + path, 303)

    def remember(self, response: Response) -> None:
        cookies = {self._cookie: self.secret}
        if self.field("approver") and not self.user:
            cookies[_NAME_COOKIE] = quote(self.name[:200])
        for name, value in cookies.items():
            if value != self.request.cookies.get(name):
                seconds = int(sessions.LIFETIME.total_seconds())
                # Lax, so that the link in a notice opens signed in.
                response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=self._is_behind_tls())

    def _is_behind_tls(self) -> bool:
        with suppress(DeskError):
            public = self.door.desk.settings().public_url or ""
            return public.startswith(f"https://{self.request.url.hostname}")
        return False


def forged() -> Forbidden:
    return Forbidden("forged_form", "This form did not come from this desk's own page; load the page again.")
