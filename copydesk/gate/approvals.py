"""Whether the audit holds a yes to a gate. Whatever leaves the desk asks this first."""

from sqlalchemy import Connection

from copydesk.gate.digest import digest_of
from copydesk.models.requests import Action
from copydesk.record import submissions
from copydesk.record.gates import GateRow


def is_approved(db: Connection, gate: GateRow) -> bool:
    """Trusts neither the workflow nor the gate's row: the audit must hold a yes to this very digest."""
    entry = submissions.verdict(db, gate.submission)
    yes = (Action.APPROVE, "counted", digest_of(gate.run, gate.nonce, gate.subject))
    return entry is not None and (entry.action, entry.outcome, entry.digest) == yes
