"""`run_select`: a model's own SQL. The database keeps it read-only and inside a few tables, and no code parses it."""

import json
from itertools import accumulate, islice
from typing import Any

from copydesk.common.text import excerpt
from copydesk.errors import Invalid
from copydesk.record.database import Record

ROWS = 200
SECONDS = 5
# The others hold tokens, sessions, or the words of chats.
TABLES = ("audit", "runs", "usage", "writes", "sources")
SCHEMA = (
    "audit(seq, run, gate, digest, action, outcome, code, approver, identity, channel, reason, at, detail), where "
    "action is pick, approve, edit, revise, reject, cancel, stop, expire or erase, and outcome is counted or refused; "
    "runs(id, kind, title, requester, status, stage, length, request, file, created_at, closed_at); "
    "usage(run, stage, model, requester, day, input_tokens, output_tokens, cost, seconds); sources(run, name, url)."
)
_CELL_CHARACTERS = 2000
_CHARACTERS = 200_000


def run_select(record: Record, sql: str) -> str:
    try:
        with record.backend.select(sql, TABLES, SECONDS) as (columns, found):
            rows = [[_cell(value) for value in row] for row in islice(found, ROWS + 1)]
    except ValueError as error:
        rule = f"send one SELECT on {', '.join(TABLES)}, which ends within {SECONDS} s"
        raise Invalid("bad_query", f"The query failed ({excerpt(str(error), 300)}); {rule}.") from None
    given = sum(size <= _CHARACTERS for size in accumulate(len(str(row)) for row in rows[:ROWS]))
    more = {"truncated": f"Only the first {given} rows are given."} if len(rows) > given else {}
    return json.dumps({"columns": columns, "rows": rows[:given]} | more, ensure_ascii=False)


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict | list) else str(value)
    return text if len(text) <= _CELL_CHARACTERS else text[:_CELL_CHARACTERS] + "…"
