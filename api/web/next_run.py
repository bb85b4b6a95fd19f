"""Which run a person sees after a decision or a skip: their own article, or the next in the inbox's order."""

from api.web.visit import Visit
from copydesk.models.requests import Action, Role
from copydesk.models.views import AuditEntry, Gate, GateKind, Run, Status

_SECONDS_TO_TAKE_EFFECT = 5
_RUNS_AT_A_TIME = 25


async def run_after(visit: Visit, entry: AuditEntry, shown: Gate | None) -> str:
    """It is the same run if its text is still to approve, if its file failed, or if one's own article goes on."""
    is_a_write = entry.action == Action.APPROVE and shown is not None and shown.kind is GateKind.WRITE
    is_to_decide_again = entry.action in (Action.EDIT, Action.BACK)
    is_quick = is_a_write or is_to_decide_again or entry.action == Action.REJECT
    run = await visit.client.get(entry.run, _SECONDS_TO_TAKE_EFFECT if is_quick else 0)
    is_about_a_part = "findings" in entry.detail or "selection" in entry.detail  # Its editor is still reading.
    if (
        is_to_decide_again
        or is_about_a_part
        or (is_quick and run.status in (Status.WAITING, Status.HALTED) and run.gate)
    ):
        return run.id
    if not is_quick and _is_own(visit, run):
        return run.id
    following = await next_to_decide(visit, shown)
    return following.id if following else run.id


async def next_to_decide(visit: Visit, gate: Gate | None) -> Run | None:
    """It never goes back to the top, where the runs are that the person has passed over."""
    client = visit.client
    cursor = client.inbox_cursor_after(await _before_edits(visit, gate)) if gate else None
    requester = visit.name if client.caller.role is Role.WRITER else None
    while True:
        waiting = await client.inbox(cursor, _RUNS_AT_A_TIME, requester)
        for run in waiting.items:
            if not (gate and run.id == gate.run) and _is_theirs_to_decide(visit, run):
                return run
        if (cursor := waiting.next) is None:
            return None


async def _before_edits(visit: Visit, gate: Gate) -> Gate:
    """An edit opens a new gate at the inbox's end, while its editor is still where the first one stood."""
    first = gate.id
    for entry in (await visit.client.audit(gate.run, newest_first=True)).items:
        if entry.code or entry.gate == gate.id or entry.action == "dismiss":
            continue
        if entry.action != Action.EDIT or entry.approver != visit.name or not entry.gate:
            break
        first = entry.gate
    return await visit.client.gate(gate.run, first) or gate


def _is_own(visit: Visit, run: Run) -> bool:
    return (run.requester or "").casefold() == visit.name.casefold()


def _is_theirs_to_decide(visit: Visit, run: Run) -> bool:
    """An editor may choose another person's title or outline, but is not led to it."""
    if run.gate and run.gate.kind in (GateKind.TITLE, GateKind.OUTLINE):
        return run.requester is None or _is_own(visit, run)
    return Action.APPROVE in visit.client.may_take(run)
