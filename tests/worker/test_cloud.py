"""A desk that takes its Temporal for Temporal Cloud: here the dev server, reached with an API key."""

import asyncio
from datetime import timedelta
from functools import partial
from select import select

import pytest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode, WorkflowService

from copydesk.common.clock import now
from copydesk.desk import Desk
from copydesk.temporal import connection
from tests.support.bench import Bench
from tests.support.histories import replay
from tests.support.mock_model import TITLES, Held
from tests.support.waiting import until
from worker import heartbeats, sweeper, wiring


@pytest.fixture
async def cloud(tmp_path, temporal_address, model):
    async with Bench(tmp_path, temporal_address, model) as bench:
        bench.variables |= {"TEMPORAL_API_KEY": "cloud-key", "TEMPORAL_TLS": "false"}
        await bench.open()
        yield bench


@pytest.fixture
def beats(monkeypatch):
    """One entry for each beat that an activity makes, whether or not it is sent."""
    made, plain_heartbeat = [], heartbeats._ActivityOutbound.heartbeat

    def heartbeat(outbound):
        made.append(outbound.info().workflow_id)
        plain_heartbeat(outbound)

    monkeypatch.setattr(heartbeats._ActivityOutbound, "heartbeat", heartbeat)
    return made


def refusing(status):
    async def refuse(*_, **__):
        raise RPCError("Request unauthorized.", status, b"")

    return refuse


async def pending(bench, run):
    return (await bench.handle(run).describe()).raw_description.pending_activities


@pytest.mark.parametrize(
    ("address", "more", "is_cloud", "is_remote"),
    [
        ("127.0.0.1:7233", {}, False, False),
        ("[::1]:7233", {}, False, False),
        ("temporal.example.com:7233", {}, False, True),
        ("desk.a1b2c.tmprl.cloud:7233", {}, True, True),
        ("us-east-1.aws.api.temporal.io:7233", {}, True, True),
        ("10.0.0.7:7233", {"TEMPORAL_TLS_SERVER_NAME": "desk.a1b2c.tmprl.cloud"}, True, True),
        ("localhost:7233", {"TEMPORAL_API_KEY": "cloud-key"}, True, True),
    ],
)
def test_cloud_is_known_by_its_name_or_by_an_api_key(tmp_path, address, more, is_cloud, is_remote):
    target = connection.target_of(Desk(tmp_path, {"TEMPORAL_ADDRESS": address, **more}))
    assert (target.cloud, target.is_remote) == (is_cloud, is_remote)


async def test_health_needs_only_a_call_that_an_api_key_may_make(cloud, monkeypatch):
    monkeypatch.setattr(type(cloud.temporal.service_client), "check_health", refusing(RPCStatusCode.PERMISSION_DENIED))
    assert (await cloud.http.get("/healthz")).status_code == 200
    answers = {}
    for status in (RPCStatusCode.RESOURCE_EXHAUSTED, RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.NOT_FOUND):
        monkeypatch.setattr(WorkflowService, "describe_namespace", refusing(status))
        answers[status.name] = await cloud.http.get("/healthz")
    assert [answer.status_code for answer in answers.values()] == [200, 503, 503]
    assert "TEMPORAL_API_KEY" in answers["UNAUTHENTICATED"].json()["detail"]
    assert "TEMPORAL_NAMESPACE" in answers["NOT_FOUND"].json()["detail"]


async def test_a_short_call_sends_no_heartbeat_and_a_cancel_still_stops_it_at_once(cloud, model, beats):
    model.next("title", Held())
    run = await cloud.start()
    await until(lambda: len(beats) >= 2)
    (call,) = await pending(cloud, run)
    assert (call.HasField("last_heartbeat_time"), call.activity_options.heartbeat_timeout.seconds) == (False, 60)

    await cloud.http.post(f"/v1/runs/{run['id']}/cancel")
    to_the_model = model.requests[0].connection
    await until(lambda: select([to_the_model], [], [], 0)[0], seconds=20)  # It turns readable when it is closed.
    assert (await replay(await cloud.handle(run).fetch_history())).replay_failure is None


async def test_a_long_call_beats_often_enough_for_its_timeout(cloud, model, beats, monkeypatch):
    monkeypatch.setattr(heartbeats, "HEARTBEAT_TIMEOUT", timedelta(seconds=7))
    model.next("title", held := Held(rest={"titles": TITLES}))
    run = await cloud.start()

    async def has_beaten():
        return any(call.HasField("last_heartbeat_time") for call in await pending(cloud, run))

    await until(has_beaten)
    assert len(beats) >= 2
    held.release.set()
    assert ((await cloud.rested(run))["status"], model.calls) == ("waiting", ["title"])


async def test_calls_that_must_wait_do_so_in_temporal_where_they_need_no_heartbeat(cloud, model, beats, monkeypatch):
    monkeypatch.setattr(wiring, "_ROOM_FOR_TOOLS", 1)
    cloud.configure("max_concurrent_calls = 1")
    await cloud.stop_worker()
    await cloud.start_worker()
    model.usual["title"] = held = Held(rest={"titles": TITLES})
    started = await asyncio.gather(*(cloud.start() for _ in range(5)))
    await until(lambda: len(set(beats)) >= 2 and len(beats) >= 3 and model.calls)
    assert (len(set(beats)), len(model.calls)) == (2, 1)
    held.release.set()
    assert [(await cloud.rested(run))["status"] for run in started] == ["waiting"] * 5


async def test_a_single_article_goes_before_a_batch_that_waits_in_temporal(cloud, model, monkeypatch):
    monkeypatch.setattr(wiring, "_ROOM_FOR_TOOLS", 1)
    cloud.configure("max_concurrent_calls = 1")
    await cloud.stop_worker()
    await cloud.start_worker()
    model.usual["title"] = held = Held(rest={"titles": TITLES})
    started = []
    for brief, batch in [*[("Tea", "many")] * 9, ("Coffee", None)]:
        started.append(run := await cloud.start(brief, batch=batch))
        await until(partial(pending, cloud, run))
    held.release.set()
    assert {(await cloud.rested(run))["status"] for run in started} == {"waiting"}
    assert any("Coffee" in request.prompt for request in model.requests[:6])


async def test_a_desks_processes_list_workflows_once_in_half_a_minute_between_them(cloud, monkeypatch):
    lists, plain_list = [], Client.list_workflows

    def list_workflows(*arguments, **options):
        lists.append(arguments)
        return plain_list(*arguments, **options)

    async def all_sweep():
        await asyncio.gather(*(each.sweep() for each in sweepers))

    async def is_listed_as_terminated():
        return (await cloud.temporal.count_workflows(f"WorkflowId = '{run['id']}' AND CloseTime IS NOT NULL")).count

    monkeypatch.setattr(Client, "list_workflows", list_workflows)
    sweepers = [sweeper.Sweeper(cloud.client.record, cloud.client.dispatcher) for _ in range(3)]
    run = await cloud.at_title()
    for _ in range(5):
        await all_sweep()
    assert len(lists) == 1

    await cloud.handle(run).terminate()
    await until(is_listed_as_terminated)
    monkeypatch.setattr(sweeper, "now", lambda: now() + timedelta(seconds=30))
    await all_sweep()
    assert (len(lists), (await cloud.read(run))["status"]) == (2, "cancelled")
