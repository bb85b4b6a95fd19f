"""Providers as they really behave."""

import json
import socket
import time

import pytest

from copydesk.config.agent import PROMPT_VARIABLES
from tests.support.bench import KEY
from tests.support.mock_model import ARTICLE, BODY, TITLES, MockModel, delta, fails, says, streams

TITLES_JSON = json.dumps({"titles": TITLES})
DONE = b"data: [DONE]\n\n"


def format_of(request):
    return request.body.get("response_format", {}).get("type")


@pytest.mark.parametrize("status", [400, 422])
async def test_a_refused_schema_steps_down_to_json_mode_and_is_remembered(bench, model, status):
    def like_deepseek(request):
        if format_of(request) == "json_schema":
            return fails(status, "This response_format type is unavailable now", code="invalid_request_error")
        return "json" not in request.prompt and fails(400, "Prompt must contain the word 'json' in some form")

    bench.configure('[agents.title]\ninstruction = "拟五个标题"')
    model.refuses("title", like_deepseek)
    model.refuses("outline", like_deepseek)
    await bench.at_write(brief="写一篇关于茶的文章", title=None, auto_title=True)
    assert [format_of(request) for request in model.requests] == ["json_schema", "json_object", "json_object", None]


async def test_with_json_mode_refused_too_the_prompt_alone_gets_titles(bench, model):
    no_json = fails(400, "Json mode response is not supported when enable_thinking is true")
    model.refuses("title", lambda request: format_of(request) and no_json)
    assert (await bench.at_title())["gate"]["titles"] == TITLES
    assert [format_of(request) for request in model.requests] == ["json_schema", "json_object", None]


async def test_a_refusal_that_needs_an_extra_field_names_the_setting_and_resumes(bench, model):
    thinking = fails(400, "parameter.enable_thinking must be set to false for non-streaming calls")
    model.refuses("title", lambda request: request.body.get("enable_thinking") is not False and thinking)
    run = await bench.halted()
    assert "agents.title.extra_body" in run["error"]["message"]
    bench.configure("[agents.title]\nextra_body = { enable_thinking = false }")
    assert (await bench.answer(run, "approve"))["gate"]["kind"] == "write"
    assert all(request.body["stream"] for request in model.requests)


async def test_a_refused_cap_or_temperature_is_switched_once(bench, model):
    def like_a_reasoning_model(request):
        if "max_tokens" in request.body:
            return fails(400, "Unsupported parameter: 'max_tokens' is not supported", param="max_tokens")
        return "temperature" in request.body and fails(400, "Unsupported value: 'temperature' does not support 0.5")

    model.refuses("outline", like_a_reasoning_model)
    model.refuses("article", like_a_reasoning_model)
    await bench.at_write()
    assert model.calls == ["outline"] * 3 + ["article"]
    assert model.requests[-1].body["max_completion_tokens"] == 8000


def endless(chunk):
    def reply(exchange):
        exchange.begin()
        while True:
            exchange.send(chunk)
            time.sleep(0.002)

    return reply


@pytest.mark.parametrize(
    "reply", [says("字" * 1_700_000), endless(delta("word " * 2000)), endless(delta(reasoning_content="hm " * 3000))]
)
async def test_a_reply_past_the_size_limit_halts_with_the_size(bench, model, reply):
    model.usual["article"] = reply
    error = (await bench.halted())["error"]
    assert (error["code"], "the limit is 524,288" in error["message"]) == ("reply_too_large", True)
    assert len(model.asked("article")) == 1


@pytest.mark.parametrize("chunk", [b": keep-alive\n\n", b"\n", delta("on and ")])
async def test_a_reply_that_never_ends_meets_one_deadline(bench, model, chunk):
    bench.configure("[agents.article]\ntimeout = 0.3")
    model.usual["article"] = endless(chunk)
    error = (await bench.halted())["error"]
    assert (error["code"], "agents.article.timeout" in error["message"]) == ("timeout", True)


@pytest.mark.parametrize(
    "reply", [f"```json\n{TITLES_JSON}\n```", f"Here you go [1]:\n{TITLES_JSON}\nEnjoy!", f"plan</think>{TITLES_JSON}"]
)
async def test_wrapped_json_costs_no_extra_call(bench, model, reply):
    model.next("title", says(reply))
    assert ((await bench.at_title())["gate"]["titles"], model.calls) == (TITLES, ["title"])


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (says({"titles": []}), "empty_reply"),
        (says("I would rather talk about tea."), "bad_reply"),
        (says("<think>plan"), "empty_reply"),
    ],
)
async def test_useless_titles_are_tried_three_times_and_then_halt(bench, model, reply, code):
    model.usual["title"] = reply
    error = (await bench.halted())["error"]
    assert (error["stage"], error["code"], model.calls) == ("title", code, ["title"] * 3)


async def test_json_escapes_bring_in_no_control_character_or_half_a_pair(bench, model):
    model.next("title", says('{"titles": ["Tea\\u0007 \\ud83d"]}'))
    model.next("outline", says('{"sections": [{"heading": "Leaf\\u001b \\ud83d", "points": ["\\ud83d"]}]}'))
    run = await bench.at_write(title=None, auto_title=True)
    assert (run["title"], "Leaf \ufffd" in model.requests[-1].prompt) == ("Tea \ufffd", True)


async def test_reasoning_reaches_neither_the_file_nor_a_readers_screen(bench, model):
    model.next("article", streams(*map(delta, ("<thi", "nk>pl", "an</th", "ink>", BODY)), delta(finish="stop")))
    run = await bench.at_write()
    assert (run["draft"], bench.shown_text(run)) == (ARTICLE, BODY)


@pytest.mark.parametrize(("content", "finish"), [("", "length"), (None, "stop"), ("# Only a title", "stop")])
async def test_an_empty_article_is_never_offered_and_its_spend_is_recorded(bench, model, content, finish):
    model.usual["article"] = says(content, finish)
    run = await bench.halted(title="Tea")
    assert (run["draft"], "agents.article.max_tokens" in run["error"]["message"]) == (None, True)
    assert (run["usage"]["calls"], run["usage"]["output_tokens"]) == (4, 200)


def plain_200(content_type, body):
    def reply(exchange):
        exchange.begin(200, content_type)
        exchange.send(body)

    return reply


def cut_connection(exchange):
    exchange.begin(Content_Length=100_000)
    exchange.send(delta("Half an art"))


@pytest.mark.parametrize(
    "failure",
    [
        plain_200("application/json", b""),
        plain_200("application/json", b"\n\n\n"),
        plain_200("application/json", b'{"error": {"message": "busy"}}'),
        plain_200("text/html", b"<html>Welcome</html>"),
        streams(b": keep-alive\n\n"),
        streams(b"data: {broken\n\n"),
        streams(delta("Half an art"), {"error": {"message": "upstream"}, "choices": []}),
        streams(delta("Half an art"), delta(finish="error")),
        streams(delta("Half an art"), delta(finish="aborted")),
        streams(delta("Half an art")),
        cut_connection,
        fails(503, "overloaded"),
    ],
)
async def test_a_passing_fault_is_retried_and_its_fragment_discarded(bench, model, failure):
    model.next("article", failure)
    run = await bench.at_write()
    assert (run["draft"], bench.shown_text(run), len(model.asked("article"))) == (ARTICLE, BODY, 2)


async def test_a_server_that_does_not_stream_works(bench, model):
    whole = {"choices": [{"message": {"content": BODY}, "finish_reason": "stop"}]}
    model.next("article", plain_200("application/json", json.dumps(whole).encode()))
    assert (await bench.at_write())["draft"] == ARTICLE


async def test_the_last_usage_wins_and_a_missing_one_is_unknown(bench, model):
    bench.configure("[prices.mock]\ninput = 1000\noutput = 2000")
    totals = [delta(part) | {"usage": {"prompt_tokens": 7, "completion_tokens": n}} for n, part in enumerate("ab", 1)]
    model.next("article", streams({"choices": [], "prompt_filter_results": []}, *totals, delta(finish="stop"), DONE))
    usage = (await bench.at_write())["usage"]
    assert (usage["input_tokens"], usage["output_tokens"], usage["cost"]) == (107, 52, pytest.approx(0.211))

    model.next("article", says(BODY, usage=None))
    usage = (await bench.at_write())["usage"]
    assert (usage["calls"], usage["input_tokens"], usage["output_tokens"], usage["cost"]) == (2, None, None, None)
    (day,) = (await bench.http.get("/v1/usage")).json()["items"]
    assert (day["calls"], day["input_tokens"], day["unreported_calls"]) == (4, 207, 1)


@pytest.mark.parametrize(
    ("failure", "code", "fix"),
    [
        (fails(429, "You exceeded your quota", type="insufficient_quota"), "no_credit", "billing"),
        (fails(402, "Insufficient Balance"), "no_credit", "top it up"),
        (fails(401, "Incorrect API key"), "bad_key", "OPENAI_API_KEY"),
        (fails(404, "The model `mock` does not exist", code="model_not_found"), "no_such_model", "COPYDESK_MODEL"),
        (fails(404, "Not Found"), "bad_endpoint", "/v1"),
        (fails(400, "Content Exists Risk", code="invalid_request_error"), "content_refused", "refused the content"),
        (fails(400, "Bad", code="InternalError.Algo.DataInspectionFailed"), "content_refused", "reword"),
        (says("", finish="content_filter"), "content_refused", "filter"),
        (fails(400, "This model's maximum context length is 4096"), "too_long", "shorten"),
        (says("Half", finish="model_context_window_exceeded"), "too_long", "shorten"),
        (fails(429, "Slow down", {"Retry-After": 86400}), "rate_limited", "wait"),
    ],
)
async def test_a_lasting_fault_halts_after_one_request_and_resumes_without_paying_again(
    bench, model, failure, code, fix
):
    model.next("outline", failure)
    run = await bench.halted()
    assert (run["gate"]["kind"], run["error"]["stage"], run["error"]["code"]) == ("resume", "outline", code)
    assert fix in run["error"]["message"]
    assert run["error"]["message"].endswith("Done: title. Not done: outline, article, write.")
    assert model.calls == ["title", "outline"]

    resumed = await bench.answer(run, "approve")
    assert (resumed["draft"], resumed["error"]) == (ARTICLE, None)
    assert model.calls == ["title", "outline", "outline", "article"]


async def test_a_retired_model_halts_with_the_names_that_exist_and_resumes_on_one(bench, model):
    retired = fails(400, "The supported API model names are deepseek-flash, deepseek-v4-pro, but you passed mock.")
    model.refuses("title", lambda request: request.body["model"] == "mock" and retired)
    run = await bench.halted()
    error = run["error"]
    assert (error["code"], error["params"]["models"]) == ("no_such_model", ["deepseek-flash", "deepseek-v4-pro"])
    assert ("It has: deepseek-flash, deepseek-v4-pro." in error["message"], model.calls) == (True, ["title"])
    bench.variables["COPYDESK_MODEL"] = "deepseek-flash"
    assert (await bench.answer(run, "approve"))["draft"] == ARTICLE


async def test_a_halted_run_can_be_rejected(bench, model):
    model.next("title", fails(401, "no"))
    assert (await bench.answer(await bench.halted(), "reject"))["status"] == "rejected"


@pytest.mark.parametrize("header", [{"Retry-After": 2}, {"Retry-After-Ms": 2000}])
@pytest.mark.sqlite_only
async def test_an_ordinary_429_is_retried_after_the_time_that_it_names(bench, model, header):
    model.next("title", fails(429, "Rate limit reached", header))
    run = await bench.at_title()
    assert bench.events(run, "retry") == [("retry", {"code": "rate_limited", "seconds": 2})]
    ((gap,),) = bench.sql("SELECT (max(julianday(started_at)) - min(julianday(started_at))) * 86400 FROM usage")
    assert gap >= 2


async def test_a_dead_endpoint_halts_and_a_mended_one_reaches_the_run(bench, model):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        bench.variables["OPENAI_BASE_URL"] = dead = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        run = await bench.halted()
    assert (run["error"]["code"], dead in run["error"]["message"]) == ("unreachable", True)
    bench.variables["OPENAI_BASE_URL"] = model.url
    assert (await bench.answer(run, "approve"))["draft"] == ARTICLE


async def test_a_proxy_is_bypassed_for_loopback_and_named_for_other_hosts(bench, model, monkeypatch):
    with MockModel() as proxy:
        proxy.usual["title"] = fails(502, "Bad Gateway")
        for name in ("no_proxy", "NO_PROXY", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTP_PROXY", f"http://user:hunter22@127.0.0.1:{proxy.server_port}")
        await bench.at_title()
        assert proxy.calls == []

        proxy.usual["title"] = fails(407, "Proxy Authentication Required")
        bench.variables["OPENAI_BASE_URL"] = "http://models.invalid/v1"  # Only the proxy ever sees this name.
        message = (await bench.halted())["error"]["message"]
    assert (f"proxy http://127.0.0.1:{proxy.server_port}" in message, "hunter22" in message) == (True, False)


async def test_a_text_cut_by_the_token_cap_is_kept_and_flagged(bench, model):
    model.next("article", says("Tea is a leaf, and", finish="length"))
    run = await bench.at_write()
    assert run["draft"].endswith("Tea is a leaf, and\n")
    assert [finding["check"] for finding in run["gate"]["findings"]] == ["truncated"]
    assert (await bench.answer(run, "edit", content="# Tea\n\nWhole.\n"))["gate"]["findings"] == []


async def test_an_agent_has_its_own_model_endpoint_and_key(bench, model):
    with MockModel() as other:
        bench.variables["OTHER_KEY"] = "other-key"
        bench.configure(
            f'[agents.title]\nmodel = "fast"\ntemperature = 1.1\nbase_url = "{other.url}"\napi_key_env = "OTHER_KEY"\n'
            f'[agents.outline]\nbase_url = "{other.url}"'
        )
        await bench.at_write(title=None, auto_title=True)
    sent = [(r.body["model"], r.headers["Authorization"]) for r in (*other.requests, *model.requests)]
    assert sent == [("fast", "Bearer other-key"), ("mock", "Bearer none"), ("mock", f"Bearer {KEY}")]
    assert other.requests[0].body["temperature"] == 1.1


async def test_a_key_that_a_provider_quotes_reaches_no_history_log_or_record(bench, model, caplog):
    bench.configure("log_model_calls = true")
    model.next("outline", fails(401, f"Incorrect API key provided: {KEY}"))
    run = await bench.halted()
    await bench.answer(run, "approve")

    history = b"".join(event.SerializeToString() for event in (await bench.handle(run).fetch_history()).events)
    kept = b"".join(file.read_bytes() for file in bench.desk.state.rglob("*") if file.is_file())
    assert b"Incorrect API key" in history
    assert KEY.encode() not in history + kept + caplog.text.encode()
    logged = [json.loads(line) for line in (bench.desk.state / "logs/model-calls.jsonl").read_bytes().splitlines()]
    assert [entry["step"] for entry in logged] == ["titles-1", "outline", "outline", "article-1"]
    assert (logged[-1]["reply"], logged[-1]["request"]["model"]) == (BODY, "mock")


async def test_a_prompt_that_was_broken_from_the_start_halts_with_its_name(bench):
    bench.configure('[agents.title]\nprompt = "{{ breif }}"')
    run = await bench.halted()
    assert "agents.title.prompt" in run["error"]["message"]
    bench.configure("")
    assert (await bench.answer(run, "approve"))["draft"] == ARTICLE


async def test_a_desks_own_prompt_may_use_every_variable_that_doctor_allows(bench):
    bench.configure(f'[agents.article]\nprompt = "{{{{ {" }} {{ ".join(PROMPT_VARIABLES)} }}}}"')
    assert (await bench.at_write())["draft"] == ARTICLE
