"""Recording a decision that is refused as it arrives. The audit is for ever, so nobody may fill it at will."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection, func, select

from copydesk.common import limits
from copydesk.errors import DeskError, Forbidden, Refused
from copydesk.models.views import AuditEntry
from copydesk.record import audit, submissions, tables
from copydesk.record.audit import Act

_LIMIT_REACHED = "too_many_refusals"


@dataclass(frozen=True)
class Refusal:
    code: str
    message: str

    def as_error(self, **params: int) -> DeskError:
        return (Forbidden if self.code in ("forbidden", "four_eyes") else Refused)(self.code, self.message, **params)


def refuse(db: Connection, act: Act, refusal: Refusal) -> AuditEntry:
    return audit.append(db, act, refused=refusal.code, message=refusal.message)


def refuse_on_arrival(db: Connection, act: Act, refusal: Refusal, fingerprint: str) -> AuditEntry:
    """A repeat gets its first entry again. Past the run's limit there is no entry, and the refusal is raised."""
    if act.caller.channel == "temporal":  # Raw signals have their own limit, and their senders are told nothing.
        return refuse(db, act, refusal)
    entries, sent = tables.audit.c, tables.submissions
    refused = (entries.run == act.run, entries.outcome == "refused", entries.channel != "temporal")
    twin = select(entries.seq).join(sent, sent.c.entry == entries.seq).where(sent.c.fingerprint == fingerprint)
    if seq := db.scalar(twin.where(*refused, entries.code == refusal.code).limit(1)):
        return audit.get(db, seq)
    if db.scalar(select(entries.seq).where(*refused, entries.code == _LIMIT_REACHED)):
        raise refusal.as_error()
    entry = refuse(db, act, refusal)
    submissions.add(db, str(uuid4()), act, fingerprint=fingerprint, entry=entry.seq)
    if (db.scalar(select(func.count()).where(*refused)) or 0) >= limits.RECORDED_REFUSALS:
        _note_the_limit(db, act)
    return entry


def _note_the_limit(db: Connection, last: Act) -> None:
    message = (
        f"This run has refused {limits.RECORDED_REFUSALS} decisions, and records no more refused ones; "
        "a valid decision still counts."
    )
    nobody = audit.NOBODY.model_copy(update={"channel": last.caller.channel})
    refuse(db, Act(last.run, "unknown", nobody), Refusal(_LIMIT_REACHED, message))
