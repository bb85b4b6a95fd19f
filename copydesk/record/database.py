"""Transactions on the record. The modules beside this one are plain functions of a connection."""

import asyncio
import json
import logging
import sqlite3
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event, inspect
from sqlalchemy.exc import DatabaseError, IntegrityError

from copydesk.desk import Desk
from copydesk.errors import Unavailable

SCHEMA_REVISION = "0001"

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


class Record:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.engine = create_engine(
            URL.create("sqlite", database=str(file)),
            # Transactions are begun by hand, below, so that a write takes its lock before it reads.
            connect_args={"timeout": 30, "isolation_level": None},
            json_serializer=partial(json.dumps, ensure_ascii=False),
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _make_durable)
        # SQLite makes a second writer sleep and poll. Within one process, a queue is quicker.
        self._writer = ThreadPoolExecutor(1, "record-writer")
        self.on_commit: list[Callable[[], None]] = []

    @classmethod
    def open(cls, desk: Desk) -> "Record":
        if "COPYDESK_DATABASE_URL" in desk.variables():
            raise Unavailable(
                "bad_settings", "This version keeps its record in SQLite only; unset COPYDESK_DATABASE_URL."
            )
        folder = desk.folder()
        record = cls(desk.record_file)
        with FileLock(folder / "migrate.lock"), record.transaction() as db:
            revision = _revision(db)
        if revision != SCHEMA_REVISION:
            with FileLock(folder / "migrate.lock"), record.transaction(write=True) as db:
                _migrate(db)
        return record

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        try:
            with self.engine.begin() as db:
                db.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise Unavailable("record_unavailable", f"Cannot use the record at {self.file}: {error.orig}.") from error

    async def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        def run() -> T:
            with self.transaction() as db:
                return query(db, *args, **kwargs)

        return await asyncio.to_thread(run)

    async def write(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """One transaction, on disk when this returns. Cancelling the caller does not stop it."""

        def run() -> T:
            with self.transaction(write=True) as db:
                return change(db, *args, **kwargs)

        result = await asyncio.shield(asyncio.get_running_loop().run_in_executor(self._writer, run))
        for listener in self.on_commit:
            listener()
        return result

    async def insist(self, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """For what was paid for, or cannot be done again: it waits while the record is locked or its disk full."""
        while True:
            try:
                return await self.write(change, *args, **kwargs)
            except Unavailable as error:
                log.warning("%s A result waits to be stored.", error.detail)
                await asyncio.sleep(1)

    def close(self) -> None:
        self._writer.shutdown()
        self.engine.dispose()


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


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
