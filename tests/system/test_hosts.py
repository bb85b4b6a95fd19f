"""A desk on several hosts: PostgreSQL, shared folders, and a Temporal behind TLS."""

import asyncio
import ssl
from contextlib import aclosing, suppress

import pytest
import trustme
from google.protobuf.duration_pb2 import Duration
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest

from activities.tools import run_select
from copydesk.client import Copydesk
from copydesk.desk import Desk
from copydesk.errors import DeskError, Invalid, Unavailable
from copydesk.record import hosts
from copydesk.record.database import Record
from tests.support.bench import Bench, refusal
from tests.support.commands import Commands


@pytest.mark.postgres_only
async def test_a_worker_that_sees_the_wrong_folder_refuses_to_start_and_one_that_loses_it_writes_nothing(
    bench, tmp_path_factory
):
    for fence in (bench.desk.output, bench.desk.sources):
        await bench.client.record.write(hosts.claim_folder, fence)
    async with aclosing(Commands(other := tmp_path_factory.mktemp("host"), **bench.variables)) as host:
        (other / "sources").symlink_to(bench.home / "sources")
        refused = await host("worker")
        assert (refused.code, "is not the output/" in refused.complaint, (other / "output").exists()) == (
            1,
            True,
            False,
        )
        assert (await bench.client.health()).status == "no_worker"
        (other / "output").symlink_to(bench.output)
        await bench.stop_worker()
        await host.serve("worker")
        await bench.answer(await bench.at_write(), "approve")
        assert (bench.files(), (await bench.client.health()).status) == (["Leaf-and-water.md"], "ok")

        run = await bench.at_write()
        (other / "output").unlink()
        run = await bench.answer(run, "approve")
        assert (run["gate"]["findings"][0]["params"]["cause"], (other / "output").exists()) == ("wrong_folder", False)


@pytest.mark.postgres_only
async def test_another_hosts_stream_has_every_event_and_the_desk_outlives_a_restart_of_postgres(bench, postgres):
    run = await bench.at_title()
    async with aclosing(Copydesk(bench.desk)) as other:
        await asyncio.to_thread(postgres.control, "restart")

        async def listen():
            return [event.id async for event in other.events(run["id"])]

        listening = asyncio.create_task(listen())
        await bench.answer(await bench.answer(run, "pick", choice=1), "approve")
        assert [(heard,) for heard in await listening] == bench.sql("SELECT id FROM events ORDER BY id")
    assert refusal(await bench.http.get("/v1/runs/a%00b")) == (422, "invalid_request")


@pytest.mark.postgres_only
async def test_on_postgres_a_query_cannot_become_the_desks_own_role(bench):
    owner = bench.client.record.backend.engine.url.username
    for sql in (
        f"SELECT set_config('role', '{owner}', true), query_to_xml('SELECT * FROM users', true, true, '')",
        "SELECT pg_read_file('postmaster.pid')",
        "SELECT 1; SELECT 2",
        "CREATE TABLE own (a int)",
    ):
        with pytest.raises(Invalid):
            run_select.run_select(bench.client.record, sql)


def test_a_database_that_cannot_be_used_is_named_without_its_password(tmp_path, postgres):
    good = postgres.new_database(rights="")
    with pytest.raises(Unavailable, match="CREATEROLE"):
        run_select.run_select(Record.open(Desk(tmp_path, {"COPYDESK_DATABASE_URL": good})), "SELECT 1")
    for url, said in (
        (good.replace("cret@", "cret-not@"), "password authentication"),
        ("mysql://a:pg-s3cret@b/c", "form"),
    ):
        with pytest.raises(DeskError, match=said) as raised:
            Record.open(Desk(tmp_path, {"COPYDESK_DATABASE_URL": url}))
        assert "s3cret" not in raised.value.detail


async def test_a_cluster_is_reached_through_tls_with_a_key_and_a_namespace(
    bench, model, temporal_address, tmp_path_factory
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("localhost").configure_cert(context)
    context.set_alpn_protocols(["h2"])

    async def pass_on(reader, writer):
        with suppress(OSError):
            while chunk := await reader.read(65536):
                writer.write(chunk)
        writer.close()

    async def relay(reader, writer):
        inner_reader, inner_writer = await asyncio.open_connection(*temporal_address.split(":"))
        await asyncio.gather(pass_on(reader, inner_writer), pass_on(inner_reader, writer))

    day = Duration(seconds=86400)
    await bench.temporal.workflow_service.register_namespace(
        RegisterNamespaceRequest(namespace="team", workflow_execution_retention_period=day)
    )
    async with await asyncio.start_server(relay, "127.0.0.1", ssl=context) as proxy:
        address = f"127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        async with Bench(home := tmp_path_factory.mktemp("team"), address, model) as team:
            authority.cert_pem.write_to_path(home / "ca.pem")
            team.variables |= {"TEMPORAL_NAMESPACE": "team", "TEMPORAL_API_KEY": "cloud-key"}
            team.variables |= {
                "TEMPORAL_TLS_SERVER_CA_CERT_PATH": str(home / "ca.pem"),
                "TEMPORAL_TLS_SERVER_NAME": "localhost",
            }
            await team.open()
            run = await team.answer(await team.at_write(), "approve")
            assert (run["status"], team.temporal.namespace, team.temporal.api_key) == ("done", "team", "cloud-key")
