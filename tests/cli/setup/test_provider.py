"""`init` and `doctor`, against providers on loopback."""

import pytest

from activities.model.model_list import best_first, models_in
from copydesk.config.endpoints import outside_endpoint
from copydesk.config.presets import PRESETS, preset_named
from copydesk.models.settings import AgentSettings
from tests.support.bench import KEY
from tests.support.dialects import (
    call_item,
    like_deepseek,
    message_item,
    responds,
    takes_tools_only_in_responses,
    thinks,
)
from tests.support.mock_model import fails, says, sends_json

UNSET = dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_KEY", "COPYDESK_MODEL"))
GET_TIME = {"name": "get_time", "arguments": '{"city": "Paris"}'}


@pytest.fixture
def init(alone, model):
    return lambda name: alone("init", typed=f"7\n{model.url}\n{KEY}\n{name}\n", **UNSET)


def calls_the_tool(exchange):
    wants_a_call = "tools" in exchange.body and not exchange.results
    return thinks({"reasoning_content": "Hm"}, calls=GET_TIME) if wants_a_call else None


def saved_model(alone):
    return alone.desk.env_file.exists() and alone.desk.env_file.read_text().rpartition("=")[2].strip("'\n")


def test_the_released_numbers_keep_their_providers_and_their_questions():
    released = ["OpenAI", "DeepSeek", "DashScope", "OpenRouter", "vLLM", "Ollama", "Other"]
    assert [preset_named(str(number)).name for number in range(1, 8)] == released
    assert [preset_named(name.lower()).hosted for name in released] == [True] * 4 + [False] * 3
    assert all(preset_named(name).hosted for name in ("gemini", "anthropic", "kimi", "zhipu"))


@pytest.mark.parametrize("preset", [preset for preset in PRESETS if preset.hosted], ids=lambda preset: preset.name)
def test_a_presets_own_model_is_one_that_it_would_propose(preset):
    assert best_first(models_in(["something-else", preset.model]), preset)[0].name == preset.model


def test_a_key_alone_means_openais_preset():
    endpoint = outside_endpoint("title", AgentSettings(), {"OPENAI_API_KEY": KEY})
    assert (endpoint.base_url, endpoint.model) == ("https://api.openai.com/v1", "gpt-6-luna")


@pytest.mark.parametrize(
    ("provider", "listed", "proposed"),
    [
        ("OpenAI", ["whisper-1", "gpt-6-astra", "gpt-5.6-luna", "gpt-6.10-luna", "gpt-6.9-luna"], "gpt-6.10-luna"),
        ("OpenAI", [{"id": "gpt-6-luna", "shutdown_date": "2028-01-01"}, "gpt-7"], "gpt-7"),
        ("Gemini", ["models/gemini-2.5-flash", "models/gemini-9-flash-tts", "models/gemini-4-flash"], "gemini-4-flash"),
        ("Anthropic", ["claude-opus-5", "claude-sonnet-4-20250514", "claude-sonnet-4-6"], "claude-sonnet-4-6"),
        ("Other", ["deepseek-v4-pro", "deepseek-flash"], "deepseek-flash"),
        ("Ollama", ["nomic-embed-text:latest", "llama3:8b", "qwen3:32b"], "llama3:8b"),
        ("vLLM", [None, {"id": 3}, "a\x1b[2J", "models/mine.gguf"], "models/mine.gguf"),
    ],
)
def test_the_newest_lasting_model_that_writes_is_proposed(provider, listed, proposed):
    assert best_first(models_in({"data": listed}), preset_named(provider))[0].name == proposed


async def test_init_lists_proposes_and_tries_a_stream_json_and_a_tool_call(alone, model, init):
    model.lists("deepseek-v4-pro", "deepseek-flash", "text-embedding-9")
    model.refuses("article", lambda request: like_deepseek(request) or calls_the_tool(request))
    result = await init("")
    assert (result.code, saved_model(alone), len(model.requests)) == (0, "deepseek-flash", 4)
    assert ("2. deepseek-v4-pro" in result.err, "embedding" in result.err) == (True, False)
    assert "deepseek-flash answers, with a stream, JSON and a tool call." in result.out
    assert model.requests[-1].body["messages"][1]["reasoning_content"] == "Hm"


async def test_a_model_without_tools_is_saved_with_a_warning_and_may_be_chosen_by_number(alone, model, init):
    model.lists("one", {"id": "two", "shutdown_date": "2031-01-14"})
    model.refuses("article", lambda request: request.tools and fails(400, "two does not support tools"))
    result = await init("2")
    assert (result.code, saved_model(alone), "It works for articles" in result.out) == (0, "two", True)
    doctor = await alone("doctor", **UNSET)
    assert doctor.code == 0
    for said in (result.err, doctor.out):
        assert ("two cannot call tools" in said, "ends two on 2031-01-14" in said) == (True, True)


async def test_a_retired_name_is_answered_from_a_list_that_wants_anthropics_headers(alone, model, init):
    def listing(exchange):
        is_theirs = exchange.headers["x-api-key"] == KEY and exchange.headers["anthropic-version"]
        (sends_json({"data": [{"id": "new"}]}) if is_theirs else fails(401, "Invalid bearer token"))(exchange)

    model.pages["/v1/models"] = listing
    model.usual["article"] = fails(404, "model: old", type="not_found_error")
    result = await init("old")
    assert (result.code, saved_model(alone)) == (1, False)
    assert result.complaint.endswith("; choose another. It has: new. Nothing was saved.")


async def test_a_refused_key_is_said_at_once_and_with_advice_that_fits(alone, model, init):
    model.pages["/v1/models"] = model.usual["article"] = fails(401, "Incorrect API key; see the docs")
    result = await init("mock")
    assert (result.code, saved_model(alone)) == (1, False)
    assert "refused the key (401) for its list of models" in result.err
    assert result.complaint.endswith("docs\"); check the key, and that it is this provider's. Nothing was saved.")


async def test_a_model_that_gives_no_json_is_not_saved(alone, model, init):
    model.pages["/v1/models"] = says("<html>Not a list</html>")
    model.usual["title"] = says("I would rather talk about tea.")
    result = await init("mock")
    assert (result.code, saved_model(alone), "gave no JSON" in result.complaint) == (1, False, True)


async def test_a_limit_that_the_trial_itself_meets_does_not_refuse_the_model(alone, model, init):
    model.usual["title"] = fails(429, "At most 1 request a minute")
    result = await init("mock")
    assert (result.code, saved_model(alone), "JSON could not be tried" in result.err) == (0, "mock", True)


async def test_doctor_tries_each_agents_own_model_for_what_that_agent_needs(alone, model):
    def by_model(request):
        if request.body["model"] == "gone":
            return fails(400, "The supported API model names are new, but you passed gone.")
        if "input" in request.body:
            return responds(message_item("Noon.") if request.body["input"][1:] else call_item("one", GET_TIME))
        return takes_tools_only_in_responses(request)

    model.refuses("article", by_model)
    settings = '[agents.coordinator]\nmodel = "deep"\n[agents.reviewer-style]\nmodel = "gone"'
    (alone.home / "copydesk.toml").write_text(settings)
    result = await alone("doctor")
    assert (result.code, "correct agents.reviewer-style.model. It has: new." in result.out) == (1, True)
    assert f"mock answers at {model.url}, with a stream and JSON." in result.out
    assert f"deep answers at {model.url}, with a stream and a tool call through the Responses API." in result.out
