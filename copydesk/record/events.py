"""What happens in a run, in order. Every change that a reader may wait for adds an event."""

from datetime import datetime

from pydantic import JsonValue
from sqlalchemy import Connection, bindparam, exists, func, select

from copydesk.common.clock import now
from copydesk.models.views import Event
from copydesk.record.rows import Row
from copydesk.record.tables import events, runs


class EventHeader(Row):
    id: int
    run: str
    type: str


_INSERT = events.insert()
_LATEST = select(func.max(events.c.id))
_SINCE = select(events.c.id, events.c.run, events.c.type).where(events.c.id > bindparam("after")).order_by(events.c.id)


def add(db: Connection, run: str, type: str, /, **data: object) -> None:
    db.execute(_INSERT, {"run": run, "type": type, "data": data, "at": now()})


def after(db: Connection, run: str, event_id: int, limit: int) -> list[Event]:
    query = select(events).where(events.c.run == run, events.c.id > event_id).order_by(events.c.id).limit(limit)
    return [Event(id=row.id, type=row.type, data=row.data) for row in db.execute(query)]


def first(db: Connection, run: str, type: str) -> dict[str, JsonValue] | None:
    query = select(events.c.data).where(events.c.run == run, events.c.type == type).order_by(events.c.id)
    data: dict[str, JsonValue] | None = db.scalar(query.limit(1))
    return data


def last_of(db: Connection, run: str) -> Event:
    row = db.execute(select(events).where(events.c.run == run).order_by(events.c.id.desc()).limit(1)).one()
    return Event(id=row.id, type=row.type, data=row.data)


def text_so_far(db: Connection, run: str) -> str:
    of_run = events.c.run == run
    reset = db.scalar(select(func.max(events.c.id)).where(of_run, events.c.type == "text_reset")) or 0
    pieces = select(events.c.data).where(of_run, events.c.type == "text", events.c.id > reset).order_by(events.c.id)
    return "".join(data["text"] for data in db.scalars(pieces))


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
