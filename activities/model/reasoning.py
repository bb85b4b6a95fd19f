"""The reasoning that goes back to a provider with an earlier assistant message.

`reasoning_content` is plain text, and any model may be sent it. The other fields are signed or encrypted, or mean
something only to whoever made them, so they go back to that model at that address alone.
"""

import json
from typing import Any

from activities.model.task import Reply
from copydesk.common.addresses import public_form
from copydesk.common.text import without_controls
from copydesk.config.endpoints import Endpoint

TEXT = "reasoning_content"
CHAT_FIELDS = ("reasoning", "reasoning_details")
RESPONSES_FIELDS = ("reasoning_items", "phase")
FIELDS = (TEXT, *CHAT_FIELDS, *RESPONSES_FIELDS)


def origin_of(endpoint: Endpoint) -> str:
    return f"{endpoint.model} at {public_form(endpoint.base_url)}"


def text_of(reply: Reply) -> str | None:
    return without_controls("".join(reply.reasoning)) or None


def state_of(reply: Reply) -> dict[str, Any] | None:
    """The provider-specific reasoning fields and their origin, which the record keeps beside the text."""
    if not reply.reasoning_fields:
        return None
    # A signature covers the exact text, so the only repair is to join surrogate pairs that were split between chunks.
    serialized = json.dumps(reply.reasoning_fields, ensure_ascii=False)
    fields = json.loads(serialized.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    return {"origin": reply.origin, "fields": fields}


def passed_back(text: str | None, state: dict[str, Any] | None, endpoint: Endpoint) -> dict[str, Any]:
    fields: dict[str, Any] = {TEXT: text} if text else {}
    if state and state["origin"] == origin_of(endpoint):
        fields |= state["fields"]
    return fields


def without(message: dict[str, Any], *fields: str) -> dict[str, Any]:
    return {name: value for name, value in message.items() if name not in fields}
