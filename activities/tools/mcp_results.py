"""What an MCP server answers, as text for a model."""

import json
from base64 import b64decode
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcp import MCPError, types

_TEXT_TYPES = ("json", "xml", "yaml", "toml", "javascript", "csv")
# The library raises these itself when HTTP brings no JSON-RPC reply, as if the server had sent them.
_NO_REPLY = (
    *("Server returned an error response", "Unexpected content type", "Failed to parse JSON response"),
    *("Failed to parse SSE message", "SSE stream", "server answered a request with 202", "Redirect to"),
)


def text_of_result(result: "types.CallToolResult") -> str:
    parts = [_text_of_part(part) for part in result.content]
    if result.structured_content is not None and not _is_repeated(result.structured_content, parts):
        parts.append(_as_json(result.structured_content))
    return "\n".join(parts) or ("The tool failed, and did not say why." if result.is_error else "Done.")


def is_from_the_server(error: "MCPError") -> bool:
    """Whether it is the server's answer to the call. If not, the connection is at fault, and the call may have run."""
    from mcp import MCPError, types

    if type(error) is not MCPError:  # Its subclasses are timeouts, closed connections and lost sessions.
        return False
    is_http_404 = (error.code, error.message) == (types.METHOD_NOT_FOUND, "Not Found")
    return not is_http_404 and not error.message.startswith(_NO_REPLY)


def text_of_error(error: "MCPError") -> str:
    details = "" if error.data in (None, "") else f" {_as_json(error.data)}"
    return f"error {error.code}: {error.message}{details}"


def _text_of_part(part: "types.ContentBlock") -> str:
    if part.type == "text":
        return part.text
    if part.type == "resource_link":
        facts = (part.title or part.name, part.mime_type, part.description)
        return f"[Link to {part.uri}: {'; '.join(filter(None, facts))}]"
    if part.type == "resource":
        uri, text = part.resource.uri, _text_of_resource(part.resource)
        if text is None:
            return f"[{uri}, {part.resource.mime_type or 'binary'}, which is not shown]"
        return f"[Contents of {uri}]\n{text}"
    return f"[{part.type}, which is not shown]"


def _text_of_resource(resource: "types.TextResourceContents | types.BlobResourceContents") -> str | None:
    from mcp import types

    if isinstance(resource, types.TextResourceContents):
        return resource.text
    media_type = (resource.mime_type or "").partition(";")[0].strip().lower()
    if media_type.startswith("text/") or media_type.endswith(_TEXT_TYPES):
        with suppress(ValueError):  # It is not base64, or not UTF-8.
            return b64decode(resource.blob).decode()
    return None


def _is_repeated(structured: Any, parts: list[str]) -> bool:
    """Most servers send the same data as text too, and the model need not pay for it twice."""
    readings = [parts, [_parsed(part) for part in parts]]
    said = [*readings, *(part for reading in readings for part in reading)]
    # Python's servers wrap what is not an object, and send a list as one part for each item.
    return bool(parts) and any(structured in (each, {"result": each}) for each in said)


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    return text


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
