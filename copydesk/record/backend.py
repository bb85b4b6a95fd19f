"""What differs between the databases that can hold the record."""

import json
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, Protocol

from sqlalchemy import Connection, Engine

ENGINE_OPTIONS = {"json_serializer": partial(json.dumps, ensure_ascii=False), "hide_parameters": True}
Found = tuple[list[str], Iterator[Any]]  # Columns, and rows.


class Backend(Protocol):
    engine: Engine
    reads_at_once: bool
    place: str  # For messages. It holds no password.

    def begin(self, db: Connection, *, write: bool) -> None:
        """A read sees one moment. A write takes the record's one lock, before it reads anything."""

    def migrating(self) -> AbstractContextManager[Connection]:
        """A transaction that no other process's migration runs beside."""

    def select(self, sql: str, tables: Collection[str], seconds: float) -> AbstractContextManager[Found]:
        """A stranger's query, which the database holds to reading these tables. It raises ValueError if refused."""
