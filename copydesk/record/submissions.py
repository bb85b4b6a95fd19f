"""Decisions and cancellations as they arrive. Each is judged once, and then points at its audit entry."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from copydesk.models.requests import Caller
from copydesk.models.views import AuditEntry
from copydesk.record import audit
from copydesk.record.audit import Act
from copydesk.record.tables import AnyRow, now, submissions

CANCEL = "cancel"


def add(db: Connection, submission: str, act: Act, **fields: Any) -> AnyRow:
    row = {
        "id": submission,
        "run": act.run,
        "gate": act.gate,
        "action": act.action,
        "reason": act.reason,
        "caller": act.caller.model_dump(mode="json"),
        "received_at": act.at or now(),
        **fields,
    }
    return db.execute(submissions.insert().returning(submissions), row).one()


def get(db: Connection, run: str, submission: str) -> AnyRow | None:
    return db.execute(select(submissions).where(submissions.c.id == submission, submissions.c.run == run)).first()


def act_of(submission: AnyRow, digest: str | None) -> Act:
    return Act(
        run=submission.run,
        action=submission.action,
        caller=Caller.model_validate(submission.caller),
        gate=submission.gate,
        digest=digest,
        reason=submission.reason,
        at=submission.received_at,
    )


def judged(db: Connection, submission: str, entry: AuditEntry) -> AuditEntry:
    db.execute(submissions.update().where(submissions.c.id == submission).values(entry=entry.seq))
    return entry


def verdict(db: Connection, submission: str) -> AuditEntry | None:
    seq = db.scalar(select(submissions.c.entry).where(submissions.c.id == submission))
    return None if seq is None else audit.get(db, seq)


def unjudged(db: Connection, run: str | None = None, before: datetime | None = None) -> Sequence[AnyRow]:
    query = select(submissions).where(submissions.c.entry.is_(None)).order_by(submissions.c.received_at)
    if run is not None:
        query = query.where(submissions.c.run == run)
    if before is not None:
        query = query.where(submissions.c.received_at < before)
    return db.execute(query).all()
