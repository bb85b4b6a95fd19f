"""What is done to a piece after its approval, and the list of what is scheduled and what went out."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from datetime import date, tzinfo

from fastapi import Response

from api.web.forms import validated
from api.web.package_form import destinations_in, time_in
from api.web.page_route import Visitor, Words, page_router
from api.web.routes.run import show
from api.web.visit import Visit
from copydesk.common import limits
from copydesk.common.clock import now
from copydesk.editorial.typed_times import zone_named
from copydesk.errors import DeskError
from copydesk.models.requests import Adaptation, Correction, Rescheduling, Retraction
from copydesk.models.views import Delivery, Pending, Run

_ROWS = 100
_SECONDS_TO_REACH_A_GATE = 5

router = page_router()


@router.post("/runs/{id}/reschedule")
async def reschedule(visit: Visitor, id: str) -> Response:
    def asked() -> Rescheduling:
        return validated(Rescheduling, _given(visit, "reason") | {"publish_at": time_in(visit)})

    return await _follow(visit, id, "reschedule", lambda: visit.client.reschedule(id, asked()))


@router.post("/runs/{id}/correct")
async def correct(visit: Visitor, id: str) -> Response:
    fields = _given(visit, "note") | {"reason": visit.field("reason")}
    return await _follow(visit, id, "correct", lambda: visit.client.correct(id, validated(Correction, fields)))


@router.post("/runs/{id}/retract")
async def retract(visit: Visitor, id: str) -> Response:
    fields = _given(visit) | {"reason": visit.field("reason")}
    return await _follow(visit, id, "retract", lambda: visit.client.retract(id, validated(Retraction, fields)))


@router.post("/runs/{id}/adapt")
async def adapt(visit: Visitor, id: str) -> Response:
    fields = _given(visit, "profile", "language", "length", "brief") | {"destinations": destinations_in(visit) or None}
    return await _follow(visit, id, "adapt", lambda: visit.client.adapt(id, validated(Adaptation, fields)))


def _given(visit: Visit, *names: str) -> dict[str, object]:
    return {name: visit.field(name).strip() or None for name in names} | {"approver": visit.name}


async def _follow(visit: Visit, id: str, form: str, act: Callable[[], Awaitable[Run | Pending]]) -> Response:
    """To the run that comes of it. After a refusal the form is shown again, open, with what was typed."""
    try:
        if isinstance(run := await act(), Pending):
            raise DeskError(run.code, run.detail)
    except DeskError as error:
        return await show(visit, await visit.client.snapshot(id), error=error, sent_back=form)
    await visit.client.get(run.id, 0 if form == "adapt" else _SECONDS_TO_REACH_A_GATE)
    return visit.go(f"runs/{run.id}")


@router.get("/calendar")
async def calendar(visit: Visitor, zone: Words = "", cursor: str = "") -> Response:
    in_zone, present = zone_named(zone or "UTC"), now()
    coming = [] if cursor else (await visit.client.deliveries(since=present, limit=limits.PAGE_ITEMS)).items
    past = await visit.client.deliveries(until=present, cursor=cursor or None, limit=_ROWS)
    days = {"coming": _by_day(reversed(coming), in_zone), "gone": _by_day(past.items, in_zone)}
    return visit.page("calendar.html", past=past, zone=zone, in_zone=in_zone, **days)


def _by_day(deliveries: Iterable[Delivery], zone: tzinfo) -> dict[date, dict[str, list[Delivery]]]:
    """And within a day by run, in the order given."""
    days: dict[date, dict[str, list[Delivery]]] = defaultdict(lambda: defaultdict(list))
    for delivery in deliveries:
        days[delivery.at.astimezone(zone).date()][delivery.run].append(delivery)
    return days
