"""Signing in with a token, and out. The token is used once, and never kept in the browser."""

from contextlib import suppress

from fastapi import Response

from api.web.page_route import Stranger, page_router
from api.web.visit import forged, page_at
from copydesk.errors import TooMany, Unauthenticated
from copydesk.record import sessions

router = page_router()


@router.get("/sign-in")
async def sign_in_page(visit: Stranger, next: str = "") -> Response:
    if not await visit.door.has_users():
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
    token = visit.field("token").strip()
    try:
        person = (await visit.door.with_token(visit.request, token, "web")).caller
    except (Unauthenticated, TooMany) as error:
        return visit.page("sign-in.html", next=wanted, error=error)
    with suppress(Unauthenticated):
        await visit.identify()
    # A second session for the same person would outdate the forms in their other tabs.
    if not visit.person or visit.client.caller.name != person.name:
        visit.secret = await visit.door.begin_session(token)
        await visit.door.end_session(earlier)
    return visit.go(page_at(wanted))


@router.post("/sign-out")
async def sign_out(visit: Stranger) -> Response:
    await visit.check_form()
    await visit.door.end_session(visit.secret)
    visit.secret = sessions.new_secret()
    return visit.go("sign-in")
