"""Why a decision for a closed gate, or a late one, is refused, and how a refusal is recorded.

The audit is kept for ever, so there is a limit to the refusals that anyone can add to it.
"""

from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

from sqlalchemy import Connection, func, select

from copydesk.common import limits
from copydesk.common.text import timestamp
from copydesk.errors import DeskError, Forbidden, Refused
from copydesk.models.views import AuditEntry
from copydesk.record import audit, submissions, tables
from copydesk.record.audit import Act
from copydesk.record.gates import GateRow, GateState
from copydesk.record.runs import RunRow

_LIMIT_REACHED = "too_many_refusals"


@dataclass(frozen=True)
class Refusal:
    code: str
    message: str

    def as_error(self, **params: int) -> DeskError:
        return (Forbidden if self.code in ("forbidden", "four_eyes") else Refused)(self.code, self.message, **params)


@dataclass(frozen=True)
class Arrival:
    """When Temporal received a signal, or a later time that is still before the gate's deadline."""

    at: datetime
    after_cancel: bool = False


def why_closed(db: Connection, run: RunRow, gate: GateRow | None) -> Refusal | None:
    if gate is None:
        return Refusal("stale_gate", "This run has no such gate; read the run again, and answer the gate it shows.")
    if gate.state == GateState.DECIDED:
        won = submissions.verdict(db, gate.submission)
        assert won is not None
        return Refusal(
            "already_decided",
            f"{won.approver} already decided this gate: {won.action}, at {timestamp(won.at)}.",
        )
    if gate.state == GateState.EXPIRED:
        return _expired(gate)
    if gate.state in (GateState.STOPPED, GateState.REPLACED):
        return Refusal("stale_gate", "The run has moved on from this gate; read the run again.")
    if gate.state == GateState.WITHDRAWN:
        return Refusal("run_closed", f"The run is {run.status}, and takes no more decisions.")
    return None


def why_late(gate: GateRow, arrival: Arrival) -> Refusal | None:
    if arrival.at >= gate.expires_at:
        return _expired(gate)
    if arrival.after_cancel:
        return Refusal("run_closed", "The run was cancelled before this decision arrived.")
    return None


def _expired(gate: GateRow) -> Refusal:
    return Refusal("expired", f"This gate expired at {timestamp(gate.expires_at)}; read the run again.")


def refuse(db: Connection, act: Act, refusal: Refusal) -> AuditEntry:
    return audit.append(db, act, refused=refusal.code, message=refusal.message)


def refuse_on_arrival(db: Connection, act: Act, refusal: Refusal, fingerprint: str) -> AuditEntry:
    """A repeat gets its first entry again. Past the run's limit there is no entry, and the refusal is raised."""
    if act.caller.channel == "temporal":  # Raw signals have their own limit, and their senders are told nothing.
        return refuse(db, act, refusal)
    entries, sent = tables.audit.c, tables.submissions
    refused = (entries.run == act.run, entries.outcome == "refused", entries.channel != "temporal")
    twin = select(entries.seq).join(sent, sent.c.entry == entries.seq).where(sent.c.fingerprint == fingerprint)
    if seq := db.scalar(twin.where(*refused, entries.code == refusal.code).limit(1)):
        return audit.get(db, seq)
    if db.scalar(select(entries.seq).where(*refused, entries.code == _LIMIT_REACHED)):
        raise refusal.as_error()
    entry = refuse(db, act, refusal)
    submissions.add(db, str(uuid4()), act, fingerprint=fingerprint, entry=entry.seq)
    if (db.scalar(select(func.count()).where(*refused)) or 0) >= limits.RECORDED_REFUSALS:
        _note_the_limit(db, act)
    return entry


def _note_the_limit(db: Connection, last: Act) -> None:
    message = (
        f"This run has refused {limits.RECORDED_REFUSALS} decisions, and records no more refused ones; "
        "a valid decision still counts."
    )
    nobody = audit.NOBODY.model_copy(update={"channel": last.caller.channel})
    refuse(db, Act(last.run, "unknown", nobody), Refusal(_LIMIT_REACHED, message))
