"""From a provider's error, or the way its reply ended, to a fault that names the cause and the fix."""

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
# Zhipu rewords its messages, and has them in two languages. Its codes stay.
_ZHIPU_CODES = {"1113": _NO_CREDIT, "1211": _NO_SUCH_MODEL, "1261": _TOO_LONG, "1301": _CONTENT_REFUSED}
_KEY_LIKE = re.compile(r"\bsk-[\w*.-]{6,}|(?<=Bearer )\S+")

_MOST_NAMES = 20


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


def diagnose(agent: Agent, request: Request, error: ProviderError) -> Fault:
    return (
        _about_the_account(agent, error)
        or _about_the_prompt(agent, request, error)
        or _passing(agent, error)
        or _about_the_request(agent, request, error)
    )


def _about_the_account(agent: Agent, error: ProviderError) -> Fault | None:
    place, said, endpoint = place_of(agent), _quoted(agent, error), agent.endpoint
    # DashScope words its limit for a minute as OpenAI words an empty account.
    is_out_of_quota = _NO_QUOTA.search(error.words) and not _WINDOW_LIMIT.search(error.words)
    if error.status == 402 or is_out_of_quota or _says(error, _NO_CREDIT):
        return Fault("no_credit", f"The account at {place} has no credit ({said}); top it up, or check its billing.")
    if _says(error, _CONTENT_REFUSED):
        return _content_refused(agent, said)
    if error.status == 403 and _says(error, _NO_SUCH_MODEL):
        return no_such_model(agent, error, [])  # The key is good, but not for this model.
    if error.status in (401, 403) or (error.status == 400 and _BAD_KEY.search(error.words)):
        what = "refused the key" if endpoint.key else "needs a key"
        return Fault("bad_key", f"{place} {what} ({said}); set {endpoint.key_variable}, or run `copydesk init`.")
    return None


def _about_the_prompt(agent: Agent, request: Request, error: ProviderError) -> Fault | None:
    """These come under any status, and waiting mends neither."""
    if error.status == 413 or _says(error, _TOO_LONG):
        return _too_long(agent, _quoted(agent, error))
    if "tools" in request.body and _NO_TOOLS.search(error.words):
        if quirk := quirk_in(error, agent, request):
            return _refused(agent, error, quirk)
        return Fault.no_tools(agent, _quoted(agent, error))
    return None


def _passing(agent: Agent, error: ProviderError) -> Fault | None:
    place, said, has_window = place_of(agent), _quoted(agent, error), _WINDOW_LIMIT.search(error.words)
    if error.status == 429 or (error.status == IN_STREAM and (has_window or _RATE_LIMIT.search(error.words))):
        fix = "wait, or ask the provider for a higher limit"
        return Fault.refusal(RATE_LIMITED, f"{place} is limiting the rate ({said})", fix, error.retry_after)
    if error.status == IN_STREAM and _says(error, _NO_SUCH_MODEL):
        return None
    if error.status in (IN_STREAM, 408, 409) or error.status >= 500:
        return Fault.refusal(PROVIDER_DOWN, f"{place} is failing ({said})", "try again later", error.retry_after)
    return None


def _about_the_request(agent: Agent, request: Request, error: ProviderError) -> Fault:
    place, said, setting = place_of(agent), _quoted(agent, error), f"agents.{agent.name}"
    if quirk := quirk_in(error, agent, request):
        return _refused(agent, error, quirk)
    if _says(error, _NO_SUCH_MODEL):
        return no_such_model(agent, error, [])
    if re.search(r"no (endpoints|allowed providers)", error.words):
        fix = f"allow more providers in your account there or in {setting}.extra_body, or choose another model"
        return Fault("bad_request", f"{place} has no provider that may take the request ({said}); {fix}.")
    if error.status in (404, 405) or error.status < 400:
        if request.api is Api.RESPONSES and "tools" in request.body:
            return Fault.no_tools(agent, f"it needs the Responses API for them, and {place} answers {said}")
        served = "chat completions" if request.api is Api.CHAT_COMPLETIONS else "Responses API, which this model needs"
        fix = f"check {address_setting(agent)}, which usually ends in /v1"
        return Fault("bad_endpoint", f"{place} serves no {served} ({said}); {fix}.")
    name = "max_tokens" if _is_about_the_cap(error) else "extra_body"
    return Fault("bad_request", f"{place} refused the request ({said}); change {setting}.{name} in copydesk.toml.")


def may_be_about_the_model(agent: Agent, fault: Fault, error: ProviderError) -> bool:
    """For an error in words that are not known here. The provider's list of models then settles it."""
    if fault.code == "bad_endpoint":
        return error.status == 404
    names_it = agent.endpoint.model.lower() in error.words or '"param": "model"' in error.words
    return fault.code == "bad_request" and names_it and not _is_about_the_cap(error)


def no_such_model(agent: Agent, error: ProviderError, existing: list[str]) -> Fault:
    model = agent.endpoint.model
    others = [excerpt(redact(name, agent), 100) for name in existing if name != model]
    shown = others
    if len(others) > _MOST_NAMES:
        shown = difflib.get_close_matches(model, others, n=_MOST_NAMES, cutoff=0)
    fix = f"correct agents.{agent.name}.model" if agent.settings.model else "correct COPYDESK_MODEL"
    message = f'{place_of(agent)} has no model "{model}" ({_quoted(agent, error)}); {fix}.'
    if shown:
        more = f", and {len(others) - len(shown)} more" if len(others) > len(shown) else ""
        message += f" It has: {', '.join(shown)}{more}."
    return Fault("no_such_model", message, model=model, models=shown)


def fault_in_ending(agent: Agent, reply: Reply) -> Fault | None:
    """Only an ending that is known to be good passes: a fragment must never be taken for a whole reply."""
    if reply.finish_reason is None:
        return broken(agent, "ended its reply early" if reply.size else "answered 200 with no reply in it")
    if reply.finish_reason in finish_reasons.WHOLE or reply.truncated:
        return None
    said = f'the reply ended with "{excerpt(redact(reply.finish_reason, agent), 80)}"'
    if reply.finish_reason.startswith(finish_reasons.FILTERED):
        return _content_refused(agent, f"the model or its filter declined, and {said}")
    if reply.finish_reason in finish_reasons.OUT_OF_CONTEXT:
        return _too_long(agent, said)
    return Fault("broken_stream", f"{place_of(agent)} did not finish ({said}); try again later.")


def broken(agent: Agent, what: str) -> Fault:
    fix = f"try again later, or check {address_setting(agent)}, which usually ends in /v1"
    return Fault("broken_stream", f"{place_of(agent)} {what}; {fix}.")


def _says(error: ProviderError, pattern: re.Pattern[str]) -> bool:
    return _ZHIPU_CODES.get(error.code) is pattern or pattern.search(error.words) is not None


def _is_about_the_cap(error: ProviderError) -> bool:
    return re.search(r"max_(completion_|output_)?tokens", error.words) is not None


def _quoted(agent: Agent, error: ProviderError) -> str:
    return f'{error.status}: "{excerpt(redact(error.message, agent), 400)}"'


def _refused(agent: Agent, error: ProviderError, quirk: str) -> Fault:
    problem = f"{place_of(agent)} refused the request ({_quoted(agent, error)})"
    return Fault(QUIRK + quirk, f"{problem}; the next try allows for that.")


def _content_refused(agent: Agent, said: str) -> Fault:
    fix = "reword the brief, or use another provider"
    return Fault("content_refused", f"{place_of(agent)} refused the content ({said}); {fix}.")


def _too_long(agent: Agent, said: str) -> Fault:
    fix = f"shorten the brief, lower agents.{agent.name}.max_tokens, or use a larger model"
    return Fault("too_long", f"The request is too long for {agent.endpoint.model} ({said}); {fix}.")
