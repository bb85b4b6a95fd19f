"""The notes of a run's revisions. They add up: a second note does not take back the first."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from copydesk.models.requests import Action
from copydesk.models.views import AuditEntry, GateKind
from copydesk.record import gates, runs
from copydesk.record.audit import entries_in
from copydesk.record.tables import audit


@dataclass(frozen=True)
class Note:
    text: str
    section: str | None


def given_at(db: Connection, run: str, kind: GateKind) -> list[Note]:
    """Oldest first, with those of any run that this one reopens."""
    lineage = [run]
    while source := runs.get(db, lineage[-1]).reopened_from:
        lineage.append(source)
    revisions = (audit.c.action == Action.REVISE, audit.c.outcome == "counted")
    query = select(audit).where(audit.c.run.in_(lineage), *revisions).order_by(audit.c.seq)
    standing = [entry for entry in entries_in(db.execute(query)) if _stands(db, entry, kind)]
    return [Note(entry.reason or "", entry.detail.get("section")) for entry in standing]


def _stands(db: Connection, entry: AuditEntry, kind: GateKind) -> bool:
    """A note does not stand if its revision failed, and a person went back."""
    gate = gates.by_id(db, entry.run, entry.gate)
    return gate is not None and gate.kind is kind and gates.change_asked_for(db, gate) is not None
