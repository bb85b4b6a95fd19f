"""The history of a run's story: each start, model call, tool call, decision and notice, in the order of time."""

from fastapi import Response

from api.web.page_route import Visitor, page_router
from copydesk.temporal import connection

router = page_router()


@router.get("/runs/{id}/history")
async def history(visit: Visitor, id: str) -> Response:
    snapshot, happened = await visit.client.snapshot(id), await visit.client.history(id)
    timeline = [
        *((start.at, "start", start) for start in happened.starts),
        *((call.started_at, "call", call) for call in happened.calls),
        *((call.at, "tool", call) for call in happened.tool_calls if call.at),
        *((entry.at, "decision", entry) for entry in happened.decisions),
        *((notice.at, "notice", notice) for notice in happened.notices),
    ]
    return visit.page(
        "history.html",
        snapshot=snapshot,
        run=snapshot.run,
        timeline=sorted(timeline, key=lambda item: item[0]),
        hidden=await visit.client.hidden([snapshot.run.parent, *(start.run for start in happened.starts)]),
        in_temporal=connection.page_of(visit.client.desk, snapshot.run.id),
    )


@router.get("/runs/{id}/calls/{call}")
async def exchange(visit: Visitor, id: str, call: int) -> Response:
    found = await visit.client.exchange(id, call)
    return visit.page("parts/exchange.html" if visit.is_htmx else "exchange.html", exchange=found)
