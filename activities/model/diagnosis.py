"""From a provider's error to a fault. Providers agree on neither status nor code, so the words are read too."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from activities.model.faults import QUIRK, Fault
from copydesk.addresses import is_loopback, public_form
from copydesk.agents.loading import Agent
from copydesk.text import excerpt

_NO_CREDIT = re.compile(
    r"insufficient.(quota|balance|credit|funds)|arrearage|credit balance|billing.(hard|not)|余额不足"
)
_CONTENT_REFUSED = re.compile(
    r"content exists risk|data.?inspection.?failed|content.(filter|policy|management)|inappropriate content"
    r"|moderation|敏感"
)
_TOO_LONG = re.compile(r"context.(length|window|size)|prompt is too long|range of input length")
_NO_SUCH_MODEL = re.compile(
    r"model.not.(found|exist)|model .* (not found|does not exist)|not a valid model|invalid model"
)
_NO_TOOLS = re.compile(
    r"(not|n't|no endpoints found that) support\w* (for )?(tool|function)|enable-auto-tool-choice|tools.{0,30}--jinja"
    r"|(tools?|function.call\w*)\W+(\w+ ){0,2}(not |un)supported|unsupported parameter\W+tools"
)
_JSON_REFUSED = re.compile(r"response.format|json.(schema|object|mode)|word 'json'|structured.output|guided|grammar")
_OPTIONAL_PARAMETERS = ("stream_options", "temperature", "top_p", "frequency_penalty", "presence_penalty")
_KEY_LIKE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+")


def redact(text: str, agent: Agent) -> str:
    """Providers quote the key that they refuse, whole or in part."""
    for secret in (agent.endpoint.key, urlsplit(agent.endpoint.base_url).password):
        # A stand-in such as "x" is no secret, and is part of many words.
        if secret and len(secret) >= 6:
            text = text.replace(secret, "[key]")
    return _KEY_LIKE.sub("[key]", text)


def place_of(agent: Agent) -> str:
    url = urlsplit(agent.endpoint.base_url)
    host, proxies = url.hostname or "", getproxies()
    proxy = None if is_loopback(host) or proxy_bypass(host) else proxies.get(url.scheme) or proxies.get("all")
    return public_form(agent.endpoint.base_url) + (f" (through the proxy {public_form(proxy)})" if proxy else "")


def address_setting(agent: Agent) -> str:
    if agent.endpoint.local:
        return ".copydesk/logs/ollama.log"
    return f"agents.{agent.name}.base_url" if agent.settings.base_url else "OPENAI_BASE_URL"


def content_refused(agent: Agent, said: str) -> Fault:
    return Fault(
        "content_refused", f"{place_of(agent)} refused the content ({said}); reword the brief, or use another provider."
    )


def diagnose(agent: Agent, sent: Mapping[str, Any], status: int, body: object, headers: Mapping[str, str]) -> Fault:
    """`status` is 200 for an error that came inside a stream."""
    words = str(body)[:4000].lower()
    message = body.get("message", body) if isinstance(body, dict) else body
    said = f'{status}: "{excerpt(redact(str(message or ""), agent), 300)}"'
    place, endpoint, setting = place_of(agent), agent.endpoint, f"agents.{agent.name}"

    if status == 402 or _NO_CREDIT.search(words):
        return Fault("no_credit", f"The account at {place} has no credit ({said}); top it up, or check its billing.")
    if _CONTENT_REFUSED.search(words):
        return content_refused(agent, said)
    if status in (401, 403):
        what = "refused the key" if endpoint.key else "needs a key"
        return Fault("bad_key", f"{place} {what} ({said}); set {endpoint.key_variable}, or run `copydesk init`.")
    if "tools" in sent and _NO_TOOLS.search(words):
        return Fault.no_tools(agent, said)
    if status == 429:
        problem = f"{place} keeps limiting the rate ({said}); wait, or lower max_concurrent_calls."
        return Fault("rate_limited", problem, _retry_after(headers))
    if status in (200, 408, 409) or status >= 500:
        return Fault("provider_down", f"{place} keeps failing ({said}); try again later.", _retry_after(headers))
    if _NO_SUCH_MODEL.search(words):
        fix = f"{setting}.model" if agent.settings.model else "COPYDESK_MODEL"
        return Fault("no_such_model", f'{place} has no model "{endpoint.model}" ({said}); correct {fix}.')
    if status in (404, 405) or status < 400:
        fix = f"check {address_setting(agent)}, which usually ends in /v1"
        return Fault("bad_endpoint", f"{place} serves no chat completions ({said}); {fix}.")
    if status == 413 or _TOO_LONG.search(words):
        fix = f"shorten the brief, lower {setting}.max_tokens, or use a larger model"
        return Fault("too_long", f"The request is too long for {endpoint.model} ({said}); {fix}.")
    refused = f"{place} refused the request ({said})"
    if quirk := _quirk(sent, words):
        return Fault(QUIRK + quirk, f"{refused}; change {setting}.extra_body.")
    fix = f"{setting}.max_tokens" if "max_tokens" in words or "max_completion" in words else f"{setting}.extra_body"
    return Fault("bad_request", f"{refused}; change {fix} in copydesk.toml.")


def _quirk(sent: Mapping[str, Any], words: str) -> str | None:
    if "response_format" in sent and _JSON_REFUSED.search(words):
        return str(sent["response_format"]["type"])
    if "max_tokens" in sent and "max_tokens" in words and re.search("unsupported|not supported|max_completion", words):
        return "max_tokens"
    return next((name for name in _OPTIONAL_PARAMETERS if name in sent and name in words), None)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
