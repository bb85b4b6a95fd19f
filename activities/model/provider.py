"""One streamed request to an OpenAI-compatible endpoint. It is never retried here."""

import json
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from activities.model.diagnosis import address_setting, content_refused, diagnose, place_of
from activities.model.faults import Fault
from activities.model.task import Messages, Reply
from copydesk import limits
from copydesk.addresses import is_loopback
from copydesk.agents.endpoints import Endpoint
from copydesk.agents.loading import Agent

_SAMPLING = {"temperature", "top_p", "frequency_penalty", "presence_penalty"}
_FAILED_ENDS = ("error", "abort", "insufficient_system_resource")


def build_request(
    agent: Agent, messages: Messages, schema: dict[str, Any] | None, max_tokens: int, refused: Collection[str]
) -> dict[str, Any]:
    """`refused` names what this provider is known not to take."""
    optional = agent.settings.model_dump(include=_SAMPLING, exclude_none=True)
    optional["stream_options"] = {"include_usage": True}
    request: dict[str, Any] = {"model": agent.endpoint.model, "messages": messages}
    request |= {name: value for name, value in optional.items() if name not in refused}
    # The old name comes first: a server that does not know the new one ignores it, and writes without a cap.
    request["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = max_tokens
    if schema and "json_schema" not in refused:
        named = {"name": agent.name, "strict": True, "schema": schema}
        request["response_format"] = {"type": "json_schema", "json_schema": named}
    elif schema and "json_object" not in refused:
        request["response_format"] = {"type": "json_object"}
    return request


class Provider:
    def __init__(self) -> None:
        self._clients: dict[tuple[str, str | None], openai.AsyncOpenAI] = {}

    async def aclose(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _client(self, endpoint: Endpoint) -> openai.AsyncOpenAI:
        if (account := (endpoint.base_url, endpoint.key)) not in self._clients:
            # A proxy cannot reach this machine's own ports.
            direct = is_loopback(urlsplit(endpoint.base_url).hostname or "")
            self._clients[account] = openai.AsyncOpenAI(
                base_url=endpoint.base_url,
                api_key=endpoint.key or "none",
                max_retries=0,
                timeout=httpx2.Timeout(None, connect=10),  # The caller sets one deadline for the whole call.
                http_client=openai.DefaultAsyncHttpxClient(trust_env=not direct),
            )
        return self._clients[account]

    async def stream(self, agent: Agent, request: dict[str, Any], reply: Reply) -> None:
        """Fills in `reply`, or raises a Fault."""
        try:
            await self._stream(agent, request, reply)
        except openai.APIStatusError as error:
            raise diagnose(agent, request, error.status_code, error.body, error.response.headers) from None
        except (openai.APIConnectionError, httpx2.HTTPError):
            if reply.accepted:
                raise _broken(agent, "dropped the connection in the middle of its reply") from None
            fix = f"check {address_setting(agent)}, and that the server is running"
            raise Fault("unreachable", f"Cannot reach the model at {place_of(agent)}; {fix}.") from None
        except openai.APIError as error:
            raise diagnose(agent, request, 200, error.body or error.message, {}) from None
        except (ValueError, AttributeError, TypeError):
            raise _broken(agent, "answered with something that is not a chat completion") from None

        if reply.finish_reason == "content_filter":
            raise content_refused(agent, "its filter stopped the reply")
        if reply.finish_reason is None or reply.finish_reason in _FAILED_ENDS:
            raise _broken(agent, "ended its reply early" if reply.size else "answered 200 with no reply in it")

    async def _stream(self, agent: Agent, request: dict[str, Any], reply: Reply) -> None:
        # Chunks are taken as plain JSON: providers bend the shape, and building models for them is slow.
        stream = await self._client(agent.endpoint).post(
            "/chat/completions",
            body=request | agent.settings.extra_body | {"stream": True},
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        reply.accepted = True
        async with stream:
            if "json" in stream.response.headers.get("content-type", ""):  # This server does not stream.
                await stream.response.aread()
                whole = stream.response.json()
                if whole.get("error"):
                    raise diagnose(agent, request, 200, whole["error"], {})
                _take(whole, reply, agent)
            else:
                async for chunk in stream:
                    _take(chunk, reply, agent)


def _take(chunk: Any, reply: Reply, agent: Agent) -> None:
    if reply.raw is not None:
        reply.raw.append(chunk)
    if usage := chunk.get("usage"):  # Some send running totals, so the last one wins.
        reply.input_tokens = _count(usage.get("prompt_tokens"))
        reply.output_tokens = _count(usage.get("completion_tokens"))
    for choice in (chunk.get("choices") or [])[:1]:
        delta = choice.get("delta") or choice.get("message") or {}
        text, reasoning = delta.get("content") or "", delta.get("reasoning_content") or delta.get("reasoning") or ""
        if delta.get("refusal"):
            raise content_refused(agent, "the model declined to answer")
        arguments = "".join(_take_call(piece, reply.tool_calls) for piece in delta.get("tool_calls") or [])
        reply.size += len((text + reasoning + arguments).encode(errors="replace"))
        if reply.size > limits.REPLY_BYTES:
            raise Fault(
                "reply_too_large",
                f"The reply had reached {reply.size:,} bytes, and the limit is {limits.REPLY_BYTES:,}; "
                f"lower agents.{agent.name}.max_tokens, or use a model that keeps to it.",
            )
        reply.parts.append(text)
        reply.reasoning.append(delta.get("reasoning_content") or "")
        reply.finish_reason = choice.get("finish_reason") or reply.finish_reason


def _take_call(piece: Any, calls: list[dict[str, Any]]) -> str:
    """Gives what it added. Some providers number no piece, or give every call the same number, or the same id."""
    function, index, key = piece.get("function") or {}, piece.get("index"), piece.get("id")
    call = next((call for call in reversed(calls) if call["index"] == index), None)
    if call is None or (key and key != call["id"]) or (index is None and function.get("name")):
        calls.append(call := {"index": index, "id": key, "name": "", "arguments": "", "extra": None})
    arguments = function.get("arguments") or ""
    arguments = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    call["name"], call["arguments"] = str(function.get("name") or call["name"]), call["arguments"] + arguments
    call["extra"] = piece.get("extra_content") or call["extra"]  # Gemini wants its signature back.
    return arguments or " "


def _count(tokens: object) -> int | None:
    return tokens if isinstance(tokens, int) and 0 <= tokens < 2**31 else None


def _broken(agent: Agent, what: str) -> Fault:
    fix = f"try again later, or check {address_setting(agent)}, which usually ends in /v1"
    return Fault("broken_stream", f"{place_of(agent)} {what}; {fix}.")
