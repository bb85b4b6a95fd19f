"""One yes to many halted runs. Each gate gets a decision of its own, and no other kind of gate is ever answered."""

from sqlalchemy import Connection, select

from copydesk.desk import Desk
from copydesk.errors import Forbidden
from copydesk.gate import actions
from copydesk.gate.submit import submit
from copydesk.models.requests import Action, Caller, Decision, Resumption
from copydesk.models.views import GateKind, Subject
from copydesk.record import privacy
from copydesk.record.gates import GateState
from copydesk.record.rows import Row
from copydesk.record.submissions import Submission
from copydesk.record.tables import gates, runs


class _HaltedGate(Row):
    run: str
    id: str
    subject: Subject
    requester: str | None


def submit_resumption(db: Connection, desk: Desk, resumption: Resumption, caller: Caller) -> list[Submission]:
    """A stored approval for each matching gate that the caller could have approved singly, oldest run first."""
    caller, settings = caller.declaring(resumption.approver), desk.settings()
    halted = _halted(db, resumption, caller)
    allowed = [
        gate for gate in halted if Action.APPROVE in actions.allowed(caller, gate.subject, gate.requester, settings)
    ]
    if halted and not allowed:
        raise Forbidden("forbidden", "A writer may not resume these runs; ask an editor.")
    stored = []
    for gate in allowed:
        decision = Decision(gate=gate.id, action=Action.APPROVE, reason=resumption.reason)
        submission = submit(db, desk, gate.run, decision, caller)
        assert isinstance(submission, Submission), "the gate is open, and the caller may approve it"
        stored.append(submission)
    return stored


def _halted(db: Connection, resumption: Resumption, caller: Caller) -> list[_HaltedGate]:
    query = select(gates.c.run, gates.c.id, gates.c.subject, runs.c.requester).join(runs).order_by(runs.c.seq)
    query = query.where(gates.c.state == GateState.OPEN, gates.c.kind == GateKind.RESUME, privacy.visible(caller))
    if resumption.batch:
        query = query.where(runs.c.batch == resumption.batch)
    if resumption.code:
        query = query.where(gates.c.subject["error"]["code"].as_string() == resumption.code)
    return _HaltedGate.all(db.execute(query))
