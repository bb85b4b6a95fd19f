"""What happens in a run, in order. Every change that a reader may wait for adds an event."""

from datetime import datetime

from pydantic import JsonValue
from sqlalchemy import Connection, bindparam, exists, func, select

from copydesk.common.clock import now
from copydesk.models.views import Event
from copydesk.record.rows import Row
from copydesk.record.tables import events, given, runs


class EventHeader(Row):
    id: int
    run: str
    type: str


_INSERT = events.insert()
_LATEST = select(func.max(events.c.id))
_SINCE = select(events.c.id, events.c.run, events.c.type).where(events.c.id > bindparam("after")).order_by(events.c.id)
_OF_A_RUN = select(events).where(*given(events, "run"))
_AFTER = _OF_A_RUN.where(events.c.id > bindparam("after")).order_by(events.c.id).limit(bindparam("most"))
_LAST = _OF_A_RUN.order_by(events.c.id.desc()).limit(1)
_LAST_RESET = select(func.max(events.c.id)).where(*given(events, "run"), events.c.type == "text_reset")
_TEXT_SO_FAR = (
    select(events.c.data)
    .where(*given(events, "run"), events.c.type == "text")
    .where(events.c.id > func.coalesce(_LAST_RESET.correlate(None).scalar_subquery(), 0))
    .order_by(events.c.id)
)


def add(db: Connection, run: str, type: str, /, **data: object) -> None:
    db.execute(_INSERT, {"run": run, "type": type, "data": data, "at": now()})


def after(db: Connection, run: str, event_id: int, limit: int) -> list[Event]:
    rows = db.execute(_AFTER, {"its_run": run, "after": event_id, "most": limit})
    return [Event(id=row.id, type=row.type, data=row.data) for row in rows]


def first(db: Connection, run: str, type: str) -> dict[str, JsonValue] | None:
    query = select(events.c.data).where(events.c.run == run, events.c.type == type).order_by(events.c.id)
    data: dict[str, JsonValue] | None = db.scalar(query.limit(1))
    return data


def last_of(db: Connection, run: str) -> Event:
    row = db.execute(_LAST, {"its_run": run}).one()
    return Event(id=row.id, type=row.type, data=row.data)


def text_so_far(db: Connection, run: str) -> str:
    return "".join(data["text"] for data in db.scalars(_TEXT_SO_FAR, {"its_run": run}))


def latest_but_text(db: Connection) -> int:
    return db.scalar(select(events.c.id).where(events.c.type != "text").order_by(events.c.id.desc()).limit(1)) or 0


def prune(db: Connection, closed_before: datetime, after: int, most: int) -> tuple[int, int | None]:
    """Looks at the next events after that id. Gives how many went, and the id to go on from, if there are more."""
    ids = db.scalars(
        select(events.c.id).where(events.c.id > after, events.c.at < closed_before).order_by(events.c.id).limit(most)
    ).all()
    is_old = exists().where(runs.c.id == events.c.run, runs.c.closed_at < closed_before)
    # A run's last event stays, so that its stream still ends.
    gone = db.execute(events.delete().where(events.c.id.in_(ids), events.c.type != "end", is_old)).rowcount
    return gone, ids[-1] if len(ids) == most else None


def last_time(db: Connection) -> datetime | None:
    at: datetime | None = db.scalar(select(events.c.at).order_by(events.c.id.desc()).limit(1))
    return at


def latest(db: Connection) -> int:
    return db.scalar(_LATEST) or 0


def since(db: Connection, event_id: int) -> list[EventHeader]:
    return EventHeader.all(db.execute(_SINCE, {"after": event_id}))
