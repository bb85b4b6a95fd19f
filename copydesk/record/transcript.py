"""What agents said and called. It stays here, so that a chat of any length adds only numbers to Temporal's history.

A thread is one agent's side of a turn: 0 for the agent that a person spoke to, else the id of the call that it answers.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, func, select

from copydesk.common.text import without_controls
from copydesk.record import events
from copydesk.record.search import search_form
from copydesk.record.tables import AnyRow, messages, now, tool_calls

MAIN = 0
MAY_HAVE_RUN = "The call may have run: look, before you repeat it."


class Route(StrEnum):
    """How a call is carried out. Code chooses it from the tool, whatever the model says."""

    READ = "read"
    AGENT = "agent"
    CHILD = "child"
    WRITE_GATE = "write"
    TOOL_GATE = "tool"


class ToolCallState(StrEnum):
    NEW = "new"
    TO_ASK = "to_ask"
    APPROVED = "approved"
    STARTED = "started"  # It may have had its effect, so it is never started again without a new yes.
    ANSWERED = "answered"


def say(db: Connection, run: str, turn: int, thread: int, role: str, text: str, **more: object) -> int:
    row = {"run": run, "turn": turn, "thread": thread, "role": role, "text": text, "at": now(), **more}
    if role == "user" and thread == MAIN:
        row["search_text"] = search_form(text)
    message: int = db.execute(messages.insert().returning(messages.c.id), row).scalar_one()
    return message


def of_thread(db: Connection, run: str, thread: int, turns: range) -> Sequence[AnyRow]:
    said = select(messages).where(messages.c.run == run, messages.c.thread == thread)
    within = messages.c.turn.between(turns[0], turns[-1])
    return db.execute(said.where(within).order_by(messages.c.turn, messages.c.id)).all()


def last_said(db: Connection, run: str, turn: int, role: str | None = None) -> str | None:
    said = select(messages.c.text).where(messages.c.run == run, messages.c.thread == MAIN, messages.c.turn == turn)
    said = said.where(messages.c.role == role) if role else said
    text: str | None = db.scalar(said.order_by(messages.c.id.desc()).limit(1))
    return text


def add_call(db: Connection, **columns: Any) -> AnyRow:
    added = db.execute(
        tool_calls.insert().returning(tool_calls), {"state": ToolCallState.NEW, "shown": {}} | columns
    ).one()
    events.add(db, added.run, "tool", call=added.id, tool=added.tool)
    return added


def call(db: Connection, call_id: int) -> AnyRow:
    return db.execute(select(tool_calls).where(tool_calls.c.id == call_id)).one()


def calls_in(db: Connection, run: str, turns: range, *, characters: int | None = None) -> Sequence[AnyRow]:
    """`characters` cuts each result, which can have a megabyte."""
    result = tool_calls.c.result if characters is None else func.substr(tool_calls.c.result, 1, characters)
    columns = (*(column for column in tool_calls.c if column.name != "result"), result.label("result"))
    within = (tool_calls.c.run == run, tool_calls.c.turn.between(turns[0], turns[-1]))
    return db.execute(select(*columns).where(*within).order_by(tool_calls.c.id)).all()


def calls_of_turn(db: Connection, run: str, turn: int) -> Sequence[AnyRow]:
    return calls_in(db, run, range(turn, turn + 1), characters=0)


def may_have_run(call: AnyRow) -> bool:
    """Whether its gate said that an earlier try was cut short."""
    return any(found["check"] == "may_have_run" for found in call.shown.get("findings", []))


def update_call(db: Connection, call_id: int, /, **values: Any) -> None:
    unanswered = (tool_calls.c.id == call_id, tool_calls.c.state != ToolCallState.ANSWERED)
    db.execute(tool_calls.update().where(*unanswered).values(values))


def answer(db: Connection, call_id: int, result: str, outcome: str = "done") -> None:
    """The first answer stands."""
    if (asked := call(db, call_id)).state != ToolCallState.ANSWERED:
        text = without_controls(f"Error: {result}" if outcome == "error" else result)
        update_call(db, call_id, state=ToolCallState.ANSWERED, outcome=outcome, result=text)
        events.add(db, asked.run, "tool_result", call=call_id, tool=asked.tool, outcome=outcome)


def give_up_calls(db: Connection, run: str, turn: int) -> None:
    """Answers those that are left when their turn or their chat is over. An article's is answered when it ends."""
    for left in calls_of_turn(db, run, turn):
        if left.state == ToolCallState.STARTED:
            answer(db, left.id, f"It was cut short. {MAY_HAVE_RUN}", "error")
        elif not left.child:
            answer(db, left.id, "The turn ended before this was done.", "cancelled")
