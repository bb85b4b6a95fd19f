"""The audit, and usage by day."""

from collections import Counter
from datetime import timedelta

from fastapi import Response

from api.web.routing import Visitor, page_router
from copydesk.record.tables import now

_DAYS = 30

router = page_router()


@router.get("/audit")
async def audit(visit: Visitor, cursor: str = "") -> Response:
    entries = await visit.client.audit(None, cursor or None, 50, newest_first=True)
    titles = await visit.client.titles({entry.run for entry in entries.items})
    return visit.page("audit.html", entries=entries, titles=titles)


@router.get("/usage")
async def usage(visit: Visitor) -> Response:
    days = [now().date() - timedelta(days=ago) for ago in reversed(range(_DAYS))]
    lines, tokens = (await visit.client.usage(days[0])).items, Counter[str]()
    for line in lines:
        tokens[line.day] += (line.input_tokens or 0) + (line.output_tokens or 0)
    bars = [(day.isoformat(), tokens[day.isoformat()]) for day in days]
    return visit.page("usage.html", lines=lines[::-1], bars=bars, tallest=max(tokens.values(), default=0))
