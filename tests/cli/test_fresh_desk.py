"""A desk from nothing: real processes, and the embedded Temporal."""

import asyncio
import shutil
import signal
import socket
import stat

import httpx2
import pytest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client

from copydesk.config import pid_files
from tests.support.bench import KEY
from tests.support.mock_model import ARTICLE, Held, fails
from tests.support.waiting import until
from worker.embedded.ports import is_free

EVERYTHING = (*pid_files.OWN_PARTS, *pid_files.SERVERS)


def parts(commands):
    return sorted(part.part for part in pid_files.alive(commands.desk, *EVERYTHING))


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


async def test_two_commands_at_once_start_one_desk_whose_runs_outlive_it(alone, model):
    results = await asyncio.gather(*(alone("write", brief, "--json", typed="1\n") for brief in ("Tea", "Coffee")))
    assert ([result.code for result in results], parts(alone)) == ([3, 3], ["desk", "temporal"])
    desk, server = pid_files.first(alone.desk, "desk"), pid_files.first(alone.desk, "temporal")
    assert sum(desk.address in result.err and server.ui in result.err for result in results) == 1
    client = await Client.connect(server.address)
    namespace = await client.workflow_service.describe_namespace(DescribeNamespaceRequest(namespace="default"))
    assert namespace.config.workflow_execution_retention_ttl.ToTimedelta().days == 365

    await alone("down")
    assert (len((await alone("inbox", "--json")).json["items"]), parts(alone)) == (2, [])
    # Approving needs no model, so a shell with no keys can do it, and downloads none.
    no_keys = dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_KEY", "COPYDESK_MODEL"))
    assert (await alone("approve", "tea", typed="y\n", **no_keys)).code == 0
    assert (alone.home / "output" / results[0].json["gate"]["path"]).read_text() == ARTICLE
    assert (pid_files.first(alone.desk, "desk").address, len(model.calls)) == (desk.address, 6)


async def test_a_changed_key_restarts_the_desk_and_an_idle_one_leaves(alone, model):
    (alone.home / "copydesk.toml").write_text("idle_seconds = 3")
    model.next("title", fails(401, "Incorrect API key"))
    assert (await alone("write", "Tea", "--yes")).code == 1
    result = await alone("resume", "tea", "--yes", OPENAI_API_KEY="mended-key")
    assert (result.code, "restarting" in result.err) == (0, True)
    assert model.requests[-1].headers["Authorization"] == "Bearer mended-key"
    await until(lambda: not parts(alone))


async def test_a_desk_starts_its_killed_temporal_again_and_leaves_when_its_folder_is_deleted(alone):
    await alone("write", "Tea", typed="1\n")
    killed = pid_files.first(alone.desk, "temporal")
    desk = pid_files.first(alone.desk, "desk").process()
    desk.suspend()
    await asyncio.to_thread(killed.stop, 0)
    port = int(killed.address.rpartition(":")[2])
    await until(lambda: is_free(port))
    with socket.create_server(("127.0.0.1", port)):  # As if the killed server were slow to let go of it.
        desk.resume()
        await until(lambda: "starting it again" in (alone.desk.state / "logs/desk.log").read_text())
    assert (await until(lambda: pid_files.first(alone.desk, "temporal"))).address == killed.address
    assert (await alone("approve", "tea", typed="y\n")).code == 0

    left = pid_files.alive(alone.desk, *EVERYTHING)
    shutil.rmtree(alone.desk.state)
    await until(lambda: not any(part.process() for part in left))


async def test_a_long_poll_that_a_redeploy_cuts_short_is_told_to_ask_again(alone):
    api, announced = await alone.serve("api", "--port", 0)
    async with httpx2.AsyncClient(base_url=announced.address, trust_env=False, timeout=60) as http:
        run = (await http.post("/v1/runs", json={"brief": "Tea"})).json()
        address = httpx2.URL(announced.address)
        reader, writer = await asyncio.open_connection(address.host, address.port)
        writer.write(f"GET /v1/runs/{run['id']}?wait=50 HTTP/1.1\r\nHost: {address.host}\r\n\r\n".encode())
        await http.get(f"/v1/runs/{run['id']}")  # By its answer, the server has read the earlier request too.
    api.terminate()
    answer = await reader.read()
    writer.close()
    assert (answer.split()[1], b'"code":"stopping"' in answer, await api.wait()) == (b"503", True, 0)


async def test_a_worker_drains_on_sigterm_and_commands_start_nothing_beside_it(alone, model):
    model.next("article", held := Held())
    api, _ = await alone.serve("api", "--port", 0)
    worker, _ = await alone.serve("worker")
    writing = await alone.spawn("write", "Tea", "--yes")
    await until(held.reached.is_set)
    assert parts(alone) == ["api", "temporal", "worker"]

    worker.send_signal(signal.SIGTERM)
    await until(lambda: "Stopping" in (alone.home / "parts.log").read_text())
    held.release.set()
    assert await worker.wait() == 0
    await writing.stderr.readuntil(b"No worker is running")
    worker, _ = await alone.serve("worker")
    assert (await writing.wait(), model.calls) == (0, ["title", "outline", "article"])

    for part in (api, worker):
        part.send_signal(signal.SIGHUP)
        assert await part.wait() == 0
    assert parts(alone) == []


async def test_commands_that_only_read_make_no_desk(alone):
    results = await asyncio.gather(
        *(alone(command) for command in ("inbox", "runs", "audit", "usage", "down", "doctor"))
    )
    assert [result.code for result in results] == [0] * 6
    assert ((await alone("show", "tea")).code, list(alone.home.iterdir())) == (1, [])


async def test_an_empty_brief_is_a_usage_error(alone):
    result = await alone("write", " ")
    assert (result.code, result.err, list(alone.home.iterdir())) == (2, "brief: is empty; give it some text.\n", [])


async def test_an_unknown_setting_names_the_nearest(alone):
    (alone.home / "copydesk.toml").write_text("[agents.title]\ntemprature = 1")
    result = await alone("write", "Tea")
    assert (result.code, 'the nearest is "temperature"' in result.complaint, parts(alone)) == (1, True, [])


async def test_a_busy_port_is_named(alone, model):
    result = await alone("up", "--port", model.server_port)
    assert (result.code, f"Port {model.server_port} is already in use" in result.complaint) == (1, True)
    assert parts(alone) == []


@pytest.mark.parametrize("command", [("write", "Tea"), ("worker",)])
async def test_an_unreachable_temporal_is_named_and_never_replaced(alone, closed_port, command):
    result = await alone(*command, TEMPORAL_ADDRESS=f"127.0.0.1:{closed_port}")
    assert (result.code, f"127.0.0.1:{closed_port}" in result.complaint, parts(alone)) == (1, True, [])
    assert not (alone.desk.state / "temporal.db").exists()


async def test_init_saves_a_key_only_once_it_works(alone, model):
    unset = dict.fromkeys(("OPENAI_BASE_URL", "OPENAI_API_KEY", "COPYDESK_MODEL"))
    typed = f"other\n{model.url}\n{KEY}\nmock\n"
    model.next("article", fails(401, f"Wrong key {KEY}"))
    refused = await alone("init", typed=typed, **unset)
    assert (refused.code, "Nothing was saved" in refused.complaint, alone.desk.env_file.exists()) == (1, True, False)

    alone.desk.env_file.write_text("# Mine\nOTHER=1")
    saved = await alone("init", typed=typed, **unset)
    assert (saved.code, KEY in refused.err + saved.err + saved.out) == (0, False)
    expected = {"OTHER": "1", "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY, "COPYDESK_MODEL": "mock"}
    assert (alone.desk.variables(), stat.S_IMODE(alone.desk.env_file.stat().st_mode)) == (expected, 0o600)
    assert "mock answers" in (await alone("doctor", **unset)).out


async def test_doctor_names_what_is_wrong(alone, closed_port):
    (alone.home / "copydesk.toml").write_text('[agents.title]\nprompt = "{{ brif }}"')
    result = await alone("doctor", OPENAI_BASE_URL=f"http://127.0.0.1:{closed_port}/v1")
    assert (result.code, "FAIL  Model: Cannot reach" in result.out, 'uses "brif"' in result.out) == (1, True, True)


@pytest.mark.timeout(600)
async def test_the_smallest_real_model_writes_an_article(alone):
    embedded = {"OPENAI_BASE_URL": None, "OPENAI_API_KEY": None, "COPYDESK_MODEL": "smollm2-135m"}
    result = await alone("write", "Why city gardens are good for bees", "--yes", "--json", **embedded)
    assert (result.code, "is a demonstration" in result.err) == (0, True), result.err
    written = (alone.home / "output" / result.json["file"]["path"]).read_text(encoding="utf-8")
    assert written.startswith(f"# {result.json['title']}\n\n")
    assert result.json["usage"]["output_tokens"] > 50
