"""What a step hands to `ModelCalls`, and what passes between its parts."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Generic, NotRequired, TypedDict

from sqlalchemy import Connection

from activities.model import finish_reasons
from copydesk.config.agent import Agent
from copydesk.editorial.sources.source import Source
from copydesk.models.payloads import Result
from copydesk.models.steps import Step

Messages = list[dict[str, Any]]


class RawToolCall(TypedDict):
    """A tool call as the provider sent it, before anything in it is checked."""

    id: Any
    name: str
    arguments: str
    extra: Any  # Gemini's signature, which must be sent back with the call.
    index: NotRequired[object]  # Matches the chunks of a stream to their call.


@dataclass
class Reply:
    """Filled in as the stream arrives, so that a call which fails still shows what it cost."""

    parts: list[str] = field(default_factory=list)
    size: int = 0  # In bytes, reasoning included.
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None  # Of the input, those that were read from the provider's cache.
    cache_written_tokens: int = 0
    streamed: bool = False
    accepted: bool = False  # The provider answered 200, and may bill for it.
    answered: bool = False  # It sent an HTTP response of any kind.
    on_chunk: Callable[[], None] = lambda: None  # Called for each chunk that is no error.
    tool_calls: list[RawToolCall] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    # Other fields that must be sent back with this message.
    reasoning_fields: dict[str, Any] = field(default_factory=dict)
    origin: str = ""  # The model and the address that can read those fields.
    raw: list[object] | None = None  # Kept only for the log of model calls.

    @property
    def text(self) -> str:
        return "".join(self.parts)

    @property
    def truncated(self) -> bool:
        return self.finish_reason in finish_reasons.AT_THE_CAP

    def add_text(self, text: str) -> None:
        self.count(text)
        self.parts.append(text)

    def count(self, text: str) -> None:
        self.size += len(text.encode(errors="replace"))

    def end(self, reason: str) -> None:
        """Sets the finish reason. A later good one does not replace an earlier bad one."""
        if self.finish_reason is None or self.finish_reason in finish_reasons.WHOLE:
            self.finish_reason = reason.lower()


@dataclass(frozen=True)
class ParsedReply(Generic[Result]):
    result: Result
    blobs: list[bytes] = field(default_factory=list)  # The contents that the result refers to by hash.
    draft: str | None = None  # The hash of the run's new draft.
    shown: str = ""  # The text that readers of the stream should now see.
    store: Callable[[Connection], None] | None = None  # Writes anything else that belongs in the same transaction.
    whole_length: int | None = None  # Set if the agent's `min_length` applies.


@dataclass(frozen=True)
class Task(Generic[Result]):
    step: Step
    agent: str
    variables: dict[str, Any]
    result_type: type[Result]
    keep: Callable[[Reply], ParsedReply[Result]]  # Raises a Fault if the reply is of no use.
    schema: dict[str, Any] | None = None
    sources: list[Source] = field(default_factory=list)
    about: str = ""  # With the brief, what passages are chosen by if the sources do not fit.
    preview: Callable[[str], str] | None = None  # What to show of a reply that is still arriving.
    source_tokens: int | None = None  # A tighter limit than the agent's, for a call about a few sentences.
    draft: str = ""  # One in the record that the prompt quotes.
    takes_examples: bool = False
    examples: str = ""  # The team's own work, as the prompt shows it.
    briefing: str = ""  # Added to the agent's instruction.
    shown_before: str = ""  # What earlier steps have shown.
    tools: list[dict[str, Any]] = field(default_factory=list)
    # In place of the agent's prompt. It is given the agent, and the faults that earlier tries met.
    conversation: Callable[[Agent, list[str]], Messages] | None = None
    enough_tokens: int | None = None  # A tighter cap, for a model that does not spend tokens on thinking.
