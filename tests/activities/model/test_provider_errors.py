"""Each provider's errors, endings and usage, read from the wire with no desk around them."""

import json
from contextlib import aclosing

import pytest

from activities.model.faults import Fault
from activities.model.provider import Provider, build_request
from activities.model.quirks import CHAT
from activities.model.request import Prompt
from activities.model.retry_limits import RetryLimits
from activities.model.task import Reply
from copydesk.config.agent import Agent
from copydesk.config.endpoints import Endpoint
from copydesk.models.settings import AgentSettings
from tests.support.bench import KEY
from tests.support.dialects import call_item, message_item, reasoning_item, responds
from tests.support.mock_model import MockModel, delta, fails, says, sends_json, streams

QUOTA = "You exceeded your current quota, please check your plan and billing details."
TOKEN_LIMIT = f"{QUOTA} For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit"


@pytest.fixture(scope="module")
async def wire():
    with MockModel() as model:
        async with aclosing(Provider()) as provider:
            yield model, provider


@pytest.fixture
def ask(wire):
    """Gives the reply, or the fault."""
    model, provider = wire

    async def ask(answer, listed=(), refused=()):
        model.next("article", answer)
        model.pages.clear()
        if listed:
            model.lists(*listed)
        agent, reply = Agent("article", AgentSettings(), Endpoint(model.url, "old-1", KEY)), Reply()
        request = build_request(agent, Prompt([{"role": "user", "content": "Tea"}], 100), refused)
        try:
            await provider.stream(agent, request, reply)
        except Fault as fault:
            return fault
        return reply

    return ask


def like_gemini(status, message, **more):
    return sends_json([{"error": {"code": status, "message": message, **more}}], status)


def through_openrouter(status, raw):
    return fails(status, "Provider returned error", code=status, metadata={"raw": raw, "provider_name": "Acme"})


@pytest.mark.parametrize(
    "failure",
    [
        fails(404, "The model `old-1` does not exist or you do not have access to it.", code="model_not_found"),
        fails(404, "The model `old-1` has been deprecated, learn more here"),
        fails(403, "Project `p` does not have access to model `old-1`", code="model_not_found"),
        fails(404, "model: old-1", type="not_found_error"),
        fails(404, "Not found the model old-1 or Permission denied", type="resource_not_found_error"),
        fails(400, "模型不存在，请检查模型代码。", code="1211"),
        fails(400, "Please check the code.", code="1211"),
        fails(404, "No endpoints found for old-1.", code=404),
        fails(400, "old-1 is not a valid model ID", code=400),
        fails(404, 'model "old-1" not found, try pulling it first'),
        like_gemini(404, "models/old-1 is not found for API version v1main"),
        like_gemini(404, "This model models/old-1 is no longer available to new users."),
        fails(400, "We said farewell to old-1 in July."),
        fails(404, "Nothing here"),
    ],
)
async def test_a_name_that_is_gone_is_answered_with_the_providers_list(ask, failure):
    fault = await ask(failure, listed=["new-2", "text-embedding-9", "new-3"])
    assert (fault.code, fault.params["models"]) == ("no_such_model", ["new-2", "new-3"])
    assert fault.message.endswith("correct COPYDESK_MODEL. It has: new-2, new-3.")


@pytest.mark.parametrize(
    "said",
    [
        "The supported API model names are new-2.5, new-v4-pro, but you passed old-1.",
        "The supported API model names are new-2.5 or new-v4-pro, but you passed old-1.",
        "Unknown model. Available models: `new-2.5`, `new-v4-pro`.",
    ],
)
async def test_names_in_the_error_need_no_list(ask, said):
    fault = await ask(fails(400, said))
    assert (fault.code, fault.params["models"]) == ("no_such_model", ["new-2.5", "new-v4-pro"])


async def test_of_a_long_list_the_nearest_names_are_given(ask):
    fault = await ask(fails(404, "Unknown model"), listed=[*(f"vendor/thing{n}" for n in range(400)), "old-2"])
    assert (fault.params["models"][0], len(fault.params["models"])) == ("old-2", 20)
    assert fault.message.endswith("and 381 more.")


@pytest.mark.parametrize(
    ("failure", "code", "cause"),
    [
        (fails(429, TOKEN_LIMIT, code="insufficient_quota"), "rate_limited", "wait"),
        (fails(429, "Allocated quota exceeded", code="insufficient_quota"), "rate_limited", "wait"),
        (fails(429, "Free allocated quota exceeded. #token-limit", code="insufficient_quota"), "no_credit", "Free"),
        (fails(429, QUOTA, code="insufficient_quota"), "no_credit", "top it up"),
        (fails(403, "The free tier is exhausted", code="AllocationQuota.FreeTierOnly"), "no_credit", "free tier"),
        (fails(429, "Your account is suspended", type="exceeded_current_quota_error"), "no_credit", "suspended"),
        (fails(429, "您的账户已欠费，请充值后重试", code="1113"), "no_credit", "欠费"),
        (fails(429, "The engine is currently overloaded", type="engine_overloaded_error"), "rate_limited", "engine"),
        (like_gemini(429, QUOTA), "rate_limited", f'"{QUOTA}"'),
        (like_gemini(400, "API key not valid. Please pass a valid API key."), "bad_key", "OPENAI_API_KEY"),
        (like_gemini(400, "The input token count (9) exceeds the maximum number of tokens"), "too_long", "shorten"),
        (fails(400, "Prompt exceeds max length", code="1261"), "too_long", "shorten"),
        (fails(400, "Prompt 超长", code="1261"), "too_long", "shorten"),
        (fails(400, "Invalid request: Your request exceeded model token limit: 8192"), "too_long", "8192"),
        (fails(429, "Request too large for old-1 on tokens per min (TPM)"), "too_long", "shorten"),
        (fails(400, "System detected potentially unsafe content", code="1301"), "content_refused", "reword"),
        (through_openrouter(400, '{"error": {"message": "n must be 1"}}'), "bad_request", "Acme said: n must be 1"),
        (through_openrouter(400, {"message": "prompt is too long"}), "too_long", "Acme said: prompt is too long"),
        (through_openrouter(429, "It is rate-limited upstream"), "rate_limited", "upstream"),
        (through_openrouter(401, f"Bad key {KEY}"), "bad_key", "Bad key [key]"),
        (fails(404, "No endpoints found matching your data policy"), "bad_request", "allow more providers"),
        (fails(404, "Nothing here"), "bad_endpoint", "/v1"),
        (fails(400, "old-1 takes no stop words"), "bad_request", "extra_body"),
        (streams({"error": {"code": 429, "message": "Slow"}}), "rate_limited", "Slow"),
        (streams({"error": {"code": "1261", "message": "Too much"}}), "too_long", "Too much"),
        (streams({"choices": [{"error": {"code": 502, "message": "Gone"}}]}), "provider_down", "Gone"),
        (streams([{"error": {"code": 503, "message": "Busy"}}]), "provider_down", "Busy"),
    ],
)
async def test_an_error_is_given_its_true_cause(ask, failure, code, cause):
    fault = await ask(failure, listed=["old-1"])
    assert (fault.code, cause in fault.message) == (code, True), fault.message


async def test_a_wait_that_is_named_in_the_body_is_kept(ask):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "37s"}]
    fault = await ask(like_gemini(429, QUOTA, details=details))
    limits = RetryLimits([], max_wait_seconds=3600, seconds_paused=0, endpoint_has_answered=True)
    assert limits.delay_after(fault) == 37


@pytest.mark.parametrize(
    ("endings", "code"),
    [
        (["aborted"], "broken_stream"),
        (["network_error"], "broken_stream"),
        (["insufficient_system_resource"], "broken_stream"),
        (["a_reason_from_next_year"], "broken_stream"),
        (["null"], "broken_stream"),
        (["aborted", "stop"], "broken_stream"),
        (["sensitive"], "content_refused"),
        (["content_filter: PROHIBITED_CONTENT"], "content_refused"),
        (["RECITATION"], "content_refused"),
        (["model_context_window_exceeded"], "too_long"),
    ],
)
async def test_only_an_ending_that_is_known_to_be_good_is_whole(ask, endings, code):
    assert (await ask(streams(delta("Half"), *(delta(finish=ending) for ending in endings)))).code == code


@pytest.mark.parametrize(
    ("ending", "cut"), [("stop", False), ("STOP", False), ("end_turn", False), ("length", True), ("MAX_TOKENS", True)]
)
async def test_a_good_ending_has_several_names(ask, ending, cut):
    reply = await ask(streams(delta("Tea", finish="null"), delta(finish=ending)))
    assert (reply.text, reply.truncated) == ("Tea", cut)


async def test_a_bad_ending_is_seen_behind_a_gateways_stop(ask):
    choice = {"delta": {"content": "Half"}, "finish_reason": "stop", "native_finish_reason": "sensitive"}
    assert (await ask(streams({"choices": [choice]}))).code == "content_refused"


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        ({"completion_tokens": 3, "total_tokens": 105}, (96, None)),
        ({"total_tokens": 105}, (96, None)),
        ({"completion_tokens": 3, "completion_tokens_details": {"reasoning_tokens": 93}}, (96, None)),
        (
            {"completion_tokens": 96, "total_tokens": 105, "completion_tokens_details": {"reasoning_tokens": 93}},
            (96, None),
        ),
        ({"completion_tokens": 3, "total_tokens": 0}, (3, None)),
        ({"completion_tokens": 3, "prompt_tokens_details": {"cached_tokens": 8}}, (3, 8)),
        ({"completion_tokens": 3, "prompt_tokens_details": None, "prompt_cache_hit_tokens": 8}, (3, 8)),
        ({"completion_tokens": 3, "cached_tokens": 800}, (3, 9)),
        ({"completion_tokens": "3", "cached_tokens": -1}, (None, None)),
    ],
)
async def test_hidden_reasoning_is_output_and_cached_tokens_are_counted(ask, usage, counts):
    reply = await ask(says("Tea", usage={"prompt_tokens": 9} | usage))
    assert (reply.output_tokens, reply.cached_tokens) == counts


async def test_usage_inside_the_choice_is_read(ask):
    choice = {"delta": {"content": "Tea"}, "finish_reason": "stop", "usage": {"prompt_tokens": 9, "total_tokens": 12}}
    assert (await ask(streams({"choices": [choice]}))).output_tokens == 3


ITEMS = [reasoning_item("a"), message_item("Let me look."), call_item("one"), call_item("two")]


@pytest.mark.parametrize(
    "answer",
    [
        responds(*ITEMS),
        responds(*ITEMS, output=[]),
        sends_json({"status": "completed", "output": ITEMS, "usage": {"input_tokens": 100, "output_tokens": 50}}),
    ],
)
async def test_a_response_is_read_from_its_events_or_whole(ask, answer):
    reply = await ask(answer, refused=[CHAT])
    assert (reply.text, reply.input_tokens, reply.output_tokens) == ("Let me look.", 100, 50)
    calls = [(call["id"], call["name"], json.loads(call["arguments"])) for call in reply.tool_calls]
    assert calls == [(key, "read_file", {"path": "output"}) for key in ("one", "two")]
    assert reply.reasoning_fields == {"reasoning_items": [reasoning_item("a")]}


def incomplete(reason):
    return responds(message_item("Half"), status="incomplete", incomplete_details={"reason": reason})


async def test_a_response_at_its_cap_is_truncated(ask):
    reply = await ask(incomplete("max_output_tokens"), refused=[CHAT])
    assert (reply.text, reply.truncated) == ("Half", True)


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (responds(message_item("Half"), status=None), "broken_stream"),
        (responds(message_item("Half"), status="incomplete"), "broken_stream"),
        (incomplete("content_filter"), "content_refused"),
        (incomplete("reasoning_deadline_exceeded"), "broken_stream"),
        (responds({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}), "content_refused"),
        (responds(status="failed", error={"code": "server_error", "message": "Oops"}), "provider_down"),
        (responds(status="failed", error={"code": "rate_limit_exceeded", "message": "Slow"}), "rate_limited"),
        (streams({"type": "error", "code": "context_length_exceeded", "message": "Long"}), "too_long"),
        (streams({"type": "error", "error": {"code": "insufficient_quota", "message": QUOTA}}), "no_credit"),
        (responds(message_item("字" * 200_000)), "reply_too_large"),
        (fails(404, "Not Found"), "bad_endpoint"),
    ],
)
async def test_a_response_that_is_not_whole_is_a_fault(ask, answer, code):
    assert (await ask(answer, refused=[CHAT])).code == code
