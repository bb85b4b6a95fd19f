"""A transcript as people read it: each message with its tool calls, and what truly became of them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, func, select

from copydesk.models.views import CallOutcome, File, Message, Page, ToolCall
from copydesk.record import gates, runs, submissions
from copydesk.record.cursors import page_of, position
from copydesk.record.tables import blobs, messages, tool_calls, writes
from copydesk.record.transcript import MAIN, MAY_HAVE_RUN, MessageRow, Route, ToolCallRow

_SHOWN_CHARACTERS = 20_000


class _CallToShow(ToolCallRow):
    result_length: int
    at: datetime


_CALLS = (
    select(
        *(column for column in tool_calls.c if column.name != "result"),
        func.substr(tool_calls.c.result, 1, _SHOWN_CHARACTERS).label("result"),
        func.coalesce(func.length(tool_calls.c.result), 0).label("result_length"),
        messages.c.at,
    )
    .join(messages, messages.c.id == tool_calls.c.message)
    .order_by(tool_calls.c.id)
)


def page(db: Connection, run: str, cursor: str | None, limit: int) -> Page[Message]:
    """The newest messages, oldest first. `next` leads to earlier ones."""
    query = select(messages).where(messages.c.run == run, messages.c.thread == MAIN)
    query = query.where(messages.c.id < position(cursor)) if cursor else query
    newest = MessageRow.all(db.execute(query.order_by(messages.c.turn.desc(), messages.c.id.desc()).limit(limit + 1)))
    rows, earlier = page_of(newest, limit, lambda row: str(row.id))
    turns = {row.turn for row in rows}
    calls = _CallToShow.all(db.execute(_CALLS.where(tool_calls.c.run == run, tool_calls.c.turn.in_(turns))))
    items = [
        Message(
            **dict(row),
            calls=[_view(db, call, calls) for call in calls if call.message == row.id],
            stop=submissions.stop_of(db, run, row.turn) if row.role == "desk" else None,
        )
        for row in reversed(rows)
    ]
    return Page(items=items, next=earlier)


def all_calls(db: Connection, run: str) -> list[ToolCall]:
    """In one flat list, those of sub-agents too."""
    return [_view(db, call, ()) for call in _CallToShow.all(db.execute(_CALLS.where(tool_calls.c.run == run)))]


def file_written_by(db: Connection, call: ToolCallRow) -> File | None:
    if call.route != Route.WRITE_GATE or call.gate_number is None:
        return None
    its_write = (writes.c.run == call.run, writes.c.gate_number == call.gate_number, writes.c.not_written.is_(None))
    gate = gates.by_number(db, call.run, call.gate_number)
    if gate is None or db.scalar(select(writes.c.at).where(*its_write)) is None:
        return None
    shown = gate.subject
    if not (shown.path and shown.sha256):
        return None
    size = db.scalar(select(func.length(blobs.c.content)).where(blobs.c.sha256 == shown.sha256))
    return File(path=shown.path, sha256=shown.sha256, bytes=size or 0)


def _view(db: Connection, call: _CallToShow, others: Sequence[_CallToShow]) -> ToolCall:
    arguments = call.sent.function.arguments
    shown: dict[str, object] = {
        "arguments": arguments[:_SHOWN_CHARACTERS],
        "arguments_length": len(arguments),
        "calls": [_view(db, other, others) for other in others if other.thread == call.id],
    }
    if call.child:
        article = runs.get(db, call.child)
        outcome = None if article.status in runs.OPEN else article.status
        shown |= {"outcome": outcome, "status": article.status, "title": article.title, "file": article.file}
    elif file := file_written_by(db, call):
        shown |= {"outcome": "done", "file": file}
    else:
        shown["outcome"] = _outcome_of(call)
    return ToolCall.model_validate(dict(call) | shown)


def _outcome_of(call: ToolCallRow) -> CallOutcome | None:
    was_cut_short = call.may_have_run or (call.result or "").endswith(MAY_HAVE_RUN)
    return "unknown" if was_cut_short and call.outcome not in (None, "done") else call.outcome
