"""What of a transcript a model is sent: all of this turn, and as many turns before it as fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

from sqlalchemy import Connection

from activities.model import reasoning
from activities.model.task import Messages
from copydesk.config.budgets import estimate_tokens
from copydesk.config.endpoints import Endpoint
from copydesk.record import transcript
from copydesk.record.transcript import MessageRow, ToolCallRow

_MOST_TURNS = 40
_EARLIER_RESULT_CHARACTERS = 30_000
_STUB_TOKENS = 100
_STATE = "reasoning_state"  # As the record has it, until it is known which model the message goes to.
_CUT = "\n[The rest is left out, to fit the context.]"


@dataclass(frozen=True)
class Context:
    earlier: list[Messages]  # By turn, oldest first.
    current: Messages

    @classmethod
    def read(cls, db: Connection, run: str, turn: int, thread: int) -> Self:
        first = turn if thread else max(turn - _MOST_TURNS, 1)
        calls = list(transcript.calls_in(db, run, range(turn, turn + 1)))
        if first < turn:
            calls += transcript.calls_in(db, run, range(first, turn), characters=_EARLIER_RESULT_CHARACTERS)
        said = groupby(transcript.of_thread(db, run, thread, range(first, turn + 1)), lambda row: row.turn)
        turns = {n: [part for row in rows for part in _as_sent(row, calls, n == turn)] for n, rows in said}
        current = turns.pop(turn, [])
        return cls(list(turns.values()), current)

    def within(self, tokens: int, endpoint: Endpoint, *, newest_whole: bool) -> Messages:
        """`newest_whole` lets the results that the model has not yet seen go beyond the limit."""
        current = _with_reasoning(self.current, endpoint)
        seen = max((at + 1 for at, message in enumerate(current) if message["role"] != "tool"), default=0)
        cuttable = current[:seen] if newest_whole else current
        messages = _fitted(cuttable, tokens) + current[len(cuttable) :]
        return self._earlier_within(tokens - _tokens(messages[: len(cuttable)]), endpoint) + messages

    def _earlier_within(self, tokens: int, endpoint: Endpoint) -> Messages:
        """Reasoning gets only the room that is left over, so that it never pushes out what was said."""
        newest_first: list[tuple[Messages, Messages]] = []
        for turn in reversed(self.earlier):
            bare = _fitted([reasoning.without(message, reasoning.TEXT, _STATE) for message in turn], tokens)
            if _tokens(bare) > tokens:
                break
            tokens -= _tokens(bare)
            fitted = [message | shortened for message, shortened in zip(turn, bare, strict=True)]
            newest_first.append((bare, _with_reasoning(fitted, endpoint)))
        messages: Messages = []
        for bare, whole in newest_first:
            extra = _tokens(whole) - _tokens(bare)
            if extra <= tokens:
                tokens -= extra
                messages = whole + messages
            else:
                messages = bare + messages
        return messages


def _with_reasoning(messages: Messages, endpoint: Endpoint) -> Messages:
    return [
        reasoning.without(message, reasoning.TEXT, _STATE)
        | reasoning.passed_back(message.get(reasoning.TEXT), message.get(_STATE), endpoint)
        for message in messages
    ]


def _as_sent(message: MessageRow, calls: Sequence[ToolCallRow], is_current: bool) -> Messages:
    said: dict[str, Any] = {"role": "user" if message.role == "user" else "assistant", "content": message.text}
    if own := [call for call in calls if call.message == message.id]:
        said["tool_calls"] = [_sent_back(call) for call in own]
    said |= {reasoning.TEXT: message.reasoning, _STATE: message.reasoning_state}
    messages = [said]
    for call in own:
        result = "It was not made." if call.result is None else call.result
        if not is_current and len(result) == _EARLIER_RESULT_CHARACTERS:
            result += _CUT
        messages.append({"role": "tool", "tool_call_id": call.sent.id, "content": result})
    return messages


def _sent_back(call: ToolCallRow) -> dict[str, Any]:
    sent = call.sent.model_dump()
    if call.fingerprint is None:  # Some servers refuse a whole conversation in which any arguments are not JSON.
        sent["function"]["arguments"] = "{}"
    return sent


def _tokens(messages: Messages) -> int:
    return sum(estimate_tokens(str(part)) for message in messages for part in message.values())


def _fitted(messages: Messages, tokens: int) -> Messages:
    """Tool results are cut, the oldest first. What people and the model said is not."""
    over, fitted = _tokens(messages) - tokens, []
    for message in messages:
        if over > 0 and message["role"] == "tool" and (size := estimate_tokens(message["content"])) > 2 * _STUB_TOKENS:
            kept = max(size - over - _STUB_TOKENS, _STUB_TOKENS)
            message = message | {"content": message["content"].encode()[: kept * 3].decode(errors="ignore") + _CUT}
            over -= size - estimate_tokens(message["content"])
        fitted.append(message)
    return fitted
