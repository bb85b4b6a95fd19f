"""The coordinator with the tools of real MCP servers, each a process of its own."""

import asyncio
import json
import subprocess
import sys

import pytest

from activities.tools.mcp_names import model_names
from tests.support.bench import KEY, refusal
from tests.support.shelf import SERVER, STDIO, at_gate
from tests.support.waiting import until
from worker.embedded import ports


@pytest.fixture
def shelf(bench):
    (folder := bench.home / "shelf").mkdir()
    for name in ("a.txt", "b.txt", "c.md"):
        (folder / name).touch()
    return folder


async def test_a_server_that_others_wrote_reads_unasked_and_changes_only_after_a_yes(bench, model):
    def git(*arguments):
        return subprocess.run(["git", "-C", repo, *arguments], check=True, capture_output=True, text=True).stdout

    (repo := bench.home / "repo").mkdir()
    (repo / "tea.md").write_text("Tea\n")
    git("init")
    git("-c", "user.name=li", "-c", "user.email=li@example.com", "commit", "--allow-empty", "-m", "First")
    bench.configure(
        f'[mcp.git]\ncommand = {json.dumps(sys.executable)}\nargs = ["-m", "mcp_server_git"]\nread = ["git_status"]\n'
        'read_back = { git_add = "git_status" }'
    )
    assert "tea.md" in (await bench.told(("git__git_status", {"repo_path": str(repo)})))[0]
    chat = await at_gate(bench, "git__git_add", repo_path=str(repo), files=["tea.md"])
    assert (chat["gate"]["arguments"], git("status", "-s")) == (
        {"repo_path": str(repo), "files": ["tea.md"]},
        "?? tea.md\n",
    )
    await bench.answer(chat, "approve")
    assert (git("status", "-s"), "new file" in model.requests[-1].results[0].partition("Read back")[2]) == (
        "A  tea.md\n",
        True,
    )


async def test_a_servers_word_can_raise_a_tools_risk_and_never_lower_it(bench, model, shelf):
    bench.configure(f'[mcp.shelf]\n{STDIO}read = ["add", "remove"]')
    asked = (("matching", {}), ("add", {"name": "x"}), ("remove", {"pattern": "*"}))
    gates = [(await at_gate(bench, f"shelf__{tool}", **arguments))["gate"] for tool, arguments in asked]
    assert [gate["risk"] for gate in gates] == ["write", "write", "destructive"]
    assert (gates[0]["annotations"], len(list(shelf.iterdir()))) == ({"read_only_hint": True}, 3)


async def test_a_destructive_call_shows_its_effect_needs_a_reason_and_asks_again_if_that_changed(bench, model, shelf):
    looks = 'preview = { remove = "matching" }\nread_back = { remove = "matching" }'
    bench.configure(f'[mcp.shelf]\n{STDIO}read = ["matching"]\n{looks}')
    chat = await at_gate(bench, "shelf__remove", pattern="*.txt")
    assert chat["gate"]["preview"] == "a.txt, b.txt"
    assert refusal(await bench.decide(chat, "approve")) == (422, "reason_required")
    assert refusal(await bench.decide(chat, "edit", content="{}")) == (422, "invalid_action")
    assert "Exactly these arguments" in (await bench.http.get(f"/runs/{chat['id']}")).text
    (shelf / "new.txt").touch()
    chat = await bench.answer(chat, "approve", reason="Old notes")
    assert (chat["gate"]["preview"], chat["gate"]["findings"][0]["check"]) == (
        "a.txt, b.txt, new.txt",
        "preview_changed",
    )
    await bench.answer(chat, "approve", reason="All three")
    assert (model.requests[-1].results, [file.name for file in shelf.iterdir()]) == (
        ["Removed.\n\nRead back afterwards:\nnothing"],
        ["c.md"],
    )


async def test_a_call_that_may_have_run_before_a_crash_is_put_to_a_person_and_not_repeated(bench, model, shelf):
    bench.configure(f"[mcp.shelf]\n{STDIO}")
    chat = await at_gate(bench, "shelf__add", name="slow")
    await bench.decide(chat, "approve")
    await until((shelf / "slow").exists)
    await bench.stop_worker()
    (shelf / "go").touch()
    await bench.start_worker()
    chat = await bench.next_gate(chat)
    assert [finding["check"] for finding in chat["gate"]["findings"]] == ["may_have_run"]
    await bench.answer(chat, "reject", reason="It is there")
    assert ((shelf / "slow").read_text(), "may have had its effect" in model.requests[-1].results[0]) == (
        "added\n",
        True,
    )


async def test_a_dead_server_is_a_tool_error_and_keys_stay_out_of_the_record(bench, model, shelf):
    bench.variables["SHELF_KEY"] = "shelf-key-123"
    bench.configure(
        f'[mcp.gone]\ncommand = "no-such-program"\n[mcp.shelf]\n{STDIO}read = ["whoami", "matching"]\n'
        'env = { SHELF_KEY = "${SHELF_KEY}" }'
    )
    gone, who, bad = await bench.told(("gone__any", {}), ("shelf__whoami", {}), ("shelf__matching", {"pattern": 1}))
    assert ("server gone does not answer" in gone, "The key [key] is refused" in who, KEY in who) == (True, True, False)
    assert "is not of type 'string'" in bad
    await bench.answer(await at_gate(bench, "shelf__add", name="fatal"), "approve")
    assert "may have run" in model.requests[-1].results[0]
    assert await bench.told(("shelf__matching", {"pattern": "f*"})) == ["fatal"]


async def test_a_server_can_be_reached_over_http(bench, shelf):
    port = ports.any_free()
    server = await asyncio.create_subprocess_exec(sys.executable, SERVER, str(port), cwd=bench.home)
    try:
        await until(lambda: not ports.is_free(port))
        bench.configure(f'[mcp.shelf]\nurl = "http://127.0.0.1:{port}/mcp"\nread = ["match*"]')
        assert await bench.told(("shelf__matching", {"pattern": "*.md"})) == ["c.md"]
    finally:
        server.kill()
        await server.wait()


async def test_a_connection_that_is_replaced_lets_its_calls_end(bench, model, shelf):
    bench.configure(f"[mcp.shelf]\n{STDIO}")
    chat = await at_gate(bench, "shelf__add", name="slow")
    await bench.decide(chat, "approve")
    await until((shelf / "slow").exists)
    bench.configure(f'[mcp.shelf]\n{STDIO}read = ["matching"]')
    assert await bench.told(("shelf__matching", {"pattern": "s*"})) == ["slow"]
    (shelf / "go").touch()
    await bench.rested(chat)
    assert model.requests[-1].results == ["Added slow."]


async def test_a_json_rpc_error_reaches_the_model_and_the_server_is_not_started_again(bench):
    bench.variables["SHELF_KEY"], tool = "shelf-key-123", model_names("shelf", ["进程"])["进程"]
    bench.configure(f'[mcp.shelf]\n{STDIO}read = ["进程"]\nenv = {{ SHELF_KEY = "${{SHELF_KEY}}" }}')
    (refused,) = await bench.told((tool, {"refuse": True}))
    (process,) = await bench.told((tool, {}))
    assert refused.endswith(f"error -32000: Process {process} refuses [key]")
