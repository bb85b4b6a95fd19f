"""What is asked of a model, and the HTTP request that it becomes."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from activities.model.task import Messages


class Api(StrEnum):
    """The value is the API's path."""

    CHAT_COMPLETIONS = "/chat/completions"
    RESPONSES = "/responses"


@dataclass(frozen=True)
class Prompt:
    """Messages and tools have the shapes of Chat Completions, whichever API they are sent to."""

    messages: Messages
    max_tokens: int
    schema: dict[str, Any] | None = None
    tools: list[dict[str, Any]] = field(default_factory=list)
    shared: int = 0  # How many characters at the start of the last message are worth caching.


@dataclass(frozen=True)
class Request:
    api: Api
    body: dict[str, Any]
    refused: Collection[str]  # The quirks that this request already allows for.
