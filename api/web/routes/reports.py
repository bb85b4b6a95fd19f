"""The audit, and usage by day."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Literal

from fastapi import Response

from api.web.page_route import Visitor, Words, page_router

_DAYS = 30

router = page_router()


@router.get("/audit")
async def audit(
    visit: Visitor,
    requester: Words = "",
    approver: Words = "",
    action: Words = "",
    outcome: Literal["", "counted", "refused"] = "",
    cursor: str = "",
) -> Response:
    query = {"requester": requester, "approver": approver, "action": action, "outcome": outcome}
    entries = await visit.client.audit(
        None, cursor or None, 50, True, requester=requester, approver=approver, action=action, outcome=outcome or None
    )
    runs = {entry.run for entry in entries.items}
    titles, private = await visit.client.titles(runs), await visit.client.unreadable(runs)
    return visit.page("audit.html", entries=entries, titles=titles, private=private, query=query)


@router.get("/usage")
async def usage(visit: Visitor, requester: Words = "") -> Response:
    days = [datetime.now(UTC).date() - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    report, tokens = await visit.client.usage(days[0], requester), Counter[str]()
    for line in report.items:
        tokens[line.day] += (line.input_tokens or 0) + (line.output_tokens or 0)
    bars = [(day.isoformat(), tokens[day.isoformat()]) for day in days]
    chart = {"bars": bars, "tallest": max(tokens.values(), default=0)}
    return visit.page("usage.html", lines=report.items[::-1], total=report.total, requester=requester, **chart)
