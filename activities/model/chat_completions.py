"""The Chat Completions API: the body of a request, and the chunks of its reply."""

import json
from collections.abc import Collection
from typing import Any

from activities.model import finish_reasons, quirks, reasoning
from activities.model.provider_error import IN_STREAM, ProviderError
from activities.model.request import Prompt
from activities.model.task import Messages, RawToolCall, Reply
from activities.model.token_counts import read_usage
from copydesk.config.agent import Agent

_NO_REASONING = " "  # Kimi treats an empty string as a missing field.
_NO_RESULT = "(empty)"


def request_body(agent: Agent, prompt: Prompt, refused: Collection[str]) -> dict[str, Any]:
    optional = agent.settings.model_dump(include=set(quirks.SAMPLING), exclude_none=True)
    optional["stream_options"] = {"include_usage": True}
    body: dict[str, Any] = {"model": agent.endpoint.model, "messages": _as_sent(prompt.messages, refused)}
    if prompt.shared and agent.marks_cache and quirks.CACHE_MARK not in refused:
        body["messages"][-1] = _with_cache_mark(body["messages"][-1], prompt.shared)
    body |= {name: value for name, value in optional.items() if name not in refused}
    # `max_tokens` is tried first, because a server that does not know the newer name ignores it and sets no cap.
    body["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = prompt.max_tokens
    if prompt.schema and "json_schema" not in refused:
        named = {"name": agent.name, "strict": True, "schema": prompt.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    elif prompt.schema and "json_object" not in refused:
        body["response_format"] = {"type": "json_object"}
    if prompt.tools:
        body["tools"] = prompt.tools
        if quirks.REASONING_WITH_TOOLS in refused:
            body["reasoning_effort"] = "none"
    return body | agent.settings.extra_body


def _with_cache_mark(message: dict[str, Any], at: int) -> dict[str, Any]:
    shared = {"type": "text", "text": message["content"][:at], "cache_control": {"type": "ephemeral"}}
    return message | {"content": [shared, {"type": "text", "text": message["content"][at:]}]}


def _as_sent(messages: Messages, refused: Collection[str]) -> Messages:
    left_out: tuple[str, ...] = reasoning.RESPONSES_FIELDS
    if quirks.REASONING_FIELDS in refused:
        left_out = reasoning.FIELDS
    elif quirks.STALE_REASONING in refused:
        left_out += reasoning.CHAT_FIELDS
    sent = [reasoning.without(message, *left_out) for message in messages]
    # A provider that wants its reasoning back requires it on every assistant message, even one that had none.
    wants_reasoning = quirks.MISSING_REASONING in refused or any(reasoning.TEXT in message for message in sent)
    for message in sent:
        if message["role"] == "assistant" and wants_reasoning:
            message.setdefault(reasoning.TEXT, _NO_REASONING)
        # Kimi and Anthropic refuse an empty text.
        if message.get("tool_calls") and not message["content"]:
            message["content"] = None
        elif message["role"] == "tool" and not message["content"]:
            message["content"] = _NO_RESULT
    return sent


class ChunkReader:
    """Fills in a reply from its chunks, or from the one object that a server sends if it does not stream."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply

    def read(self, chunk: Any) -> None:
        choice = (chunk.get("choices") or [{}])[0]
        if usage := chunk.get("usage") or choice.get("usage"):  # Kimi puts the usage in the choice.
            read_usage(usage, self._reply)
        if error := chunk.get("error") or choice.get("error"):
            raise ProviderError(IN_STREAM, error)
        delta = choice.get("delta") or choice.get("message") or {}
        self._reply.add_text(delta.get("content") or "")
        self._read_reasoning(delta)
        for piece in delta.get("tool_calls") or []:
            self._read_tool_call(piece)
        if delta.get("refusal"):
            self._reply.end("refusal")
        # OpenRouter turns a reason that it does not know into "stop", and gives the original beside it.
        native = str(choice.get("native_finish_reason")).lower()
        if finish_reasons.is_known_to_be_bad(native):
            self._reply.end(native)
        # DashScope sends the string "null" until the last chunk.
        if (reason := choice.get("finish_reason")) and reason != "null":
            self._reply.end(str(reason))

    def _read_reasoning(self, delta: dict[str, Any]) -> None:
        reply, fields = self._reply, self._reply.reasoning_fields
        content, plain = delta.get("reasoning_content") or "", delta.get("reasoning") or ""
        details = "".join(self._read_reasoning_detail(piece) for piece in delta.get("reasoning_details") or [])
        # A provider may repeat the same reasoning in several fields, so only one is counted.
        reply.count(max(content, plain, details, key=len))
        reply.reasoning.append(content)
        if "reasoning_details" in fields:
            fields.pop("reasoning", None)
        elif plain and not content:
            fields["reasoning"] = fields.get("reasoning", "") + plain

    def _read_reasoning_detail(self, piece: dict[str, Any]) -> str:
        """Joins a piece to its block, and returns the text that it added.

        A block's text arrives in pieces with its signature last, and the provider accepts it back only whole.
        """
        blocks = self._reply.reasoning_fields.setdefault("reasoning_details", [])
        if blocks and _continues(blocks[-1], piece):
            for name, value in piece.items():
                if name in ("text", "summary"):
                    blocks[-1][name] = (blocks[-1].get(name) or "") + (value or "")
                elif value and not blocks[-1].get(name):
                    blocks[-1][name] = value
        else:
            blocks.append(dict(piece))
        return "".join(str(piece.get(name) or "") for name in ("text", "summary", "data", "signature")) or " "

    def _read_tool_call(self, piece: Any) -> None:
        """Joins a piece to its call. Some providers send no index, or give all calls the same index or the same id."""
        calls, function = self._reply.tool_calls, piece.get("function") or {}
        index, key = piece.get("index"), piece.get("id")
        call = next((call for call in reversed(calls) if call["index"] == index), None)
        if call is None or (key and key != call["id"]) or (index is None and function.get("name")):
            call = RawToolCall(index=index, id=key, name="", arguments="", extra=None)
            calls.append(call)
        arguments = function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        call["name"] = str(function.get("name") or call["name"])
        call["arguments"] += arguments
        call["extra"] = piece.get("extra_content") or call["extra"]  # Gemini wants its signature back.
        self._reply.count(arguments or " ")


def _continues(block: dict[str, Any], piece: dict[str, Any]) -> bool:
    if "data" in piece or (block.get("signature") and piece.get("text")):
        return False  # An encrypted block comes whole, and a signature closes one.
    return all(block.get(name) == piece.get(name, block.get(name)) for name in ("type", "index"))
