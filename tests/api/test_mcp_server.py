"""The desk's MCP server, driven by the official client: as a real subprocess, and over HTTP."""

import sys

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from api import mcp_server
from tests.support.bench import refusal
from tests.support.mock_model import Held

TOOLS = [
    "start_article",
    "submit_draft",
    "correct_article",
    "adapt_article",
    "check_draft",
    "get_run",
    "list_inbox",
    "pick_title",
    "request_revision",
    "cancel_run",
]


async def used(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_over_stdio_a_client_gets_to_the_write_gate_and_no_further(bench, copydesk):
    program = StdioServerParameters(command=sys.executable, args=["-m", "cli", "mcp"], env=copydesk.environment({}))
    async with Client(program) as client:
        tools = (await client.list_tools()).tools
        assert [(tool.name, bool(tool.annotations and tool.output_schema)) for tool in tools] == [
            (n, True) for n in TOOLS
        ]
        run = await used(client, "start_article", brief="Tea")
        run = await used(client, "get_run", run_id=run["id"], wait=20)
        await used(client, "pick_title", run_id=run["id"], gate=run["gate"]["id"], choice=2)
        run = await used(client, "get_run", run_id=run["id"], wait=20)
        assert (run["title"], run["link"].endswith(f"/runs/{run['id']}"), run["link"] in run["next_step"]) == (
            "A second title",
            True,
            True,
        )
        refused = await client.call_tool("pick_title", {"run_id": run["id"], "gate": run["gate"]["id"], "choice": 1})
        assert (refused.is_error, "invalid_action" in refused.content[0].text) == (True, True)
        assert [item["gate"] for item in (await used(client, "list_inbox"))["items"]] == [run["gate"]["id"]]
        await used(client, "request_revision", run_id=run["id"], gate=run["gate"]["id"], reason="Shorter")
        assert (await used(client, "cancel_run", run_id=run["id"]))["status"] == "cancelled"
    entries = [(entry["action"], entry["approver"], entry["channel"]) for entry in await bench.audit(run)]
    assert (entries, bench.files()) == ([(action, "li", "mcp") for action in ("pick", "revise", "cancel")], [])


async def test_with_a_slow_model_a_start_returns_at_once_a_wait_is_capped_and_a_key_starts_one_run(
    bench, model, monkeypatch
):
    assert mcp_server.LONGEST_WAIT_SECONDS <= 30
    monkeypatch.setattr(mcp_server, "LONGEST_WAIT_SECONDS", 0.2)
    model.next("title", held := Held())
    async with Client(f"{bench.url}/mcp") as client:
        first, second = [await used(client, "start_article", brief="Tea", idempotency_key="k") for _ in range(2)]
        assert (await used(client, "get_run", run_id=first["id"], wait=3600))["status"] == "working"
    assert (first["id"], len((await bench.client.runs()).items)) == (second["id"], 1)
    held.release.set()


async def test_over_http_it_takes_the_apis_tokens_and_roles(bench):
    wang, zhao = await bench.user("wang", "writer"), await bench.user("zhao", "writer")
    assert refusal(await bench.http.post("/mcp", json={})) == (401, "unauthenticated")
    others = await bench.at_title(headers=zhao)
    async with (
        httpx2.AsyncClient(headers=wang, trust_env=False) as http,
        Client(streamable_http_client(f"{bench.url}/mcp", http_client=http)) as client,
    ):
        assert (await used(client, "start_article", brief="Tea"))["requester"] == "wang"
        assert "forbidden" in (await client.call_tool("cancel_run", {"run_id": others["id"]})).content[0].text
