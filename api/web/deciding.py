"""The forms that change a run. What does not count is said, with who got there first, and nothing typed is lost."""

from fastapi import Response

from api.web.forms import decision_in, edits_in, validated
from api.web.routing import Visitor, page_router
from api.web.run_page import last_counted, show
from api.web.visit import Visit
from copydesk.chat import privacy
from copydesk.errors import DeskError, NotFound
from copydesk.models.requests import Action, Cancellation, Reopening, Role
from copydesk.models.views import AuditEntry, Gate, GateKind, Pending, Status

_SECONDS_TO_TAKE_EFFECT = 5

router = page_router()


@router.post("/runs/{id}")
async def decide(visit: Visitor, id: str) -> Response:
    shown = await visit.client.gate(id, visit.field("gate"))
    if "look_again" in visit.form:
        return await _again(visit, id, shown, None)
    try:
        outcome = await visit.client.decide(id, decision_in(visit, shown))
    except NotFound:
        raise
    except DeskError as error:
        return await _again(visit, id, shown, error)
    if isinstance(outcome, Pending):
        return await _again(visit, id, shown, DeskError(outcome.code, outcome.detail))
    if (run := await visit.client.get(id)).kind == "chat" and privacy.may_read(visit.client.caller, run):
        return visit.go(f"runs/{run.id}?after={outcome.seq}#latest")
    return visit.go(f"{await _where_next(visit, outcome, shown)}?after={outcome.seq}")


async def _again(visit: Visit, run: str, shown: Gate | None, error: DeskError | None) -> Response:
    snapshot = await visit.client.snapshot(run)
    is_overtaken = snapshot.run.gate is None or shown is None or snapshot.run.gate.id != shown.id
    typed = {name: visit.field(name) for name in ("reason", "title") if visit.field(name)} | edits_in(visit, shown)
    overtaken = await last_counted(visit, shown.run, shown.id) if is_overtaken and shown else None
    return await show(visit, snapshot, error=error, typed=typed, is_overtaken=is_overtaken, overtaken=overtaken)


async def _where_next(visit: Visit, entry: AuditEntry, shown: Gate | None) -> str:
    """The next that waits for this person. It is this run if its edit is still to approve, or its file failed."""
    client, here = visit.client, f"runs/{entry.run}"
    is_a_write = entry.action == Action.APPROVE and shown is not None and shown.kind is GateKind.WRITE
    if is_a_write or entry.action in (Action.EDIT, Action.REJECT):
        run = await client.get(entry.run, _SECONDS_TO_TAKE_EFFECT)
        if run.status is Status.WAITING and run.gate:
            return here
    waiting = await client.inbox(limit=20, requester=visit.name if client.caller.role is Role.WRITER else None)
    for run in waiting.items:
        if run.id != entry.run and {Action.PICK, Action.APPROVE} & set(client.may_take(run)):
            return f"runs/{run.id}"
    return here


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
