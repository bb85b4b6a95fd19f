"""The outbox. A notice is stored with its gate, in one transaction, and sent apart from the run."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum

from sqlalchemy import Connection, bindparam, func, select

from copydesk.models.views import Notice, Status
from copydesk.record.tables import AnyRow, gates, notices, now, runs

_EARLIEST_REMINDER = timedelta(days=1)


class State(StrEnum):
    DUE = "due"
    SENT = "sent"
    FAILED = "failed"
    DROPPED = "dropped"  # Its gate closed, or its addresses were taken away, before it could be sent.


def plan(db: Connection, run: str, gate_number: int, recipients: list[str], expires_at: datetime) -> None:
    opened_at = now()
    times = {"opened": opened_at, "reminder": expires_at - min((expires_at - opened_at) / 4, _EARLIEST_REMINDER)}
    common = {"run": run, "gate_number": gate_number, "state": State.DUE, "tries": 0, "reached": []}
    for recipient in recipients:
        rows = [common | {"recipient": recipient, "occasion": occasion, "at": at} for occasion, at in times.items()]
        db.execute(notices.insert(), rows)


_DUE = (
    select(
        notices,
        *(gates.c.kind, gates.c.state.label("gate_state"), gates.c.expires_at),
        func.coalesce(gates.c.subject["tool"].as_string(), gates.c.path).label("target"),
        *(runs.c.title, runs.c.requester, runs.c.batch),
        func.substr(runs.c.request["brief"].as_string(), 1, 300).label("brief"),
    )
    .join(gates, (gates.c.run == notices.c.run) & (gates.c.number == notices.c.gate_number))
    .join(runs, runs.c.id == notices.c.run)
    .where(notices.c.state == State.DUE, notices.c.at <= bindparam("now"))
    .order_by(notices.c.at)
)


def due(db: Connection) -> Sequence[AnyRow]:
    return db.execute(_DUE, {"now": now()}).all()


def is_working(db: Connection, batch: str) -> bool:
    working = select(runs.c.seq).where(runs.c.status == Status.WORKING, runs.c.batch == batch)
    return db.scalar(working.limit(1)) is not None


def was_told_since(db: Connection, recipient: str, batch: str, moment: datetime) -> bool:
    sent = (notices.c.state == State.SENT, notices.c.at > moment, notices.c.recipient == recipient)
    return db.scalar(select(notices.c.id).join(runs).where(*sent, runs.c.batch == batch).limit(1)) is not None


def claim(db: Connection, ids: list[int], until: datetime) -> set[int]:
    """Those that no other worker has taken. If this one dies, they fall due again."""
    unclaimed = (notices.c.id.in_(ids), notices.c.state == State.DUE, notices.c.at <= now())
    claiming = notices.update().where(*unclaimed).values(at=until, tries=notices.c.tries + 1)
    return set(db.scalars(claiming.returning(notices.c.id)))


def update(db: Connection, ids: list[int], /, **values: object) -> None:
    db.execute(notices.update().where(notices.c.id.in_(ids)).values(values))


def of(db: Connection, run: str) -> list[Notice]:
    tried = select(notices).where(notices.c.run == run, notices.c.tries > 0).order_by(notices.c.id)
    return [Notice(**row._asdict() | {"recipient": row.recipient or None}) for row in db.execute(tried)]
