"""What is to do next in a turn, from its transcript. A run has one gate open at a time, so this sets the order."""

from collections import Counter
from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from copydesk.models.payloads import Question
from copydesk.models.steps import Move, Moves, TurnRef
from copydesk.models.views import GateKind
from copydesk.record import gates, jobs, submissions, transcript
from copydesk.record.transcript import MAIN, Route, ToolCallRow, ToolCallState


def of_turn(db: Connection, ref: TurnRef) -> Moves:
    calls = transcript.calls_of_turn(db, ref.run, ref.turn)
    waiting = [call for call in calls if call.state != ToolCallState.ANSWERED]
    to_ask = [call for call in waiting if call.state == ToolCallState.TO_ASK]
    children = {call.id: jobs.of_article(db, call.child) for call in waiting if call.child}
    # An article's gates show in its chat, so it starts once the chat's own are answered.
    has_gates_ahead = any(call.route in (Route.WRITE_GATE, Route.TOOL_GATE) for call in waiting)
    steps = [
        Move(name=call.tool, call=call.id)
        for call in waiting
        if call.state != ToolCallState.TO_ASK and call.route != Route.AGENT and not call.child
        if not (call.route == Route.CHILD and has_gates_ahead)
    ]
    done = Counter(call.tool for call in calls if call.outcome == "done")
    asked = next((call for call in to_ask if call.gate_number), None)
    last_gate = gates.latest(db, ref.run)
    next_gate = last_gate.number + 1 if last_gate else 1
    if submissions.stop_of(db, ref.run, ref.turn):
        return Moves(children=children, gate_number=next_gate)
    return Moves(
        steps=[] if asked else [*steps, *_model_calls(db, ref, calls, waiting)],
        question=_question(asked or to_ask[0]) if to_ask and not children else None,
        children=children,
        gate_number=asked.gate_number if asked and asked.gate_number else next_gate,
        done=[f"{tool} ({times} times)" if times > 1 else tool for tool, times in done.items()],
    )


def _model_calls(
    db: Connection, ref: TurnRef, calls: Sequence[ToolCallRow], waiting: list[ToolCallRow]
) -> Iterator[Move]:
    """One for each agent that has all its results, and has not yet answered."""
    threads = {MAIN: "the agent"} | {call.id: call.tool for call in waiting if call.route == Route.AGENT}
    for thread, agent in threads.items():
        said = transcript.of_thread(db, ref.run, thread, range(ref.turn, ref.turn + 1))
        replies = [message.id for message in said if message.role != "user"]
        has_answered = replies and not any(call.message == replies[-1] for call in calls)
        if not has_answered and not any(call.thread == thread for call in waiting):
            yield Move(name=f"turn-{ref.turn}-{thread}-{len(replies) + 1}", agent=agent, call=thread or None)


def _question(call: ToolCallRow) -> Question:
    if call.route == Route.WRITE_GATE:
        return Question(kind=GateKind.WRITE, call=call.id, draft=call.shown.draft, findings=call.shown.findings)
    return Question(kind=GateKind.TOOL, call=call.id)
