"""A Temporal that someone else set up, and that does not know copydesk's search attributes."""

import pytest
from temporalio.service import OperatorService, RPCError, RPCStatusCode
from temporalio.testing import WorkflowEnvironment

from tests.support.bench import Bench
from tests.support.waiting import until
from worker.embedded import programs


@pytest.fixture
async def cluster(temporal_address):  # That fixture has fetched the program.
    async with await WorkflowEnvironment.start_local(dev_server_existing_path=programs.find("temporal")) as started:
        yield started.client.service_client.config.target_host


async def test_the_worker_registers_the_search_attributes(tmp_path, cluster, model):
    async with Bench(tmp_path, cluster, model) as bench:
        await bench.open()
        await bench.at_title()

        async def is_listed():
            return (await bench.temporal.count_workflows("CopydeskGate = 'title'")).count

        await until(is_listed)


async def test_without_the_right_to_register_them_it_says_so_and_runs_on(tmp_path, cluster, model, monkeypatch, caplog):
    async def denied(*_, **__):  # The dev server has no authorisation of its own to deny with.
        raise RPCError("Request unauthorized.", RPCStatusCode.PERMISSION_DENIED, b"")

    monkeypatch.setattr(OperatorService, "add_search_attributes", denied)
    async with Bench(tmp_path, cluster, model) as bench:
        await bench.open()
        assert (await bench.answer(await bench.at_write(), "approve"))["status"] == "done"
    assert "may not register them" in caplog.text
