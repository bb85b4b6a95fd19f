"""What waits, and the list of all runs."""

from datetime import UTC, datetime

from fastapi import Response

from api.web.page_route import Visitor, Words, page_router
from api.web.routes.resume import just_resumed
from api.web.routes.run import just_decided
from copydesk.models.views import Status

_ROWS = 50

router = page_router()


@router.get("/")
async def inbox(visit: Visitor, cursor: str = "", mine: bool = False, seen: str = "", after: int = 0) -> Response:
    """The page asks again every two seconds, with the `seen` that it has."""
    client, tally = visit.client, await visit.client.tally()
    version = f"{tally.event}-{datetime.now(UTC):%H%M}-{bool(visit.settings_error)}"  # The time left changes too.
    if visit.is_htmx and seen == version:
        return Response(status_code=204)
    requester = visit.name if mine else None
    waiting = await client.inbox(cursor or None, _ROWS, requester)
    if cursor and not waiting.items:  # All the rows of a later page have closed.
        cursor, waiting = "", await client.inbox(None, _ROWS, requester)
    return visit.page(
        "parts/waiting.html" if visit.is_htmx else "inbox.html",
        waiting=waiting,
        ended=await client.lately_ended(visit.name) if visit.name and not cursor else [],
        tally=tally,
        proposed_rules=0 if visit.is_htmx else len((await client.rules("proposed")).items),
        query={name: value for name, value in {"cursor": cursor, "mine": int(mine)}.items() if value},
        version=version,
        decided=await just_decided(visit, after),
        resumed=await just_resumed(visit),
    )


@router.get("/runs")
async def all_runs(
    visit: Visitor, q: Words = "", status: str = "", requester: Words = "", approver: Words = "", cursor: str = ""
) -> Response:
    wanted = next((known for known in Status if known == status), None)
    found = await visit.client.runs(wanted, None, cursor or None, _ROWS, q, requester, approver)
    query = {"status": wanted or "", "q": q, "requester": requester, "approver": approver}
    return visit.page("runs.html", found=found, query=query)
