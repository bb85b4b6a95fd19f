"""Signing in with a token, and out. The token is used once, and never kept in the browser."""

from contextlib import suppress

from fastapi import Response

from api.web.routing import Stranger, page_router
from api.web.visit import forged, page_at
from copydesk.errors import Unauthenticated
from copydesk.record import sessions, users

router = page_router()


@router.get("/sign-in")
async def sign_in_page(visit: Stranger, next: str = "") -> Response:
    if not await visit.client.record.read(users.exist):
        return visit.go(page_at(next))
    if next:
        with suppress(Unauthenticated):  # Another tab may have signed in since this one was sent here.
            await visit.identify()
            return visit.go(page_at(next))
    return visit.page("sign-in.html", next=next)


@router.post("/sign-in")
async def sign_in(visit: Stranger) -> Response:
    wanted, earlier = visit.field("next"), visit.secret
    # A sign-in in another tab outdates this form's token, so the browser's word does as well.
    if not (visit.has_form_token or visit.is_from_our_page):
        return visit.page("sign-in.html", 403, next=wanted, error=forged())
    token, record = visit.field("token").strip(), visit.client.record
    try:
        person = await record.read(users.authenticate, token, "web")
    except Unauthenticated as error:
        return visit.page("sign-in.html", next=wanted, error=error)
    with suppress(Unauthenticated):
        await visit.identify()
    # A second session for the same person would outdate the forms in their other tabs.
    if not visit.person or visit.client.caller.name != person.name:
        visit.secret = await record.write(sessions.begin, token)
        await record.write(sessions.end, earlier)
    return visit.go(page_at(wanted))


@router.post("/sign-out")
async def sign_out(visit: Stranger) -> Response:
    await visit.check_form()
    await visit.client.record.write(sessions.end, visit.secret)
    visit.secret = sessions.new_secret()
    return visit.go("sign-in")
