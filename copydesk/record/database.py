"""Transactions on the record. The modules beside this one are plain functions of a connection.

One transaction writes at a time, across all processes, so none of them needs a lock of its own.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, inspect
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError

from copydesk.common.extras import from_extra
from copydesk.common.text import excerpt
from copydesk.desk import Desk
from copydesk.errors import Invalid, Unavailable
from copydesk.record import search_index
from copydesk.record.backend import Backend
from copydesk.record.sqlite import Sqlite
from copydesk.record.write_failure import WriteFailure

SCHEMA_REVISION = "0009"
_MOST_IN_A_COMMIT = 32

P = ParamSpec("P")
T = TypeVar("T")
_Change = tuple[Callable[[Connection], Any], Future[Any]]

log = logging.getLogger(__name__)


class Record:
    def __init__(self, backend: Backend, write_failure: WriteFailure) -> None:
        self.backend = backend
        self._writer = ThreadPoolExecutor(1, "record-writer")
        self._queued: deque[_Change] = deque()
        self.write_failure = write_failure
        self.on_commit: list[Callable[[], None]] = []

    @classmethod
    def open(cls, desk: Desk) -> "Record":
        if url := desk.database_url:
            with from_extra("postgres", "COPYDESK_DATABASE_URL"):
                from copydesk.record.postgres import Postgres
        record = cls(Postgres(url) if url else Sqlite(desk), WriteFailure(desk))
        with record._explained(), record.backend.migrating() as db:
            if _revision(db) != SCHEMA_REVISION:
                _migrate(db)
        return record

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DataError:
            raise Invalid(
                "invalid_request", "The record cannot hold such a value; leave out any NUL character."
            ) from None
        except DBAPIError as error:
            why = excerpt(str(error.orig), 300).rstrip(".")
            raise Unavailable("record_unavailable", f"Cannot use the record at {self.backend.place}: {why}.") from error

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        with self._explained(), self.backend.engine.begin() as db:
            self.backend.begin(db, write=write)
            yield db

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def run() -> T:
            with self.transaction() as db:
                return query(db, *args, **kwargs)

        return await asyncio.to_thread(run)

    async def lookup(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A read of a few rows by their keys. Handing it to a thread would cost more than the read."""
        if not self.backend.reads_at_once:
            return await self.read(query, *args, **kwargs)
        with self.transaction() as db:
            return query(db, *args, **kwargs)

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """All or nothing, and on disk when this returns. Cancelling the caller does not stop it."""
        outcome = Future[T]()
        self._queued.append((lambda db: change(db, *args, **kwargs), outcome))
        self._writer.submit(self._commit_what_is_queued)
        result = await asyncio.shield(asyncio.wrap_future(outcome))
        for listener in self.on_commit:
            listener()
        return result

    async def write_until_stored(
        self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """For what was paid for, or cannot be done again: it waits while the record is locked or its disk full."""
        while True:
            try:
                return await self.write(change, *args, **kwargs)
            except Unavailable as error:
                log.warning("%s A result waits to be stored.", error.detail)
                await asyncio.sleep(1)

    def _commit_what_is_queued(self) -> None:
        """Changes that queued up behind one sync share the next."""
        changes = [self._queued.popleft() for _ in range(min(len(self._queued), _MOST_IN_A_COMMIT))]
        if not changes:
            return
        results = []
        try:
            with self.transaction(write=True) as db:
                for change, outcome in changes:
                    results.append(self._apart(db, change, outcome) if changes[1:] else change(db))
            self.write_failure.clear()
        except Exception as error:
            if isinstance(error, Unavailable) and error.code == "record_unavailable":
                self.write_failure.note()
            for _, outcome in changes:
                if not outcome.done():
                    outcome.set_exception(error)
        for (_, outcome), result in zip(changes, results, strict=False):
            if not outcome.done():
                outcome.set_result(result)

    def _apart(self, db: Connection, change: Callable[[Connection], T], outcome: Future[T]) -> T | None:
        """A change that fails takes none of the others with it."""
        db.exec_driver_sql("SAVEPOINT change")
        try:
            with self._explained():
                return change(db)
        except Exception as error:
            outcome.set_exception(error)
            db.exec_driver_sql("ROLLBACK TO SAVEPOINT change")
            return None

    def compact(self) -> None:
        with self.transaction(write=True) as db:
            search_index.forget_deleted(db)
        with self._explained():
            self.backend.compact()

    def close(self) -> None:
        self._writer.shutdown()
        self.backend.engine.dispose()


def _revision(db: Connection) -> str | None:
    if not inspect(db).has_table("alembic_version"):
        return None
    return db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()


def _migrate(db: Connection) -> None:
    # Alembic takes longer to import than most commands take to run.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", "copydesk.record:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError:
        raise Unavailable("record_too_new", "A newer copydesk wrote this record; upgrade copydesk.") from None
