"""Open runs for which Temporal has no workflow. They are marked here, so that reading them needs no Temporal."""

from collections.abc import Collection

from sqlalchemy import Connection, exists, func, literal, select

from copydesk.models.views import Stage
from copydesk.record import events, facts, runs, tables

_MARK = "lost "
_IS_A_MARK = tables.facts.c.name.startswith(_MARK)
IS_LOST = exists().where(tables.facts.c.name == literal(_MARK).concat(tables.runs.c.id))
_FORGET = tables.facts.delete().where(*tables.given(tables.facts, "name"))

# What is queued has no workflow yet, and a chat between turns gets one with its next message.
_NEEDS_A_WORKFLOW = select(tables.runs.c.id).where(
    tables.runs.c.status.in_(runs.OPEN),
    tables.runs.c.stage != Stage.QUEUED,
    (tables.runs.c.kind != "chat") | (tables.runs.c.turns_asked > tables.runs.c.turns_answered),
)
_NEXT = _NEEDS_A_WORKFLOW.with_only_columns(func.min(tables.runs.c.seq))


def needing_a_workflow(db: Connection) -> list[str]:
    """The oldest first."""
    return list(db.scalars(_NEEDS_A_WORKFLOW.order_by(tables.runs.c.seq)))


def next_needing_one(db: Connection, after: int = 0) -> tuple[int, str] | None:
    following = _NEXT.where(tables.runs.c.seq > after).scalar_subquery()
    row = db.execute(select(tables.runs.c.seq, tables.runs.c.id).where(tables.runs.c.seq == following)).first()
    return (row.seq, row.id) if row else None


def marked(db: Connection) -> list[str]:
    return [name.removeprefix(_MARK) for name in db.scalars(select(tables.facts.c.name).where(_IS_A_MARK))]


def count(db: Connection) -> int:
    return db.scalar(select(func.count()).where(_IS_A_MARK)) or 0


def mark(db: Connection, missing: Collection[str]) -> None:
    """Not those that have closed since they were looked for."""
    for run in set(missing).intersection(needing_a_workflow(db)).difference(marked(db)):
        facts.put(db, _MARK + run, "")
        events.add(db, run, "lost")


def unmark(db: Connection, *found: str) -> None:
    for run in found:
        if forget(db, run):
            events.add(db, run, "recovered")


def forget(db: Connection, run: str) -> bool:
    """Whether it was marked."""
    return bool(db.execute(_FORGET, {"its_name": _MARK + run}).rowcount)
