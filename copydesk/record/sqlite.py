"""The record as a file in the desk."""

import secrets
import sqlite3
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import URL, Connection, create_engine, event

from copydesk.common import limits
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.record.backend import ENGINE_OPTIONS, Found, shared_audit
from copydesk.record.tables import metadata

_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)


class Sqlite:
    reads_at_once = True  # A reader never waits for a writer, or for a network.

    def __init__(self, desk: Desk) -> None:
        desk.folder()
        self._desk, self.place = desk, str(desk.record_file)
        self.engine = create_engine(
            URL.create("sqlite", database=self.place),
            connect_args={"timeout": 30, "isolation_level": None},  # Transactions are begun by hand.
            pool_size=16,
            max_overflow=-1,
            **ENGINE_OPTIONS,
        )
        event.listen(self.engine, "do_connect", self._connect_where_the_file_is)
        event.listen(self.engine, "connect", _make_durable)

    def _connect_where_the_file_is(self, _: object, __: object, arguments: list[str], ___: object) -> None:
        """The desk's folder may have been renamed since the engine was made."""
        arguments[0] = self.place = str(self._desk.record_file)

    def begin(self, db: Connection, *, write: bool) -> None:
        if write:
            db.exec_driver_sql("BEGIN IMMEDIATE")
        else:  # This cannot fail, so it need not pass through SQLAlchemy, which would double the cost of a small read.
            db.connection.cursor().execute("BEGIN")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with FileLock(self._desk.state / "migrate.lock"), self.engine.begin() as db:
            self.begin(db, write=False)  # Nearly always it only reads, and must not wait for a busy desk.
            yield db

    def compact(self) -> None:
        compact(self._desk.record_file)

    @contextmanager
    def select(self, sql: str, tables: Collection[str], seconds: float) -> Iterator[Found]:
        # A query could give a WITH table any name that it knew, and so pass for the view.
        view = f"audit_{secrets.token_hex(16)}"

        def authorise(
            action: int, table: str | None, column: str | None, schema: str | None, within: str | None
        ) -> int:
            if (schema, table, column) == ("main", "audit", "reason") and within != view:
                return sqlite3.SQLITE_DENY
            # With no column it is a count, which may be of one of the query's own WITH tables.
            is_open = table in (*tables, view, "sqlite_master") or not (column or table in metadata.tables)
            allowed = is_open if action == sqlite3.SQLITE_READ else action in _READING
            return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

        deadline = time.monotonic() + seconds
        try:
            with closing(sqlite3.connect(f"{self._desk.record_file.as_uri()}?mode=ro", uri=True)) as db:
                db.execute(f"CREATE TEMP VIEW {view} AS {shared_audit('main.')}")
                db.execute(f"CREATE TEMP VIEW audit AS SELECT * FROM {view}")  # It is found before the table.
                db.set_authorizer(authorise)
                db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
                db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2 * limits.MIB)
                db.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 100)
                found = db.execute(sql)
                yield [column[0] for column in found.description or ()], found
        except sqlite3.Error as error:
            raise ValueError(error) from None


def compact(file: Path) -> None:
    """Leaves no deleted bytes in a database or in its write-ahead log, while other processes go on using it."""
    try:
        with closing(sqlite3.connect(file, timeout=30, isolation_level=None)) as db:
            db.execute("PRAGMA fullfsync=ON")
            db.execute("VACUUM")
            deadline = time.monotonic() + 30
            # It does not wait by itself for another process's checkpoint.
            while db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                if time.monotonic() > deadline:
                    raise Unavailable("erasure_unfinished", f"Some program keeps reading {file}; close it.")
                time.sleep(0.05)
    except sqlite3.Error as error:
        raise Unavailable("erasure_unfinished", f"Cannot rewrite {file}: {error}.") from None


def _make_durable(connection: sqlite3.Connection, _: object) -> None:
    # Without `fullfsync`, macOS leaves a commit in the drive's cache. Other systems ignore it.
    for pragma in ("fullfsync=ON", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
