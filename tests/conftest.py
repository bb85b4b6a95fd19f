import asyncio
from contextlib import aclosing

import pytest
from hypothesis import settings

from cli.terminal import Terminal
from copydesk import running
from copydesk.desk import Desk
from tests.support.bench import KEY, Bench
from tests.support.commands import Commands
from tests.support.mock_model import MockModel
from worker.embedded import servers

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
async def temporal_address(tmp_path_factory):
    """One real dev server for the whole test run, started as the product starts it."""
    desk = Desk(tmp_path_factory.mktemp("temporal"), {})
    await servers.ensure_temporal(desk, Terminal(as_json=False))
    server = running.first(desk, "temporal")
    yield server.address
    await asyncio.to_thread(server.stop, 0)


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock


@pytest.fixture
async def bench(tmp_path, temporal_address, model):
    async with Bench(tmp_path, temporal_address, model) as opened:
        await opened.open()
        yield opened


@pytest.fixture
async def copydesk(bench):
    """The command, on the bench's desk, whose worker it finds announced."""
    running.announce(bench.desk, "worker", ready=True, temporal=bench.variables["TEMPORAL_ADDRESS"])
    async with aclosing(Commands(bench.home, **bench.variables)) as commands:
        yield commands


@pytest.fixture
async def alone(tmp_path, model):
    """The command, in an empty folder with nothing running."""
    variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY, "COPYDESK_MODEL": "mock"}
    async with aclosing(Commands(tmp_path, **variables)) as commands:
        yield commands
