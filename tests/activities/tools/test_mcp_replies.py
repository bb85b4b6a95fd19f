"""What the MCP client makes of a server's names, results and errors."""

import json
import re
from base64 import b64decode, b64encode
from contextlib import aclosing
from urllib.parse import parse_qs, quote, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from activities.tools.mcp_names import model_names
from activities.tools.mcp_servers import McpServers
from copydesk.desk import Desk
from copydesk.errors import Invalid, Unavailable
from tests.support.mock_model import calls
from tests.support.scripted_mcp import ScriptedMcp

LONG = "list_the_articles_that_were_published_in_the_section_during_the_last_"


@pytest.fixture
def cms():
    with ScriptedMcp() as server:
        yield server


@pytest.fixture
async def call(tmp_path, cms):
    """Calls `get` as a worker does, over a connection that is kept."""
    desk = Desk(tmp_path, {"HOST": cms.host})
    async with aclosing(McpServers(desk)) as servers:

        async def calling(settings='url = "http://${HOST}/mcp"', **variables):
            (tmp_path / "copydesk.toml").write_text(f"[mcp.cms]\n{settings}", encoding="utf-8")
            desk.environ.update(variables)
            return await (await servers.connection("cms")).call("cms__get", {})

        yield calling


def text(words):
    return {"type": "text", "text": words}


def resource(**contents):
    return {"type": "resource", "resource": {"uri": "repo://a", **contents}}


@pytest.mark.parametrize(
    ("content", "structured", "shown"),
    [
        ([text("Got it"), resource(text="# 茶")], None, "Got it\n[Contents of repo://a]\n# 茶"),
        (
            [resource(mimeType="text/csv", blob=b64encode("茶,1".encode()).decode())],
            None,
            "[Contents of repo://a]\n茶,1",
        ),
        ([resource(mimeType="image/png", blob="iVBO")], None, "[repo://a, image/png, which is not shown]"),
        ([{"type": "image", "mimeType": "image/png", "data": "iVBO"}], None, "[image, which is not shown]"),
        (
            [{"type": "resource_link", "uri": "repo://b", "name": "b.md", "description": "Prices"}],
            None,
            "[Link to repo://b: b.md; Prices]",
        ),
        ([text("One row")], {"名": "茶", "sold": True}, 'One row\n{"名": "茶", "sold": true}'),
        ([], {"rows": []}, '{"rows": []}'),
        ([text('{"a":1}')], {"a": 1}, '{"a":1}'),
        ([text("12")], {"result": "12"}, "12"),
        ([text("a"), text("b")], {"result": ["a", "b"]}, "a\nb"),
        ([], None, "Done."),
    ],
)
async def test_each_kind_of_result_is_shown_once(call, cms, content, structured, shown):
    cms.about_tools = {"outputSchema": {"type": "object", "required": ["never_sent"]}}
    cms.replies = [(200, {"result": {"content": content} | ({"structuredContent": structured} if structured else {})})]
    assert await call() == shown


@pytest.mark.parametrize("code", [-32602, -32603, -32000, -32001, 404])
async def test_a_json_rpc_error_keeps_its_message_and_the_connection(call, cms, code):
    cms.replies = [(200, {"error": {"code": code, "message": "No such page", "data": {"nearest": "茶"}}})]
    with pytest.raises(Invalid) as failure:
        await call()
    assert failure.value.detail == f'The MCP server cms answered with error {code}: No such page {{"nearest": "茶"}}'
    assert (await call(), cms.sessions) == ("This is get.", 1)


async def test_an_error_quotes_no_key_however_it_was_given_or_spelled(call, cms):
    key, settings = 'k"ey/茶+1234', 'url = "http://${HOST}/mcp?key=${KEY}&sig=in-the-url"\n'
    message = f"{key} {quote(key, safe='')} in-the-url in-a-header"
    cms.replies = [(200, {"error": {"code": 1, "message": message, "data": [key]}})]
    with pytest.raises(Invalid) as failure:
        await call(settings + 'headers = { Authorization = "Bearer in-a-header" }', KEY=key)
    assert failure.value.detail.endswith('error 1: [key] [key] [key] [key] ["[key]"]')


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        ((504, "Gateway timeout"), Unavailable),
        ((404, "No such session"), Unavailable),
        ((200, "A proxy's page"), Unavailable),
        ((400, {"error": {"code": -32000, "message": "No valid session ID provided"}}), Invalid),
    ],
)
async def test_a_broken_or_forgotten_session_is_made_again(call, cms, reply, error):
    cms.replies = [reply]
    with pytest.raises(error):
        await call()
    assert (await call(), cms.sessions) == ("This is get.", 2)


@pytest.mark.parametrize(
    ("written", "key"),
    [("a@b#c/d?e:f", None), ("100% +&=;", None), ("口令", None), ("p%40ss", "p@ss"), ("p%40ss", None)],
)
async def test_any_key_works_in_an_address_or_a_header(call, cms, written, key):
    key = key or written
    cms.admits = lambda request: parse_qs(urlsplit(request.path).query) == {"key": [key]}
    assert await call('url = "http://${HOST}/mcp?key=${KEY}"', KEY=written) == "This is get."
    cms.admits = lambda request: b64decode(request.headers["Authorization"].split()[1]).decode() == f"li:{key}"
    assert await call('url = "http://li:${KEY}@${HOST}/mcp"') == "This is get."
    cms.admits = lambda request: request.headers["X-Key"].encode("latin-1").decode() == written
    assert await call('url = "${URL}"\nheaders = { X-Key = "${KEY}" }', URL=f"http://{cms.host}/mcp") == "This is get."


async def test_a_changed_key_reaches_a_kept_connection(call, cms):
    await call(settings := 'url = "http://${HOST}/mcp?key=${KEY}"', KEY="old")
    cms.admits = lambda request: request.path.endswith("new")
    assert await call(settings, KEY="new") == "This is get."


@given(st.lists(st.text("ab._-/ 读取写🍵", max_size=3) | st.text("ab", max_size=2).map(LONG.__add__), unique=True))
def test_any_tools_get_distinct_names_that_providers_take_in_any_order(own_names):
    names = model_names("cms", own_names)
    assert len(set(names.values())) == len(own_names)
    assert all(re.fullmatch(r"cms__[A-Za-z0-9_-]{0,59}", name) for name in names.values())
    assert names == model_names("cms", own_names[::-1])


def test_the_names_of_tools_never_change():
    assert model_names("cms", ["git_log", "pages.list", "a.b", "a_b", "读取"]) == {
        "git_log": "cms__git_log",
        "pages.list": "cms__pages_list",
        "a.b": "cms__a_b_2e7336dc",
        "a_b": "cms__a_b",
        "读取": "cms__DuQu_534cb3fa",
    }


def test_a_tool_cannot_take_anothers_name_by_copying_it():
    copied = model_names("cms", ["读取"])["读取"].removeprefix("cms__")
    assert len(set(model_names("cms", ["读取", copied]).values())) == 2


async def test_each_tool_reaches_the_model_and_the_gate_says_which_it_is(bench, model, cms):
    cms.tools = ["读取", "写入", f"{LONG}week", f"{LONG}year", "a.b", "a_b"]
    bench.configure(f'[mcp.cms]\nurl = "http://{cms.host}/mcp"\nread = ["读取", "list*", "a?b"]')
    names = model_names("cms", cms.tools)
    reads = [own for own in cms.tools if own != "写入"]
    assert await bench.told(*((names[own], {}) for own in reads)) == [f"This is {own}." for own in reads]
    offered = {tool["function"]["name"]: tool["function"]["description"] for tool in model.requests[0].body["tools"]}
    assert [own for own in cms.tools if own not in offered[names[own]]] == ["a_b"]

    model.next("coordinator", calls((names["写入"], {})))
    chat = await bench.chat()
    assert chat["gate"]["annotations"] == {"name": "写入"}
    assert "写入" in (await bench.http.get(f"/runs/{chat['id']}")).text
    await bench.answer(chat, "approve")
    assert cms.called[-1] == "写入"


async def test_a_gate_or_a_setting_that_holds_a_tools_plain_name_works_unless_that_is_ambiguous(bench, model, cms):
    cms.tools = ["写入", f"{LONG}week", "删除文件", "other"]
    wanted = ["cms____", f"cms__{LONG}"[:64], "cms__删除*"]
    bench.configure(
        f'[mcp.cms]\nurl = "http://{cms.host}/mcp"\n[agents.coordinator]\ntools = {json.dumps(wanted)}',
    )
    model.next("coordinator", calls(("cms____", {})), calls(("cms____", {})))
    first, second = await bench.chat(), await bench.chat()
    assert (len(model.requests[0].tools), first["gate"]["tool"]) == (3, "cms____")
    await bench.answer(first, "approve")

    cms.tools.insert(0, "读取")
    bench.configure(f'[mcp.cms]\nurl = "http://{cms.host}/mcp"\ntimeout = 30')
    await bench.answer(second, "approve")
    assert (cms.called, "no longer has the tool" in model.requests[-1].results[0]) == (["写入"], True)
