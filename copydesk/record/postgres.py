"""The record in PostgreSQL, for a desk on several hosts."""

import secrets
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice

import psycopg
from psycopg import sql as compose
from sqlalchemy import Connection, create_engine, make_url, text
from sqlalchemy.exc import ArgumentError

from copydesk.common.text import sha256
from copydesk.errors import Unavailable
from copydesk.record import facts
from copydesk.record.backend import ENGINE_OPTIONS, Found, shared_audit
from copydesk.record.tables import metadata

_MIGRATION_LOCK = 0x636F7079
# A host that freezes in a transaction loses the lock, so that the others go on.
_PATIENCE = "SET LOCAL lock_timeout = '30s'; SET LOCAL idle_in_transaction_session_timeout = '20s'"
_CONNECTING = {"connect_timeout": 10, "client_encoding": "utf8"}
_READERS_SECONDS = 30
_OLDER_READERS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND xact_start < :since"
)
# A role looks first in the schema that has its name, so for the reader this view stands in for the table.
_SHARE_THE_AUDIT = compose.SQL(
    "CREATE SCHEMA IF NOT EXISTS {role}; GRANT USAGE ON SCHEMA {role} TO {role}; REVOKE ALL ON audit FROM {role}; "
    "CREATE OR REPLACE VIEW {role}.audit AS {rows}; GRANT SELECT ON {role}.audit TO {role}"
)


class Postgres:
    reads_at_once = False

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
            if not url.drivername.startswith("postgres"):
                raise ValueError
        except (ArgumentError, ValueError):
            form = "postgresql://USER:PASSWORD@HOST/DATABASE"
            raise Unavailable("bad_settings", f"COPYDESK_DATABASE_URL must have the form {form}.") from None
        self.place = f"PostgreSQL database {url.database} on {url.host or 'this host'}"
        self.engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args=_CONNECTING,
            pool_size=8,
            max_overflow=-1,  # Threads bound it.
            pool_pre_ping=True,
            **ENGINE_OPTIONS,
        )

    def begin(self, db: Connection, *, write: bool) -> None:
        if write:
            db.exec_driver_sql(f"{_PATIENCE}; LOCK TABLE chain_head IN EXCLUSIVE MODE")
        else:
            db.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")

    @contextmanager
    def migrating(self) -> Iterator[Connection]:
        with self.engine.begin() as db:
            db.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            yield db

    def compact(self) -> None:
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
            # A rewrite keeps the deleted rows that an older transaction can still see.
            since, deadline = db.scalar(text("SELECT now()")), time.monotonic() + _READERS_SECONDS
            while db.scalar(_OLDER_READERS, {"since": since}):
                if time.monotonic() > deadline:
                    raise Unavailable("erasure_unfinished", f"A long transaction is open in {self.place}; end it.")
                time.sleep(0.05)
            for table in metadata.tables:  # One lock at a time, so that it can deadlock with nothing.
                db.exec_driver_sql(f'VACUUM (FULL, ANALYZE) "{table}"')
            db.exec_driver_sql("VACUUM FULL pg_statistic")  # It holds samples of each column.

    @contextmanager
    def select(self, sql: str, tables: Collection[str], seconds: float) -> Iterator[Found]:
        """It logs in as a role of its own: a query could undo a mere SET ROLE."""
        _, options = self.engine.dialect.create_connect_args(self.engine.url)
        login = {**options, **_CONNECTING, **_reader(self, tuple(tables))}
        try:
            with psycopg.connect(**login) as db:
                db.read_only = True
                db.execute(f"SET LOCAL statement_timeout = {int(seconds * 1000)}")
                with db.cursor() as cursor:
                    # One statement, whose rows are fetched only as they are read.
                    rows = (row for row in cursor.stream(sql.encode()))
                    try:
                        first = list(islice(rows, 1))
                        yield [column.name for column in cursor.description or ()], chain(first, rows)
                    finally:
                        rows.close()
                        db.rollback()
        except psycopg.Error as error:
            raise ValueError(error.diag.message_primary or type(error).__name__) from None


@lru_cache(maxsize=8)
def _reader(postgres: Postgres, tables: tuple[str, ...]) -> dict[str, str]:
    """The login of a role that can read these tables and no other. Its password is made from the desk's own."""
    url = postgres.engine.url
    role = f"{url.database}_reader"[-63:]
    try:
        with postgres.engine.begin() as db:
            postgres.begin(db, write=True)
            password = sha256(f"{facts.settle(db, 'reader_salt', secrets.token_hex(16))}{url.password}".encode())
            driver = db.connection.driver_connection
            assert driver is not None
            name, hashed = compose.Identifier(role), driver.pgconn.encrypt_password(password.encode(), role.encode())
            verb = "ALTER" if driver.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [role]).rowcount else "CREATE"
            driver.execute(compose.SQL(verb + " ROLE {} LOGIN PASSWORD {}").format(name, hashed.decode()))
            for table in tables:
                driver.execute(compose.SQL("GRANT SELECT ON {} TO {}").format(compose.Identifier(table), name))
            driver.execute(_SHARE_THE_AUDIT.format(role=name, rows=compose.SQL(shared_audit(""))))
    except psycopg.errors.InsufficientPrivilege:
        fix = f"have its admin run: ALTER ROLE {url.username} CREATEROLE"
        raise Unavailable("no_reader", f"run_select needs a role of its own in PostgreSQL; {fix}.") from None
    return {"user": role, "password": password}
