"""Setting a finding aside. It is an entry in the audit and no decision, so the workflow is not told."""

from sqlalchemy import Connection

from copydesk import permissions
from copydesk.errors import Invalid, Refused
from copydesk.gate import actions
from copydesk.gate.answers import findings_named
from copydesk.models.requests import Caller, Dismissal
from copydesk.models.views import AuditEntry, GateKind
from copydesk.record import audit, gate_findings, gates, runs
from copydesk.record.audit import DISMISS, Act


def dismiss(db: Connection, run_id: str, dismissal: Dismissal, caller: Caller) -> AuditEntry:
    """A finding that was dismissed before gives that entry again."""
    run = runs.longest_waiting_child(db, run_id) or runs.get(db, run_id)  # A chat shows its article's gate.
    caller = caller.declaring(dismissal.approver)
    actions.check_named(caller)
    permissions.check_may_manage(caller, run.requester)
    if not dismissal.reason:
        raise Invalid("reason_required", 'To dismiss a finding, say why it needs no change in "reason".')
    gate = gates.latest(db, run.id, GateKind.WRITE)
    if gate is None or gate.state != gates.GateState.OPEN:
        raise Refused("no_open_gate", "This run has no draft that waits for approval; read the run again.")
    (found,) = findings_named(db, gate, [dismissal.finding])
    if found.dismissed:
        return gate_findings.dismissal_entries(db, run.id)[found.id]
    # The audit outlives an erasure, so it names the finding and does not quote it.
    act = Act(run.id, DISMISS, caller, gate.id, gate.digest, dismissal.reason)
    return audit.append(db, act, finding=found.id, check=found.check)
