"""Decisions and cancellations as they arrive. Each is judged once, and then points at its audit entry."""

from datetime import datetime
from uuid import NAMESPACE_OID, uuid5

from pydantic import BaseModel, Field
from sqlalchemy import Connection, select

from copydesk.common.clock import now
from copydesk.models.payloads import Answer
from copydesk.models.requests import Budget, Caller
from copydesk.models.views import AuditEntry
from copydesk.record import audit
from copydesk.record.audit import Act
from copydesk.record.rows import Row, to_columns
from copydesk.record.tables import audit as entries
from copydesk.record.tables import given, submissions

CANCEL = "cancel"
STOP = "stop"
RESCHEDULE = "reschedule"


class ChatContext(BaseModel):
    """What a stop or a cancellation stores in place of an answer."""

    turn: int | None = None  # The one that is stopped.
    chat: str | None = None  # The chat with which this article is cancelled.


class Submission(Row):
    id: str
    run: str
    gate: str | None
    action: str
    reason: str | None
    caller: Caller
    answer: Answer | ChatContext | None = Field(union_mode="left_to_right")
    budget: Budget | None
    fingerprint: str | None  # The same for a repeat of the same decision by the same person.
    received_at: datetime
    entry: int | None  # In the audit, once it is judged.

    @property
    def context(self) -> ChatContext:
        return self.answer if isinstance(self.answer, ChatContext) else ChatContext()

    def as_act(self, digest: str | None = None) -> Act:
        return Act(self.run, self.action, self.caller, self.gate, digest, self.reason, self.received_at)


_INSERT = submissions.insert().returning(submissions)
_GET = select(submissions).where(*given(submissions, "id", "run"))
_UPDATE = submissions.update().where(*given(submissions, "id"))
_VERDICT = audit.ENTRIES.join(submissions, submissions.c.entry == entries.c.seq).where(*given(submissions, "id"))
_UNJUDGED = select(submissions).where(submissions.c.entry.is_(None)).order_by(submissions.c.received_at)
_UNJUDGED_OF_A_RUN = _UNJUDGED.where(*given(submissions, "run"))


def add(
    db: Connection,
    submission: str,
    act: Act,
    *,
    answer: Answer | ChatContext | None = None,
    budget: Budget | None = None,
    fingerprint: str | None = None,
    entry: int | None = None,
) -> Submission:
    row = {
        "id": submission,
        "run": act.run,
        "gate": act.gate,
        "action": act.action,
        "reason": act.reason,
        "caller": act.caller,
        "answer": answer,
        "budget": budget,
        "fingerprint": fingerprint,
        "received_at": act.at or now(),
        "entry": entry,
    }
    return Submission.one(db.execute(_INSERT, to_columns(row)))


def get(db: Connection, run: str, submission: str) -> Submission | None:
    return Submission.first(db.execute(_GET, {"its_id": submission, "its_run": run}))


def judged(db: Connection, submission: str, entry: AuditEntry) -> AuditEntry:
    db.execute(_UPDATE, {"its_id": submission, "entry": entry.seq})
    return entry


def verdict(db: Connection, submission: str | None) -> AuditEntry | None:
    return next(iter(audit.entries_in(db.execute(_VERDICT, {"its_id": submission}))), None)


def id_of_stop(chat: str, turn: int) -> str:
    return str(uuid5(NAMESPACE_OID, f"{STOP} {chat} {turn}"))


def stop_of(db: Connection, chat: str, turn: int) -> AuditEntry | None:
    """Who stopped that turn, and why, if anyone did."""
    entry = verdict(db, id_of_stop(chat, turn))
    return entry if entry and entry.code is None else None


def unjudged(db: Connection, run: str | None = None, before: datetime | None = None) -> list[Submission]:
    rows = Submission.all(db.execute(_UNJUDGED if run is None else _UNJUDGED_OF_A_RUN, {"its_run": run}))
    return [row for row in rows if before is None or row.received_at < before]
