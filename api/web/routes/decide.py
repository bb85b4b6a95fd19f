"""The forms that change a run. What does not count is said, with who got there first, and nothing typed is lost."""

from fastapi import Response

from api.web.forms import decision_in, dismissals_in, edits_in, validated
from api.web.next_run import next_to_decide, run_after
from api.web.page_route import Visitor, page_router
from api.web.routes.run import last_counted, show
from api.web.visit import Visit
from copydesk.errors import DeskError
from copydesk.models.requests import Cancellation, Reopening
from copydesk.models.views import Gate, Pending

router = page_router()


@router.post("/runs/{id}")
async def decide(visit: Visitor, id: str) -> Response:
    shown = await visit.client.gate(id, visit.field("gate"))
    if "discard" in visit.form:
        return visit.go(f"runs/{(await visit.client.get(id)).id}")
    if "look_again" in visit.form:
        return await _again(visit, id, shown, None)
    try:
        if "dismiss" in visit.form:
            return await _dismiss(visit, id, shown)
        outcome = await visit.client.decide(id, decision_in(visit, shown))
    except DeskError as error:  # For a run that does not exist, showing it again raises that error anew.
        return await _again(visit, id, shown, error)
    if isinstance(outcome, Pending):
        return await _again(visit, id, shown, DeskError(outcome.code, outcome.detail))
    if (run := await visit.client.get(id)).kind == "chat" and await visit.client.may_read(run.id):
        return visit.go(f"runs/{run.id}?after={outcome.seq}#latest")
    return visit.go(f"runs/{await run_after(visit, outcome, shown)}?after={outcome.seq}")


async def _dismiss(visit: Visit, run: str, shown: Gate | None) -> Response:
    for dismissal in dismissals_in(visit):
        await visit.client.dismiss(shown.run if shown else run, dismissal)
    if edits_in(visit, shown):  # With no script to keep it, a redirect would lose the edit.
        return await _again(visit, run, shown, None)
    return visit.go(f"runs/{(await visit.client.get(run)).id}")


async def _again(visit: Visit, run: str, shown: Gate | None, error: DeskError | None) -> Response:
    snapshot = await visit.client.snapshot(run)
    is_overtaken = snapshot.run.gate is None or shown is None or snapshot.run.gate.id != shown.id
    typed = {name: visit.field(name) for name in ("reason", "title") if visit.field(name)} | edits_in(visit, shown)
    overtaken = await last_counted(visit, shown.run, shown.id) if is_overtaken and shown else None
    return await show(visit, snapshot, error=error, typed=typed, is_overtaken=is_overtaken, overtaken=overtaken)


@router.get("/runs/{id}/next")
async def skip(visit: Visitor, id: str) -> Response:
    run = await visit.client.get(id)
    gate = run.gate
    if gate is None and (last := await last_counted(visit, run.id)) and last.gate:
        gate = await visit.client.gate(run.id, last.gate)
    following = await next_to_decide(visit, gate)
    return visit.go(f"runs/{following.id}" if following else "")


@router.post("/runs/{id}/cancel")
async def cancel(visit: Visitor, id: str) -> Response:
    fields = {"reason": visit.field("reason") or None, "approver": visit.name}
    outcome = await visit.client.cancel(id, validated(Cancellation, fields))
    if isinstance(outcome, Pending):
        return await show(visit, await visit.client.snapshot(id), error=DeskError(outcome.code, outcome.detail))
    return visit.go(f"runs/{outcome.id}")


@router.post("/runs/{id}/reopen")
async def reopen(visit: Visitor, id: str) -> Response:
    run = await visit.client.reopen(id, validated(Reopening, {"approver": visit.name}))
    return visit.go(f"runs/{run.id}")
