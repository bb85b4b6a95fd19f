"""Signing in with a token, and out. The token is used once, and never kept in the browser."""

import re

from fastapi import Response

from api.web.routing import Stranger, page_router
from copydesk.errors import Unauthenticated
from copydesk.record import sessions, users

router = page_router()


@router.get("/sign-in")
async def sign_in_page(visit: Stranger, next: str = "") -> Response:
    if not await visit.client.record.read(users.exist):
        return visit.go("")
    return visit.page("sign-in.html", next=next)


@router.post("/sign-in")
async def sign_in(visit: Stranger) -> Response:
    wanted = visit.field("next")
    try:
        visit.secret = await visit.client.record.write(sessions.begin, visit.field("token").strip())
    except Unauthenticated as error:
        return visit.page("sign-in.html", next=wanted, error=error)
    is_a_page = re.fullmatch(r"new|chats|audit|usage|runs(/[a-z0-9-]+(/history)?)?", wanted)
    return visit.go(wanted if is_a_page else "")


@router.post("/sign-out")
async def sign_out(visit: Stranger) -> Response:
    await visit.client.record.write(sessions.end, visit.secret)
    visit.secret = sessions.new_secret()
    return visit.go("sign-in")
