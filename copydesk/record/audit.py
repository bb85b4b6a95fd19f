"""The audit: an append-only list in which each entry's hash covers the one before."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import JsonValue
from sqlalchemy import ColumnElement, Connection, select

from copydesk.common.clock import now
from copydesk.common.text import fingerprint
from copydesk.models.requests import Caller
from copydesk.models.views import AuditEntry, Page
from copydesk.record import events
from copydesk.record.cursors import page_of, position
from copydesk.record.rows import Rows
from copydesk.record.tables import audit, chain_head, given, runs

GENESIS = "0" * 64
ERASE = "erase"
DISMISS = "dismiss"
ACCEPT_RULE = "accept_rule"
DECLINE_RULE = "decline_rule"
NO_RUN = ""  # A decision about a rule is about the whole desk.
DELIVER = "deliver"
UNPUBLISH = "unpublish"
MISS = "miss"  # The desk was off for over a day past the approved time.
REPORTS_OF_DELIVERIES = (DELIVER, UNPUBLISH)  # These say what came of a decision, and are none themselves.
# Expiry and a failed write have no person behind them.
NOBODY = Caller(channel="temporal")

_PEOPLE = (runs.c.requester, runs.c.reopened_by)
# Each entry with who asked for its run and who reopened it, which are shown beside it and are not hashed.
ENTRIES = select(audit, *_PEOPLE).outerjoin(runs, runs.c.id == audit.c.run)

_PEOPLE_OF_A_RUN = select(*_PEOPLE).where(*given(runs, "id"))
_NEXT = chain_head.update().values(seq=chain_head.c.seq + 1).returning(chain_head)
_INSERT, _NEW_HEAD = audit.insert(), chain_head.update()


def hash_of(entry: AuditEntry) -> str:
    return fingerprint(entry.model_dump(mode="json", include=set(_HASHED)))


# Spelled out, so that a field added to AuditEntry later cannot break the hashes of old entries.
_HASHED = (
    "seq",
    "run",
    "gate",
    "digest",
    "action",
    "outcome",
    "code",
    "approver",
    "identity",
    "channel",
    "reason",
    "at",
    "detail",
    "previous",
)
STORED = {*_HASHED, "hash"}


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


def append(db: Connection, act: Act, refused: str | None = None, **detail: JsonValue) -> AuditEntry:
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
        **(db.execute(_PEOPLE_OF_A_RUN, {"its_id": act.run}).one()._asdict() if act.run else {}),
    )
    entry.hash = hash_of(entry)
    db.execute(_INSERT, entry.model_dump(include=STORED))
    db.execute(_NEW_HEAD, {"hash": entry.hash})
    shown = {"seq", "gate", "action", "outcome", "code", "approver"}
    if act.run:
        events.add(db, act.run, "decision", **entry.model_dump(include=shown))
    return entry


def entries_in(rows: Rows) -> list[AuditEntry]:
    return [AuditEntry.model_validate(row._asdict()) for row in rows.all()]


def get(db: Connection, seq: int) -> AuditEntry:
    (entry,) = entries_in(db.execute(ENTRIES.where(audit.c.seq == seq)))
    return entry


def page(
    db: Connection,
    run: str | None,
    cursor: str | None,
    limit: int,
    newest_first: bool = False,
    where: Sequence[ColumnElement[bool]] = (),
) -> Page[AuditEntry]:
    """With every reason. What a caller may read of them is in `history.entries`."""
    query = ENTRIES.where(*where).order_by(audit.c.seq.desc() if newest_first else audit.c.seq).limit(limit + 1)
    if run is not None:
        query = query.where(audit.c.run == run)
    if cursor:
        query = query.where(audit.c.seq < position(cursor) if newest_first else audit.c.seq > position(cursor))
    entries, next_cursor = page_of(entries_in(db.execute(query)), limit, lambda entry: str(entry.seq))
    return Page(items=entries, next=next_cursor)
