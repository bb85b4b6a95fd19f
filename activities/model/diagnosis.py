"""Turns a provider's error, or a reply that ended badly, into a fault that names the cause and the fix."""

import difflib
import re
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from activities.model import finish_reasons
from activities.model.faults import PROVIDER_DOWN, QUIRK, RATE_LIMITED, Fault
from activities.model.provider_error import IN_STREAM, ProviderError
from activities.model.quirks import quirk_in
from activities.model.request import Api, Request
from activities.model.task import Reply
from copydesk.common.addresses import is_loopback, public_form
from copydesk.common.text import excerpt
from copydesk.config.agent import Agent

_NO_CREDIT = re.compile(
    r"insufficient.(balance|credit|funds)|arrearage|credit balance|credits are depleted|billing.(hard|not)"
    r"|exceeded_current_quota|free.?tier.?only|free allocated quota|余额不足|欠费"
)
_NO_QUOTA = re.compile(r"insufficient.quota")
_WINDOW_LIMIT = re.compile(r"#(token|rate)-limit|throttling\.|allocated quota exceeded|per.?min|\b[tr]pm\b|每分钟")
_RATE_LIMIT = re.compile(r"rate.?limit|too many requests")
_CONTENT_REFUSED = re.compile(
    r"content exists risk|data.?inspection.?failed|content.(filter|policy|management)|inappropriate content"
    r"|moderation|unsafe or sensitive|considered high risk|usage polic|policy.violation|bio_policy|敏感"
)
_BAD_KEY = re.compile(r"api.key.(not valid|invalid|expired)|(invalid|incorrect|pass a valid).api.key")
_TOO_LONG = re.compile(
    r"context.(length|window|size)|(prompt|input) (is )?too long|range of input length|exceeds max length"
    r"|exceeded model token limit|input token count.{0,40}exceeds|request too large|超长"
)
_NO_SUCH_MODEL = re.compile(
    r"model.not.(found|exist)|\bmodels?\b[^\"]{0,120} (not found|does not exist)|not a valid model|invalid model\b"
    r"|(unknown|unsupported|no such|not found the) model\b|supported (api )?model names|no endpoints found for"
    r"|model_(decommissioned|deprecated|retired)|['\"]model: |模型不存在|模型.{0,40}已下线"
    r"|\bmodel\b[^\"]{0,80}(no longer (available|supported)|has been (deprecated|decommissioned|retired|shut down))"
)
_NO_TOOLS = re.compile(
    r"(not|n't|no endpoints found that) support\w* (for )?(tool|function)|enable-auto-tool-choice|tools.{0,30}--jinja"
    r"|(tools?|function.call\w*)\W+(\w+ ){0,2}(not |un)supported|unsupported parameter\W+tools"
)
# Zhipu's messages change and come in two languages, so its errors are recognised by their codes.
_ZHIPU_CODES = {"1113": _NO_CREDIT, "1211": _NO_SUCH_MODEL, "1261": _TOO_LONG, "1301": _CONTENT_REFUSED}
_KEY_LIKE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+")

_MOST_NAMES = 20


def redact(text: str, agent: Agent) -> str:
    """Providers quote the key that they refuse, whole or in part."""
    for secret in (agent.endpoint.key, urlsplit(agent.endpoint.base_url).password):
        # A placeholder key such as "x" is no secret, and replacing it would damage ordinary words.
        if secret and len(secret) >= 6:
            text = text.replace(secret, "[key]")
    return _KEY_LIKE.sub("[key]", text)


def describe_address(agent: Agent) -> str:
    url = urlsplit(agent.endpoint.base_url)
    host, proxies = url.hostname or "", getproxies()
    proxy = None if is_loopback(host) or proxy_bypass(host) else proxies.get(url.scheme) or proxies.get("all")
    return public_form(agent.endpoint.base_url) + (f" (through the proxy {public_form(proxy)})" if proxy else "")


def address_setting(agent: Agent) -> str:
    if agent.endpoint.local:
        return ".copydesk/logs/ollama.log"
    return f"agents.{agent.name}.base_url" if agent.settings.base_url else "OPENAI_BASE_URL"


def diagnose(agent: Agent, request: Request, error: ProviderError) -> Fault:
    return (
        _about_the_account(agent, error)
        or _about_the_prompt(agent, request, error)
        or _about_availability(agent, error)
        or _about_the_request(agent, request, error)
    )


def _about_the_account(agent: Agent, error: ProviderError) -> Fault | None:
    address, detail, endpoint = describe_address(agent), _detail_of(agent, error), agent.endpoint
    # DashScope reports its per-minute limit in the same words that OpenAI uses for an empty account.
    is_out_of_quota = _NO_QUOTA.search(error.search_text) and not _WINDOW_LIMIT.search(error.search_text)
    if error.status == 402 or is_out_of_quota or _matches(error, _NO_CREDIT):
        return Fault(
            "no_credit", f"The account at {address} has no credit ({detail}); top it up, or check its billing."
        )
    if _matches(error, _CONTENT_REFUSED):
        return _content_refused(agent, detail)
    if error.status == 403 and _matches(error, _NO_SUCH_MODEL):
        return no_such_model(agent, error, [])  # The key is good, but not for this model.
    if error.status in (401, 403) or (error.status == 400 and _BAD_KEY.search(error.search_text)):
        what = "refused the key" if endpoint.key else "needs a key"
        return Fault("bad_key", f"{address} {what} ({detail}); set {endpoint.key_variable}, or run `copydesk init`.")
    return None


def _about_the_prompt(agent: Agent, request: Request, error: ProviderError) -> Fault | None:
    """Providers send these two errors under any status, and waiting fixes neither."""
    if error.status == 413 or _matches(error, _TOO_LONG):
        return _too_long(agent, _detail_of(agent, error))
    if "tools" in request.body and _NO_TOOLS.search(error.search_text):
        if quirk := quirk_in(error, agent, request):
            return _quirk_fault(agent, error, quirk)
        return Fault.no_tools(agent, _detail_of(agent, error))
    return None


def _about_availability(agent: Agent, error: ProviderError) -> Fault | None:
    address, detail = describe_address(agent), _detail_of(agent, error)
    mentions_a_limit = _WINDOW_LIMIT.search(error.search_text) or _RATE_LIMIT.search(error.search_text)
    if error.status == 429 or (error.status == IN_STREAM and mentions_a_limit):
        fix = "wait, or ask the provider for a higher limit"
        return Fault.refusal(RATE_LIMITED, f"{address} is limiting the rate ({detail})", fix, error.retry_after)
    if error.status == IN_STREAM and _matches(error, _NO_SUCH_MODEL):
        return None
    if error.status in (IN_STREAM, 408, 409) or error.status >= 500:
        return Fault.refusal(PROVIDER_DOWN, f"{address} is failing ({detail})", "try again later", error.retry_after)
    return None


def _about_the_request(agent: Agent, request: Request, error: ProviderError) -> Fault:
    address, detail, setting = describe_address(agent), _detail_of(agent, error), f"agents.{agent.name}"
    if quirk := quirk_in(error, agent, request):
        return _quirk_fault(agent, error, quirk)
    if _matches(error, _NO_SUCH_MODEL):
        return no_such_model(agent, error, [])
    if re.search(r"no (endpoints|allowed providers)", error.search_text):
        fix = f"allow more providers in your account there or in {setting}.extra_body, or choose another model"
        return Fault("bad_request", f"{address} has no provider that may take the request ({detail}); {fix}.")
    if error.status in (404, 405) or error.status < 400:
        if request.api is Api.RESPONSES and "tools" in request.body:
            return Fault.no_tools(agent, f"it needs the Responses API for them, and {address} answers {detail}")
        served = "chat completions" if request.api is Api.CHAT_COMPLETIONS else "Responses API, which this model needs"
        fix = f"check {address_setting(agent)}, which usually ends in /v1"
        return Fault("bad_endpoint", f"{address} serves no {served} ({detail}); {fix}.")
    name = "max_tokens" if _is_about_the_cap(error) else "extra_body"
    return Fault("bad_request", f"{address} refused the request ({detail}); change {setting}.{name} in copydesk.toml.")


def may_be_about_the_model(agent: Agent, fault: Fault, error: ProviderError) -> bool:
    """Whether an unrecognised error might mean an unknown model. If so, the caller checks the provider's list."""
    if fault.code == "bad_endpoint":
        return error.status == 404
    names_it = agent.endpoint.model.lower() in error.search_text or '"param": "model"' in error.search_text
    return fault.code == "bad_request" and names_it and not _is_about_the_cap(error)


def no_such_model(agent: Agent, error: ProviderError, existing: list[str]) -> Fault:
    model = agent.endpoint.model
    others = [excerpt(redact(name, agent), 100) for name in existing if name != model]
    shown = others
    if len(others) > _MOST_NAMES:
        shown = difflib.get_close_matches(model, others, n=_MOST_NAMES, cutoff=0)
    fix = f"correct agents.{agent.name}.model" if agent.settings.model else "correct COPYDESK_MODEL"
    message = f'{describe_address(agent)} has no model "{model}" ({_detail_of(agent, error)}); {fix}.'
    if shown:
        more = f", and {len(others) - len(shown)} more" if len(others) > len(shown) else ""
        message += f" It has: {', '.join(shown)}{more}."
    return Fault("no_such_model", message, model=model, models=shown)


def fault_in_ending(agent: Agent, reply: Reply) -> Fault | None:
    """Accepts only finish reasons that are known to be good, so that a fragment is never taken for a whole reply."""
    if reply.finish_reason is None:
        return broken_stream(agent, "ended its reply early" if reply.size else "answered 200 with no reply in it")
    if reply.finish_reason in finish_reasons.WHOLE or reply.truncated:
        return None
    detail = f'the reply ended with "{excerpt(redact(reply.finish_reason, agent), 80)}"'
    if reply.finish_reason.startswith(finish_reasons.FILTERED):
        return _content_refused(agent, f"the model or its filter declined, and {detail}")
    if reply.finish_reason in finish_reasons.OUT_OF_CONTEXT:
        return _too_long(agent, detail)
    return Fault("broken_stream", f"{describe_address(agent)} did not finish ({detail}); try again later.")


def broken_stream(agent: Agent, what: str) -> Fault:
    fix = f"try again later, or check {address_setting(agent)}, which usually ends in /v1"
    return Fault("broken_stream", f"{describe_address(agent)} {what}; {fix}.")


def _matches(error: ProviderError, pattern: re.Pattern[str]) -> bool:
    return _ZHIPU_CODES.get(error.code) is pattern or pattern.search(error.search_text) is not None


def _is_about_the_cap(error: ProviderError) -> bool:
    return re.search(r"max_(completion_|output_)?tokens", error.search_text) is not None


def _detail_of(agent: Agent, error: ProviderError) -> str:
    return f'{error.status}: "{excerpt(redact(error.message, agent), 400)}"'


def _quirk_fault(agent: Agent, error: ProviderError, quirk: str) -> Fault:
    problem = f"{describe_address(agent)} refused the request ({_detail_of(agent, error)})"
    return Fault(QUIRK + quirk, f"{problem}; the next try allows for that.")


def _content_refused(agent: Agent, detail: str) -> Fault:
    fix = "reword the brief, or use another provider"
    return Fault("content_refused", f"{describe_address(agent)} refused the content ({detail}); {fix}.")


def _too_long(agent: Agent, detail: str) -> Fault:
    fix = f"shorten the brief, lower agents.{agent.name}.max_tokens, or use a larger model"
    return Fault("too_long", f"The request is too long for {agent.endpoint.model} ({detail}); {fix}.")
