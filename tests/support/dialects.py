"""Replies in the shapes that particular providers send, for the mock model."""

import json

from tests.support.mock_model import USAGE, delta, fails, streams

READ = {"name": "read_file", "arguments": '{"path": "output"}'}
RESPONSES_USAGE = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 40}, "output_tokens": 50}


def assistant_messages(exchange):
    return [message for message in exchange.body["messages"] if message["role"] == "assistant"]


def thinks(*thoughts, says=None, calls=None):
    """Each thought is the fields of one chunk."""
    made = [{"index": 0, "id": "call-0", "type": "function", "function": calls}] if calls else None
    last = delta(finish="tool_calls" if calls else "stop") | {"usage": USAGE}
    return streams(*(delta(**thought) for thought in thoughts), delta(says, tool_calls=made), last)


def like_deepseek(exchange):
    if exchange.tools and any("reasoning_content" not in message for message in assistant_messages(exchange)):
        return fails(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return None


def like_kimi(exchange):
    for at, message in enumerate(exchange.body["messages"]):
        if message.get("content") == "":
            return fails(400, "Invalid request: text content is empty")
        if "tool_calls" in message and not message.get("reasoning_content"):
            missing = "thinking is enabled but reasoning_content is missing in assistant tool call message at index"
            return fails(400, f"{missing} {at}")
    return None


def no_tools_with_reasoning(advice="use /v1/responses or set reasoning_effort to 'none'"):
    problem = "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions."
    return fails(400, f"{problem} To use function tools, {advice}.", param="reasoning_effort", code=None)


def takes_tools_without_reasoning(exchange):
    is_chat_with_tools = "messages" in exchange.body and "tools" in exchange.body
    return no_tools_with_reasoning() if is_chat_with_tools and exchange.body.get("reasoning_effort") != "none" else None


def takes_tools_only_in_responses(exchange):
    if exchange.body.get("reasoning_effort") == "none":
        problem = "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
        return fails(400, f"{problem} Supported values are: 'low', 'medium', and 'high'.", param="reasoning_effort")
    return takes_tools_without_reasoning(exchange)


def message_item(text, **more):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}], **more}


def call_item(call_id, function=READ):
    return {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id, **function}


def reasoning_item(name):
    return {"type": "reasoning", "id": f"rs_{name}", "summary": [], "encrypted_content": f"sealed {name}"}


def responds(*items, status="completed", **response):
    """A stream of the Responses API. With no status, it ends before its last event."""

    def reply(exchange):
        assert exchange.path == "/v1/responses"
        events = [{"type": "response.created", "response": {"status": "in_progress", "output": [], "error": None}}]
        for at, item in enumerate(items):
            events += [event | {"output_index": at} for event in _events_of(item)]
        if status:
            whole = {"status": status, "output": items, "usage": RESPONSES_USAGE} | response
            events.append({"type": f"response.{status}", "response": whole})
        exchange.begin()
        exchange.send(*(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode() for event in events))

    return reply


def _events_of(item):
    empty = {name: "" if name == "arguments" else [] for name in ("arguments", "content") if name in item}
    yield {"type": "response.output_item.added", "item": item | empty}
    if item["type"] == "function_call":
        for piece in (item["arguments"][:5], item["arguments"][5:]):
            yield {"type": "response.function_call_arguments.delta", "delta": piece}
    for part in item.get("content", []):
        for piece in (part.get("text", "")[:3], part.get("text", "")[3:]):
            yield {"type": "response.output_text.delta", "delta": piece}
    yield {"type": "response.output_item.done", "item": item}
