"""What differs between the databases that can hold the record."""

import json
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Protocol

from sqlalchemy import Connection, Engine

from copydesk.record.tables import audit

ENGINE_OPTIONS = {"json_serializer": partial(json.dumps, ensure_ascii=False), "hide_parameters": True}
Found = tuple[list[str], Iterator[Any]]  # Columns, and rows.


def shared_audit(schema: str) -> str:
    """The query for the audit as a model's SQL sees it, which is without the reasons that were given in chats."""
    in_a_chat = "runs.kind = 'chat' OR (runs.parent IS NOT NULL AND entry.action = 'cancel')"
    reason = f"CASE WHEN {in_a_chat} THEN NULL ELSE entry.reason END AS reason"
    names = (column.name for column in audit.c)
    columns = ", ".join(reason if name == "reason" else f'entry."{name}"' for name in names)
    return f"SELECT {columns} FROM {schema}audit AS entry JOIN {schema}runs AS runs ON runs.id = entry.run"


class Backend(Protocol):
    engine: Engine
    reads_at_once: bool
    place: str  # For messages. It holds no password.

    def begin(self, db: Connection, *, write: bool) -> None:
        """A read sees one moment. A write takes the record's one lock, before it reads anything."""

    def migrating(self) -> AbstractContextManager[Connection]:
        """A transaction that no other process's migration runs beside."""

    def compact(self) -> None:
        """Rewrites the tables without their deleted rows."""

    def select(self, sql: str, tables: Collection[str], seconds: float) -> AbstractContextManager[Found]:
        """A stranger's query, which the database holds to reading these tables. It raises ValueError if refused."""
