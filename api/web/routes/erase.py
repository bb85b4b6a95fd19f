"""Erasing a run. It has a page of its own, which first says what would go and what stays."""

from fastapi import Response

from api.web.forms import validated
from api.web.page_route import Visitor, page_router
from api.web.visit import Visit
from copydesk.errors import DeskError, Invalid
from copydesk.models.requests import Erasure
from copydesk.models.views import Erased

router = page_router()


@router.get("/runs/{id}/erase")
async def ask(visit: Visitor, id: str) -> Response:
    return await _ask(visit, id, None)


@router.post("/runs/{id}/erase")
async def erase(visit: Visitor, id: str) -> Response:
    if not visit.field("understood"):
        return await _ask(visit, id, Invalid("not_confirmed", "Tick the box first."))
    erasure = validated(Erasure, {"reason": visit.field("reason") or None, "approver": visit.name})
    return await _page(visit, id, await visit.client.erase(id, erasure), is_done=True)


async def _ask(visit: Visit, run: str, error: DeskError | None) -> Response:
    planned = await visit.client.erase(run, validated(Erasure, {"approver": visit.name, "dry_run": True}))
    return await _page(visit, run, planned, error=error)


async def _page(visit: Visit, run: str, erased: Erased, **context: object) -> Response:
    titles = await visit.client.titles([*erased.runs, *erased.shared_with])
    return visit.page("erase.html", id=run, erased=erased, titles=titles, **context)
