"""What agents said and called. It stays here, so that a chat of any length adds only numbers to Temporal's history.

A thread is one agent's side of a turn: 0 for the agent that a person spoke to, else the id of the call that it answers.
"""

from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal, TypedDict, Unpack

from pydantic import BaseModel, Field, JsonValue
from sqlalchemy import Connection, func, select

from copydesk.common.clock import now
from copydesk.common.text import without_controls
from copydesk.models.payloads import Draft
from copydesk.models.views import CallOutcome, Finding, Risk
from copydesk.record import events, search_index
from copydesk.record.rows import Row, to_columns
from copydesk.record.search import search_form
from copydesk.record.tables import messages, tool_calls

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


class MessageRow(Row):
    id: int
    turn: int
    role: Literal["user", "assistant", "desk"]
    text: str
    reasoning: str | None
    reasoning_state: dict[str, JsonValue] | None
    at: datetime


class SentFunction(BaseModel):
    name: str
    arguments: str


class SentCall(BaseModel):
    """A tool call as it goes back to the model, in the form of Chat Completions."""

    id: str
    type: Literal["function"] = "function"
    function: SentFunction
    extra_content: JsonValue = Field(None, exclude_if=lambda extra: not extra)


class Shown(BaseModel, frozen=True):
    """What the call's gate shows: a draft for `write_file`, and the rest for a server's tool."""

    draft: Draft | None = None
    risk: Risk | None = None
    annotations: dict[str, JsonValue] | None = None
    preview: str | None = None
    findings: list[Finding] = []


class ToolCallRow(Row):
    id: int
    run: str
    turn: int
    thread: int
    message: int
    tool: str
    sent: SentCall
    arguments: dict[str, JsonValue] | None  # Once they are checked.
    fingerprint: str | None  # The same for a repeat of the same call. None if the arguments are not JSON.
    route: Route | None
    state: ToolCallState
    shown: Shown
    gate_number: int | None
    child: str | None
    outcome: CallOutcome | None
    result: str | None

    def argument(self, name: str) -> str:
        return str((self.arguments or {})[name])

    @property
    def may_have_run(self) -> bool:
        """Whether its gate said that an earlier try was cut short."""
        return any(found.check == "may_have_run" for found in self.shown.findings)


class CallChanges(TypedDict, total=False):
    arguments: dict[str, JsonValue]
    fingerprint: str
    route: Route
    state: ToolCallState
    shown: Shown
    gate_number: int | None
    child: str
    outcome: str
    result: str


@dataclass(frozen=True)
class Place:
    """Where in a transcript a tool call was made."""

    run: str
    turn: int
    thread: int
    message: int


def say(db: Connection, run: str, turn: int, thread: int, role: str, text: str, **more: object) -> int:
    row = {"run": run, "turn": turn, "thread": thread, "role": role, "text": text, "at": now(), **more}
    if role == "user" and thread == MAIN:
        row["search_text"] = searched = search_form(text)
        search_index.add(db, run, searched)
    message: int = db.execute(messages.insert().returning(messages.c.id), row).scalar_one()
    return message


def of_thread(db: Connection, run: str, thread: int, turns: range) -> list[MessageRow]:
    said = select(messages).where(messages.c.run == run, messages.c.thread == thread)
    within = messages.c.turn.between(turns[0], turns[-1])
    return MessageRow.all(db.execute(said.where(within).order_by(messages.c.turn, messages.c.id)))


def last_said(db: Connection, run: str, turn: int, role: str | None = None) -> str | None:
    said = select(messages.c.text).where(messages.c.run == run, messages.c.thread == MAIN, messages.c.turn == turn)
    said = said.where(messages.c.role == role) if role else said
    text: str | None = db.scalar(said.order_by(messages.c.id.desc()).limit(1))
    return text


def add_call(db: Connection, place: Place, tool: str, sent: SentCall, fingerprint: str | None) -> ToolCallRow:
    row = {"tool": tool, "sent": sent, "fingerprint": fingerprint, "state": ToolCallState.NEW, "shown": {}}
    added = ToolCallRow.one(db.execute(tool_calls.insert().returning(tool_calls), asdict(place) | to_columns(row)))
    events.add(db, added.run, "tool", call=added.id, tool=added.tool)
    return added


def call(db: Connection, call_id: int) -> ToolCallRow:
    return ToolCallRow.one(db.execute(select(tool_calls).where(tool_calls.c.id == call_id)))


def calls_in(db: Connection, run: str, turns: range, *, characters: int | None = None) -> list[ToolCallRow]:
    """`characters` cuts each result, which can have a megabyte."""
    result = tool_calls.c.result if characters is None else func.substr(tool_calls.c.result, 1, characters)
    columns = (*(column for column in tool_calls.c if column.name != "result"), result.label("result"))
    within = (tool_calls.c.run == run, tool_calls.c.turn.between(turns[0], turns[-1]))
    return ToolCallRow.all(db.execute(select(*columns).where(*within).order_by(tool_calls.c.id)))


def calls_of_turn(db: Connection, run: str, turn: int) -> list[ToolCallRow]:
    return calls_in(db, run, range(turn, turn + 1), characters=0)


def update_call(db: Connection, call_id: int, /, **changes: Unpack[CallChanges]) -> None:
    unanswered = (tool_calls.c.id == call_id, tool_calls.c.state != ToolCallState.ANSWERED)
    db.execute(tool_calls.update().where(*unanswered).values(to_columns(changes)))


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
