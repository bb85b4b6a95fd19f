"""The default local model in a real Ollama, as a tiny file of its architecture, in a cache of the test's own."""

import os
import sys
import threading
from contextlib import aclosing
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from activities.model.provider import Provider, build_request
from activities.model.request import Prompt
from activities.model.task import Reply
from activities.tools.catalogue import Catalogue
from cli.ui.terminal import Terminal
from copydesk.config import pid_files
from copydesk.config.agent import load_agent
from copydesk.config.local_models import DEFAULT, SMALLEST
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.models.views import Stage
from tests.support.tiny_qwen3 import REPLY, count_tokens, write_tiny_qwen3
from worker.embedded import cache, model_download, programs, servers

TERMINAL = Terminal(as_json=False)
CALL = {"id": "a", "type": "function", "function": {"name": "read_file", "arguments": '{"path":"tea.md"}'}}
CONVERSATION = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Read it."},
    {"role": "assistant", "content": "", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "a", "content": "Tea is a leaf."},
]
AS_QWEN3_READS_IT = (
    "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nRead it.<|im_end|>\n<|im_start|>assistant\n"
    '<tool_call>\n{"name": "read_file", "arguments": {"path":"tea.md"}}\n</tool_call><|im_end|>\n'
    "<|im_start|>user\n<tool_response>\nTea is a leaf.\n</tool_response><|im_end|>\n"
    "<|im_start|>assistant\n<think>\n\n</think>\n\n"
)


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


@pytest.fixture
async def desk(tmp_path, monkeypatch, request):
    desk = Desk(tmp_path, {"COPYDESK_MODEL": DEFAULT.name})
    program = await programs.find_or_install("ollama", desk, TERMINAL)
    monkeypatch.setenv("PATH", f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}")
    request.getfixturevalue("own_cache")
    yield desk
    await servers.stop_if_unused(desk)


@pytest.fixture
def downloads(monkeypatch):
    made = []

    def download(model, hub, folder, narrator):
        folder.mkdir(exist_ok=True)
        write_tiny_qwen3(folder / model.weights)
        made.append(model.name)

    monkeypatch.setattr(model_download, "_download", download)
    return made


async def ask(desk, tools=()):
    agent, reply = load_agent(desk, "coordinator"), Reply()
    async with aclosing(Provider()) as provider:
        await provider.stream(agent, build_request(agent, Prompt(CONVERSATION, 20, tools=list(tools)), ()), reply)
    return reply


@pytest.mark.slow
async def test_qwen3_is_imported_once_and_gets_its_instruction_its_tools_and_no_thinking(desk, downloads):
    assert not await servers.has_model(desk)
    await servers.ensure_model(desk, TERMINAL)
    plain = await ask(desk)
    assert (plain.text, plain.input_tokens) == ("".join(REPLY), count_tokens(AS_QWEN3_READS_IT))

    tools = Catalogue(desk, [], {}).for_agent(["coordinator"], Stage.CHAT).offered.values()
    called = await ask(desk, [tool.as_offered() for tool in tools])
    assert [(call["name"], call["arguments"]) for call in called.tool_calls] == [("read_file", '{"path":"output"}')]
    assert called.input_tokens > plain.input_tokens + sum(len(tool.description) for tool in tools)

    await servers.stop_if_unused(desk)
    assert (await servers.has_model(desk), pid_files.first(desk, "ollama")) == (True, None)
    await servers.ensure_model(desk, TERMINAL)
    assert downloads == [DEFAULT.name]


@pytest.mark.slow
async def test_a_model_that_was_imported_without_a_template_gets_it_with_no_download(desk, downloads):
    program, log = programs.find("ollama"), desk.folder("logs") / "ollama.log"
    await model_download._complete(program, replace(DEFAULT, template_file=None), "", log, TERMINAL)
    await servers.ensure_model(desk, TERMINAL)
    assert ((await ask(desk)).input_tokens, downloads) == (count_tokens(AS_QWEN3_READS_IT), [DEFAULT.name])


def says_it_is(version, folder):
    folder.mkdir(parents=True)
    (folder / "ollama").write_text(f"#!/bin/sh\necho 'Warning: client version is {version}'\n")
    (folder / "ollama").chmod(0o755)
    return str(folder / "ollama")


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for Ollama is a shell script.")
@pytest.mark.parametrize(
    ("version", "is_used"),
    [("0.9.6", True), ("0.24.3-rc1", True), ("0.9.0", False), ("0.40.0", False), ("1.10.0", False), ("odd", False)],
)
def test_an_ollama_on_path_is_used_only_within_the_tested_range(tmp_path, monkeypatch, own_cache, version, is_used):
    on_path = says_it_is(version, tmp_path / "bin")
    installed = says_it_is("0.24.0", own_cache / "programs/ollama/bin")
    (own_cache / "programs/ollama.installed").touch()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert programs.find("ollama") == (on_path if is_used else installed)
    assert ("tested on 0.9.6 to 0.24" in (programs.why_ollama_is_passed_over() or "")) is not is_used


@pytest.mark.skipif(sys.platform == "win32", reason="The stand-in for Ollama is a shell script.")
async def test_an_untested_ollama_in_the_cache_is_installed_anew(tmp_path, monkeypatch, own_cache):
    says_it_is("0.40.0", own_cache / "programs/ollama/bin")
    (own_cache / "programs/ollama.installed").touch()
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "copydesk.toml").write_text(f'conda_channel = "{(tmp_path / "no-channel").as_uri()}"')
    with pytest.raises(Unavailable, match=r"put a version from 0\.9\.6 to 0\.24 on PATH"):
        await programs.find_or_install("ollama", Desk(tmp_path, {}), TERMINAL)


class MirrorWithoutListings(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200 if "/resolve/" in self.path else 404)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", "b" * 40)
        self.send_header("Content-Length", "2")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")


def test_a_model_comes_from_a_mirror_that_lists_no_files(tmp_path, own_cache):
    with ThreadingHTTPServer(("127.0.0.1", 0), MirrorWithoutListings) as mirror:
        threading.Thread(target=mirror.serve_forever, args=(0.005,), daemon=True).start()
        model_download._download(SMALLEST, f"http://127.0.0.1:{mirror.server_port}", tmp_path / "model", TERMINAL)
        mirror.shutdown()
    assert {"config.json", "model.safetensors", "tokenizer.json"} <= {path.name for path in tmp_path.glob("model/*")}
