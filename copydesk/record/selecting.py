"""`run_select`: a model's own SQL. The database keeps it read-only and inside a few tables, and no code parses it."""

import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from typing import Any

from copydesk import limits
from copydesk.errors import Invalid
from copydesk.record.database import Record
from copydesk.record.tables import metadata
from copydesk.text import excerpt

ROWS = 200
SECONDS = 5
# The others hold tokens, sessions, or the words of chats.
TABLES = ("audit", "runs", "usage", "writes", "sources")
SCHEMA = (
    "audit(seq, run, gate, digest, action, outcome, code, approver, identity, channel, reason, at, detail), where "
    "action is pick, approve, edit, revise, reject, cancel or expire, and outcome is counted or refused; "
    "runs(id, kind, title, requester, status, stage, length, request, file, created_at, closed_at); "
    "usage(run, stage, model, requester, day, input_tokens, output_tokens, cost, seconds); sources(run, name, url)."
)
_CELL_CHARACTERS = 2000


def run_select(record: Record, sql: str) -> str:
    columns, rows = _on_sqlite(record, sql)
    more = {"truncated": f"Only the first {ROWS} rows are given."} if len(rows) > ROWS else {}
    return json.dumps({"columns": columns, "rows": rows[:ROWS]} | more, ensure_ascii=False)


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"


def _refused(error: object) -> Invalid:
    rule = f"send one SELECT on {', '.join(TABLES)}, which ends within {SECONDS} s"
    return Invalid("bad_query", f"The query failed ({excerpt(str(error), 300)}); {rule}.")


def _on_sqlite(record: Record, sql: str) -> tuple[list[str], Sequence[Sequence[Any]]]:
    deadline = time.monotonic() + SECONDS
    try:
        with closing(sqlite3.connect(f"{record.file.as_uri()}?mode=ro", uri=True)) as db:
            db.set_authorizer(_only_reading)
            db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2 * limits.MIB)
            db.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, 100)
            found = db.execute(sql)
            rows = [[_cell(value) for value in row] for row in islice(found, ROWS + 1)]
            return [column[0] for column in found.description or ()], rows
    except sqlite3.Error as error:
        raise _refused(error) from None


def _only_reading(action: int, table: str | None, column: str | None, *_: object) -> int:
    if action == sqlite3.SQLITE_READ:
        # With no column, it is a count, which may be of one of the query's own WITH tables.
        allowed = table in (*TABLES, "sqlite_master") or (not column and table not in metadata.tables)
    else:
        allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY
