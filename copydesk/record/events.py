"""What happens in a run, in order. Every change that a reader may wait for adds an event."""

from typing import Any

from sqlalchemy import Connection, func, select

from copydesk.models.views import Event
from copydesk.record.tables import events, now


def add(db: Connection, run: str, type: str, /, **data: Any) -> None:
    db.execute(events.insert(), {"run": run, "type": type, "data": data, "at": now()})


def after(db: Connection, run: str, event_id: int, limit: int) -> list[Event]:
    query = select(events).where(events.c.run == run, events.c.id > event_id).order_by(events.c.id).limit(limit)
    return [Event(id=row.id, type=row.type, data=row.data) for row in db.execute(query)]


def first(db: Connection, run: str, type: str) -> dict[str, Any] | None:
    query = select(events.c.data).where(events.c.run == run, events.c.type == type).order_by(events.c.id)
    data: dict[str, Any] | None = db.scalar(query.limit(1))
    return data


def latest(db: Connection) -> int:
    return db.scalar(select(func.max(events.c.id))) or 0


def runs_changed_after(db: Connection, event_id: int) -> dict[str, int]:
    rows = db.execute(select(events.c.run, events.c.id).where(events.c.id > event_id).order_by(events.c.id))
    return {row.run: row.id for row in rows}
