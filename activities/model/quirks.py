"""What a provider refuses in a request, learnt from its errors. The next request does without it.

A quirk is the name of a parameter or of a response format, or one of the names below.
"""

import re

from activities.model.provider_error import ProviderError
from activities.model.request import Api, Request
from copydesk.config.agent import Agent

REASONING_WITH_TOOLS = "reasoning_with_tools"  # A request with tools sets reasoning_effort to "none".
TOOLS_IN_CHAT = "tools_in_chat"  # A request with tools goes to the Responses API.
CHAT = "chat"  # Every request goes to the Responses API.
MISSING_REASONING = "missing_reasoning"  # Every assistant message carries reasoning_content, if only a space.
REASONING_FIELDS = "reasoning_fields"  # No reasoning is passed back.
STALE_REASONING = "stale_reasoning"  # No signed reasoning is passed back.
CACHE_MARK = "cache_mark"  # A message is one string, with no `cache_control`.

# Stale reasoning belongs to one conversation, which perhaps began under another key, and is no trait of the model.
NOT_REMEMBERED = {STALE_REASONING}

SAMPLING = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
_OPTIONAL_PARAMETERS = ("stream_options", *SAMPLING)

_USE_RESPONSES = re.compile(r"v1/responses|responses (api|endpoint)|not a chat model")
_REASONING_WANTED = re.compile(
    r"reasoning_content.{0,80}(missing|passed back|required)|missing.{0,20}reasoning_content"
)
_REASONING_NAMED = re.compile(r"reasoning_(content|details)|messages.{0,60}\breasoning\b")
_SIGNATURE_REFUSED = re.compile(
    r"invalid.encrypted.content|encrypted content.{0,80}(verified|decrypted)|(invalid|corrupted).{0,20}signature"
    r"|item.{0,10}\brs_|of type .reasoning."
)
_JSON_REFUSED = re.compile(
    r"response.format|text\.format|json.(schema|object|mode)|word 'json'|structured.output|guided|grammar"
    r"|output.(config.)?format|(max|min)items|can handle the requested parameters"
)
_MARK_REFUSED = re.compile(r"cache.control|content.{0,80}\b(string|str|array|list|sequence)\b")
_CAP_RENAMED = re.compile(r"unsupported|not supported|max_completion")


def quirk_in(error: ProviderError, agent: Agent, request: Request) -> str | None:
    """Returns the quirk that the error points to, unless the request already allowed for it."""
    quirk = _named_in(error, agent, request)
    return None if quirk in request.refused else quirk


def _named_in(error: ProviderError, agent: Agent, request: Request) -> str | None:
    body, search_text = request.body, error.search_text
    if request.api is Api.CHAT_COMPLETIONS and (quirk := _about_the_api(search_text, agent, request)):
        return quirk
    if quirk := _about_reasoning(search_text, request):
        return quirk
    is_marked = any(isinstance(message.get("content"), list) for message in body.get("messages", []))
    if is_marked and _MARK_REFUSED.search(search_text):
        return CACHE_MARK
    asked_format = body.get("text", {}).get("format") if request.api is Api.RESPONSES else body.get("response_format")
    if isinstance(asked_format, dict) and _JSON_REFUSED.search(search_text):
        return str(asked_format.get("type"))
    if "max_tokens" in body and "max_tokens" in search_text and _CAP_RENAMED.search(search_text):
        return "max_tokens"
    if "include" in body and re.search(r"encrypted.content|['\"]include['\"]", search_text):
        return "include"
    return next((name for name in _OPTIONAL_PARAMETERS if name in body and name in search_text), None)


def _about_the_api(search_text: str, agent: Agent, request: Request) -> str | None:
    has_tools = "tools" in request.body
    if has_tools and re.search(r"reasoning.effort", search_text):
        if REASONING_WITH_TOOLS in request.refused:
            return TOOLS_IN_CHAT  # Some models advise "none", and then refuse that too.
        # A desk that asks for reasoning keeps it, through the other API.
        if "none" in search_text and "reasoning_effort" not in agent.settings.extra_body:
            return REASONING_WITH_TOOLS
    if _USE_RESPONSES.search(search_text):
        return TOOLS_IN_CHAT if has_tools else CHAT
    return None


def _about_reasoning(search_text: str, request: Request) -> str | None:
    if _SIGNATURE_REFUSED.search(search_text):
        return STALE_REASONING
    if request.api is Api.RESPONSES:
        return None
    if _REASONING_WANTED.search(search_text):
        return MISSING_REASONING
    return REASONING_FIELDS if _REASONING_NAMED.search(search_text) else None
