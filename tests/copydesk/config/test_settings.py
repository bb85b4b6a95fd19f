import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.config.agent import load_agent
from copydesk.desk import Desk, read_text
from copydesk.errors import Unavailable
from copydesk.models.settings import AgentSettings, Profile, Settings, Style, parse_settings
from tests.support.paths import ROOT

ENDPOINT = {"OPENAI_BASE_URL": "http://127.0.0.1:1/v1", "COPYDESK_MODEL": "general"}


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ("require_reasons = true", 'the nearest is "require_reason"'),
        ("[agents.title]\nmodle = 'x'", '"agents.title.modle" is not a setting; the nearest is "model"'),
        ("[agents.titel]\nmodel = 'x'", '"title"'),
        ("[budget.desk_day]\ntoken = 1", 'the nearest is "tokens"'),
        ("[agents.title]\nfour_eyes = true", "belongs at the top"),
        ("[agents.title]\ntemperature = 9", "agents.title.temperature"),
        ("[agents.title]\napi_key_env = 'sk-a-key-by-mistake'", "api_key_env"),
        ("[agents.title]\nextra_body = { max_tokens = 9000 }", "may not hold max_tokens"),
        ("[agents.title]\nbase_url = 'http://127.0.0.1/v1?key=sk-a-key'", "no ? or #"),
        ("notify = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(toml, said):
    with pytest.raises(Unavailable) as refused:
        parse_settings(toml, "copydesk.toml")
    assert (said in refused.value.detail, "sk-a-key" in refused.value.detail) == (True, False)


def test_every_agent_of_the_design_and_one_of_the_desks_own_are_valid():
    names = ["title", "outline", "article", "coordinator", "reviewer-facts", "reviewer-style", "reviewer-rules", "poet"]
    assert list(parse_settings("".join(f"[agents.{name}]\nmodel = 'm'\n" for name in names), "x").agents) == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_settings_and_keys_are_read_as_an_editor_saves_them(tmp_path, encoding):
    instruction = "你是一位编辑，请为文章拟定五个标题。"
    (tmp_path / "copydesk.toml").write_text(f'[agents.title]\r\ninstruction = "{instruction}"\r\n', encoding=encoding)
    (tmp_path / ".env").write_text('export OPENAI_API_KEY="a$b"\r\nCOPYDESK_MODEL=saved\r\n', encoding=encoding)
    agent = load_agent(Desk(tmp_path, ENDPOINT), "title")
    assert (agent.settings.instruction, agent.settings.temperature) == (instruction, 0.9)
    assert (agent.endpoint.key, agent.endpoint.model) == ("a$b", "general")


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cf"])) | st.just("ÀÉÎ ñ ß"))
def test_utf_8_is_never_taken_for_another_encoding(tmp_path_factory, text):
    (file := tmp_path_factory.getbasetemp() / "text").write_bytes(text.encode())
    assert read_text(file) == text


def test_a_desk_is_the_nearest_one_upward(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    monkeypatch.delenv("COPYDESK_HOME", raising=False)
    (tmp_path / "copydesk.toml").touch()
    assert Desk.find().home == tmp_path
    monkeypatch.setenv("COPYDESK_HOME", "..")
    assert Desk.find().home == tmp_path / "a"


def test_every_setting_is_documented():
    page = "".join((ROOT / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("settings", "voice"))
    assert [
        key
        for key in (*Settings.model_fields, *AgentSettings.model_fields, *Profile.model_fields, *Style.model_fields)
        if f"`{key}" not in page
    ] == []
