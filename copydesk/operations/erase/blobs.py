"""Which blobs go with the runs that are erased. A blob has no owner: it belongs to each row that holds its hash."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from sqlalchemy import JSON, ColumnElement, Connection, Text, cast, select

from copydesk.record.tables import blobs, metadata, runs

_HASH = re.compile("[0-9a-f]{64}")
_NAME_NO_BLOB_OF_THEIR_OWN = ("audit", "events", "messages")
_AT_ONCE = 500


@dataclass(frozen=True)
class Holdings:
    own: list[str]
    shared_with: list[str]  # The other runs that hold some of the same bytes, which therefore stay.


def holdings_of(db: Connection, erased: Collection[str]) -> Holdings:
    named = {digest for _, digests in _hashes_in_rows(db, runs.c.id.in_(erased)) for digest in digests}
    stored = {
        digest
        for some in _in_batches(sorted(named))
        for digest in db.scalars(select(blobs.c.sha256).where(blobs.c.sha256.in_(some)))
    }
    own, sharers = set(stored), set()
    for run, digests in _hashes_in_rows(db, runs.c.id.not_in(erased) & runs.c.erased_at.is_(None)):
        if shared := stored.intersection(digests):
            own -= shared
            sharers.add(run)
    return Holdings(sorted(own), sorted(sharers))


def delete(db: Connection, digests: list[str]) -> None:
    for some in _in_batches(digests):
        db.execute(blobs.delete().where(blobs.c.sha256.in_(some)))


def _hashes_in_rows(db: Connection, of_runs: ColumnElement[bool]) -> Iterator[tuple[str, list[str]]]:
    """Every column is read as text, so that a new way to name a blob needs no new code here."""
    for table in metadata.sorted_tables:
        if table is runs or ("run" in table.c and table.name not in _NAME_NO_BLOB_OF_THEIR_OWN):
            texts = [cast(column, Text).label(None) for column in table.c if isinstance(column.type, Text | JSON)]
            rows = table if table is runs else table.join(runs, table.c.run == runs.c.id)
            query = select(runs.c.id, *texts).select_from(rows).where(of_runs)
            for run, *values in db.execute(query.execution_options(yield_per=_AT_ONCE)):
                yield run, _HASH.findall(" ".join(filter(None, values)))


def _in_batches(digests: list[str]) -> Iterator[list[str]]:
    return (digests[start : start + _AT_ONCE] for start in range(0, len(digests), _AT_ONCE))
