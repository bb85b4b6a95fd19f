"""OpenAI's Responses API, for the models that need it: the body of a request, and the events of its reply."""

from collections.abc import Collection, Iterator
from typing import Any

from activities.model import quirks
from activities.model.provider_error import IN_STREAM, ProviderError
from activities.model.request import Prompt
from activities.model.task import Reply
from activities.model.token_counts import read_usage
from copydesk.config.agent import Agent

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


def request_body(agent: Agent, prompt: Prompt, refused: Collection[str]) -> dict[str, Any]:
    optional = agent.settings.model_dump(include={"temperature", "top_p"}, exclude_none=True)
    # The provider stores nothing, so its reasoning comes here encrypted, and goes back with the next request.
    optional["include"] = ["reasoning.encrypted_content"]
    with_reasoning = quirks.STALE_REASONING not in refused
    items = [item for message in prompt.messages for item in _as_items(message, with_reasoning)]
    body: dict[str, Any] = {"model": agent.endpoint.model, "input": items, "store": False}
    body |= {name: value for name, value in optional.items() if name not in refused}
    if prompt.tools:
        # This API makes a tool strict by default, and a strict tool cannot have optional arguments.
        body["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in prompt.tools]
    body |= _renamed_extra_body(agent.settings.extra_body)
    if answer_format := _format(agent, prompt, refused):
        body["text"] = {"format": answer_format} | body.get("text", {})
    # The cap is set last, so that extra_body cannot override what the budget allows.
    return body | {"max_output_tokens": prompt.max_tokens}


def _format(agent: Agent, prompt: Prompt, refused: Collection[str]) -> dict[str, Any] | None:
    if prompt.schema and "json_schema" not in refused:
        return {"type": "json_schema", "name": agent.name, "strict": True, "schema": prompt.schema}
    if prompt.schema and "json_object" not in refused:
        return {"type": "json_object"}
    return None


def _renamed_extra_body(extra_body: dict[str, Any]) -> dict[str, Any]:
    """A desk writes its extra fields for Chat Completions, and two of them have other names here."""
    fields = dict(extra_body)
    if effort := fields.pop("reasoning_effort", None):
        fields["reasoning"] = {"effort": effort} | fields.get("reasoning", {})
    if verbosity := fields.pop("verbosity", None):
        fields["text"] = {"verbosity": verbosity} | fields.get("text", {})
    return fields


def _as_items(message: dict[str, Any], with_reasoning: bool) -> Iterator[dict[str, Any]]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    if with_reasoning:
        yield from message.get("reasoning_items", [])
    if message["content"]:
        phase = {"phase": message["phase"]} if "phase" in message else {}
        yield {"role": message["role"], "content": message["content"], **phase}
    for call in message.get("tool_calls", []):
        yield {"type": "function_call", "call_id": call["id"], **call["function"]}


class EventReader:
    """Fills in a reply from its events, or from the one object that a server sends if it does not stream."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._items: dict[object, dict[str, Any]] = {}  # The key is the item's index in the output.

    def read(self, event: Any) -> None:
        kind = event.get("type")
        if kind == "error":
            raise ProviderError(IN_STREAM, event)
        if kind == "response.output_text.delta":
            self._reply.add_text(event.get("delta") or "")
        elif kind == "response.refusal.delta":
            self._reply.end("refusal")
        elif kind in ("response.output_item.added", "response.output_item.done"):
            item = dict(event.get("item"))
            self._items[event.get("output_index", item.get("id"))] = item
            self._reply.count(item.get("encrypted_content") or " ")
        elif kind in _LAST_EVENTS:
            self._finish({"status": kind.removeprefix("response.")} | event.get("response"))
        elif kind is None:
            self._finish(event)
        elif isinstance(piece := event.get("delta"), str):  # It is part of a call's arguments, or of reasoning.
            self._reply.count(piece)
            call = self._items.get(event.get("output_index", event.get("item_id")))
            if call and kind == "response.function_call_arguments.delta":
                call["arguments"] = (call.get("arguments") or "") + piece

    def _finish(self, response: dict[str, Any]) -> None:
        reply = self._reply
        if usage := response.get("usage"):
            read_usage(usage, reply)
        if error := response.get("error"):
            raise ProviderError(IN_STREAM, error)
        had_text = bool(reply.text)
        # Some gateways leave the output of the last event empty.
        for item in response.get("output") or self._items.values():
            if item.get("type") == "message":
                self._read_message(item, had_text)
            elif item.get("type") == "function_call":
                name, arguments = str(item.get("name") or ""), str(item.get("arguments") or "")
                reply.tool_calls.append(
                    {"id": item.get("call_id"), "name": name, "arguments": arguments, "extra": None}
                )
            # Reasoning that has only an id cannot be sent back, because the provider has not stored it.
            elif item.get("type") == "reasoning" and (item.get("encrypted_content") or item.get("content")):
                kept = {name: value for name, value in item.items() if name != "status" and value is not None}
                reply.reasoning_fields.setdefault("reasoning_items", []).append(kept)
        if reason := (response.get("incomplete_details") or {}).get("reason") or response.get("status"):
            reply.end(str(reason))

    def _read_message(self, item: dict[str, Any], had_text: bool) -> None:
        if item.get("phase"):
            self._reply.reasoning_fields["phase"] = item["phase"]
        for part in item.get("content") or []:
            if part.get("type") == "refusal":
                self._reply.end("refusal")
            elif not had_text:
                self._reply.add_text(part.get("text") or "")
