"""The notes of a run's revisions. They add up: a second note does not take back the first."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from copydesk.models.requests import Action
from copydesk.models.views import GateKind
from copydesk.record import gates, runs
from copydesk.record.tables import AnyRow, audit


@dataclass(frozen=True)
class Note:
    text: str
    section: str | None


def given_at(db: Connection, run: str, kind: GateKind) -> list[Note]:
    """Oldest first, with those of any run that this one reopens."""
    lineage = [run]
    while source := runs.get(db, lineage[-1]).reopened_from:
        lineage.append(source)
    revisions = (audit.c.action == Action.REVISE, audit.c.outcome == "counted", audit.c.gate.startswith(f"{kind}-"))
    query = select(audit).where(audit.c.run.in_(lineage), *revisions).order_by(audit.c.seq)
    return [Note(row.reason, row.detail.get("section")) for row in db.execute(query).all() if _holds(db, row)]


def _holds(db: Connection, entry: AnyRow) -> bool:
    """Not if its revision failed, and a person went back."""
    gate = gates.by_id(db, entry.run, entry.gate)
    return gate is not None and gates.led_on_by(db, gate) is not None
