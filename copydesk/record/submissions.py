"""Decisions and cancellations as they arrive. Each is judged once, and then points at its audit entry."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from sqlalchemy import Connection, select

from copydesk.models.requests import Caller
from copydesk.models.views import AuditEntry
from copydesk.record import audit
from copydesk.record.audit import Act
from copydesk.record.tables import AnyRow, given, now, submissions
from copydesk.record.tables import audit as entries

CANCEL = "cancel"
STOP = "stop"

_INSERT = submissions.insert().returning(submissions)
_GET = select(submissions).where(*given(submissions, "id", "run"))
_UPDATE = submissions.update().where(*given(submissions, "id"))
_VERDICT = audit.ENTRIES.join(submissions, submissions.c.entry == entries.c.seq).where(*given(submissions, "id"))
_UNJUDGED = select(submissions).where(submissions.c.entry.is_(None)).order_by(submissions.c.received_at)
_UNJUDGED_OF_A_RUN = _UNJUDGED.where(*given(submissions, "run"))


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
    return db.execute(_INSERT, row).one()


def get(db: Connection, run: str, submission: str) -> AnyRow | None:
    return db.execute(_GET, {"its_id": submission, "its_run": run}).first()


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
    db.execute(_UPDATE, {"its_id": submission, "entry": entry.seq})
    return entry


def verdict(db: Connection, submission: str) -> AuditEntry | None:
    row = db.execute(_VERDICT, {"its_id": submission}).first()
    return None if row is None else audit.entry_of(row)


def id_of_stop(chat: str, turn: int) -> str:
    return str(uuid5(NAMESPACE_OID, f"{STOP} {chat} {turn}"))


def stop_of(db: Connection, chat: str, turn: int) -> AuditEntry | None:
    """Who stopped that turn, and why, if anyone did."""
    entry = verdict(db, id_of_stop(chat, turn))
    return entry if entry and entry.code is None else None


def unjudged(db: Connection, run: str | None = None, before: datetime | None = None) -> Sequence[AnyRow]:
    rows = db.execute(_UNJUDGED if run is None else _UNJUDGED_OF_A_RUN, {"its_run": run})
    return [row for row in rows if before is None or row.received_at < before]
