"""The outbox. A notice is stored with its gate or its run's end, in one transaction, and sent apart from the run."""

from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection, bindparam, func, select

from copydesk.common.clock import now
from copydesk.models.views import GateKind, Halt, Notice, Status
from copydesk.record.audit import REPORTS_OF_DELIVERIES
from copydesk.record.gates import GateState
from copydesk.record.privacy import CHAT_LABEL
from copydesk.record.rows import Row
from copydesk.record.tables import audit, gates, notices, runs

ENDED = "ended"
_EARLIEST_REMINDER = timedelta(days=1)
_INSERT = notices.insert()


class NoticeState(StrEnum):
    DUE = "due"
    SENT = "sent"
    FAILED = "failed"
    DROPPED = "dropped"  # Its gate closed, or its addresses were taken away, before it could be sent.


class DueNotice(Row):
    """A notice, with what its message says of its gate, or of its run's end."""

    id: int
    run: str
    occasion: str
    recipient: str
    tries: int
    reached: list[str]  # A hash of each address that has taken it.
    at: datetime

    title: str | None
    brief: str
    requester: str | None
    batch: str | None
    status: Status

    kind: GateKind | None
    gate_state: GateState | None
    expires_at: datetime | None
    target: str | None  # The gate's tool or path.
    halt: Halt | None

    approver: str | None  # Who ended the run, and why.
    reason: str | None


def plan(db: Connection, run: str, gate_number: int, recipients: list[str], expires_at: datetime) -> None:
    opened_at = now()
    times = {"opened": opened_at, "reminder": expires_at - min((expires_at - opened_at) / 4, _EARLIEST_REMINDER)}
    for recipient in recipients:
        for occasion, at in times.items():
            _add(db, run=run, gate_number=gate_number, recipient=recipient, occasion=occasion, at=at)


def plan_the_end(db: Connection, run: str, recipient: str) -> None:
    _add(db, run=run, gate_number=0, recipient=recipient, occasion=ENDED, at=now())  # No gate has that number.


def _add(db: Connection, **columns: object) -> None:
    db.execute(_INSERT, {"state": NoticeState.DUE, "tries": 0, "reached": [], **columns})


_COUNTED = (audit.c.code.is_(None), *(audit.c.action != report for report in REPORTS_OF_DELIVERIES))
_ENDING = select(func.max(audit.c.seq)).where(audit.c.run == notices.c.run, *_COUNTED).correlate(notices)
_ending = audit.alias()
_DUE = (
    select(
        notices,
        *(gates.c.kind, gates.c.state.label("gate_state"), gates.c.expires_at),
        func.coalesce(gates.c.subject["tool"].as_string(), gates.c.path).label("target"),
        gates.c.subject["error"].label("halt"),
        *(runs.c.title, runs.c.requester, runs.c.batch, runs.c.status),
        *(_ending.c.approver, _ending.c.reason),
        func.coalesce(func.substr(runs.c.request["brief"].as_string(), 1, 300), CHAT_LABEL).label("brief"),
    )
    .join(runs, runs.c.id == notices.c.run)
    .outerjoin(gates, (gates.c.run == notices.c.run) & (gates.c.number == notices.c.gate_number))
    .outerjoin(_ending, (notices.c.occasion == ENDED) & (_ending.c.seq == _ENDING.scalar_subquery()))
    .where(notices.c.state == NoticeState.DUE, notices.c.at <= bindparam("now"))
    .order_by(notices.c.at)
)


def due(db: Connection) -> list[DueNotice]:
    return DueNotice.all(db.execute(_DUE, {"now": now()}))


def is_working(db: Connection, batch: str) -> bool:
    working = select(runs.c.seq).where(runs.c.status == Status.WORKING, runs.c.batch == batch)
    return db.scalar(working.limit(1)) is not None


def was_told_since(db: Connection, recipient: str, batch: str, of_ends: bool, moment: datetime) -> bool:
    sent = (notices.c.state == NoticeState.SENT, notices.c.at > moment, notices.c.recipient == recipient)
    alike = (runs.c.batch == batch, notices.c.occasion == ENDED if of_ends else notices.c.occasion != ENDED)
    return db.scalar(select(notices.c.id).join(runs).where(*sent, *alike).limit(1)) is not None


def claim(db: Connection, ids: list[int], until: datetime) -> set[int]:
    """Those that no other worker has taken. If this one dies, they fall due again."""
    unclaimed = (notices.c.id.in_(ids), notices.c.state == NoticeState.DUE, notices.c.at <= now())
    claiming = notices.update().where(*unclaimed).values(at=until, tries=notices.c.tries + 1)
    return set(db.scalars(claiming.returning(notices.c.id)))


def update(db: Connection, ids: list[int], /, **values: object) -> None:
    db.execute(notices.update().where(notices.c.id.in_(ids)).values(values))


def of(db: Connection, run: str) -> list[Notice]:
    tried = select(notices).where(notices.c.run == run, notices.c.tries > 0).order_by(notices.c.id)
    found = [Notice.model_validate(row._asdict()) for row in db.execute(tried)]
    for notice in found:
        notice.recipient = notice.recipient or None
        if notice.state == NoticeState.SENT.value:  # The problem of an earlier try is over.
            notice.problem = None
    return found
