"""The audit: an append-only list in which each entry's hash covers the one before."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from copydesk.models.requests import Caller
from copydesk.models.views import AuditEntry, Page
from copydesk.record import events
from copydesk.record.paging import page_of, position
from copydesk.record.tables import AnyRow, audit, chain_head, now
from copydesk.text import fingerprint

GENESIS = "0" * 64
# Expiry and a failed write have no person behind them.
NOBODY = Caller(channel="temporal")

_NEXT = chain_head.update().values(seq=chain_head.c.seq + 1).returning(chain_head)
_INSERT, _NEW_HEAD = audit.insert(), chain_head.update()


def hash_of(entry: AuditEntry) -> str:
    return fingerprint(entry.model_dump(mode="json", include=set(_HASHED)))


# Spelled out, so that a field added to AuditEntry later cannot break the hashes of old entries.
_HASHED = (
    *("seq", "run", "gate", "digest", "action", "outcome", "code"),
    *("approver", "identity", "channel", "reason", "at", "detail", "previous"),
)


@dataclass(frozen=True)
class Act:
    """Who did what, at which gate, when and why."""

    run: str
    action: str
    caller: Caller
    gate: str | None = None
    digest: str | None = None
    reason: str | None = None
    at: datetime | None = None


def append(db: Connection, act: Act, refused: str | None = None, **detail: Any) -> AuditEntry:
    # The update locks the head until the commit, so that two processes cannot fork the chain.
    head = db.execute(_NEXT).one()
    entry = AuditEntry(
        seq=head.seq,
        run=act.run,
        gate=act.gate,
        digest=act.digest,
        action=act.action,
        outcome="refused" if refused else "counted",
        code=refused,
        approver=act.caller.name,
        identity=act.caller.identity,
        channel=act.caller.channel,
        reason=act.reason,
        at=act.at or now(),
        detail={name: value for name, value in detail.items() if value is not None},
        previous=head.hash,
        hash="",
    )
    entry.hash = hash_of(entry)
    db.execute(_INSERT, entry.model_dump())
    db.execute(_NEW_HEAD, {"hash": entry.hash})
    shown = {"seq", "gate", "action", "outcome", "code", "approver"}
    events.add(db, act.run, "decision", **entry.model_dump(include=shown))
    return entry


def entry_of(row: AnyRow) -> AuditEntry:
    return AuditEntry.model_validate(row._asdict())


def get(db: Connection, seq: int) -> AuditEntry:
    return entry_of(db.execute(select(audit).where(audit.c.seq == seq)).one())


def page(
    db: Connection, run: str | None, cursor: str | None, limit: int, newest_first: bool = False
) -> Page[AuditEntry]:
    query = select(audit).order_by(audit.c.seq.desc() if newest_first else audit.c.seq).limit(limit + 1)
    if run is not None:
        query = query.where(audit.c.run == run)
    if cursor:
        query = query.where(audit.c.seq < position(cursor) if newest_first else audit.c.seq > position(cursor))
    rows, next_cursor = page_of(db.execute(query).all(), limit, lambda row: str(row.seq))
    return Page(items=[entry_of(row) for row in rows], next=next_cursor)
