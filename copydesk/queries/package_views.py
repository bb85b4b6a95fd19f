"""The bytes behind a gate's package. Only what a gate of the run has shown can be read, whatever hash is asked for."""

from datetime import datetime

from sqlalchemy import Connection

from copydesk.errors import NotFound
from copydesk.models.views import Delivery, Gate, Page
from copydesk.queries import run_views
from copydesk.record import blobs, deliveries, gates, runs, tables
from copydesk.record.cursors import page_of, position


def content_shown_at(db: Connection, run: str, gate_id: str, sha256: str) -> bytes:
    runs.check_not_erased(db, run)
    if gate := gates.by_id(db, gates.owner(db, run, gate_id), gate_id):
        subject = gate.subject
        shown = {subject.sha256, subject.for_readers, *(picture.sha256 for picture in subject.pictures)}
        shown.update(digest for parcel in subject.parcels for digest in (parcel.sha256, *parcel.attached))
        if sha256 in shown:
            return blobs.get(db, sha256)
    raise NotFound("no_such_content", "That gate shows no file, picture or post with that hash; read the run again.")


def approved_gate(db: Connection, run: str) -> Gate | None:
    written = gates.last_written(db, run)
    return run_views.gate(db, run, written.id) if written else None


def delivery_page(
    db: Connection, since: datetime | None, until: datetime | None, cursor: str | None, limit: int
) -> Page[Delivery]:
    at = tables.deliveries.c.at
    within = [*([at >= since] if since else []), *([at < until] if until else [])]
    skipped = position(cursor) if cursor else 0
    found = deliveries.latest_first(db, within, skipped, limit + 1)
    items, next_cursor = page_of(found, limit, lambda _: str(skipped + limit))
    return Page(items=items, next=next_cursor)
