import asyncio
import shutil
import signal
from contextlib import aclosing
from datetime import timedelta

import pytest
from hypothesis import settings

from cli.ui.terminal import Terminal
from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.record.database import Record
from tests.support import wordpress as real_wordpress
from tests.support.bench import KEY, Bench
from tests.support.browser import CHROMIUM, Person, chromium
from tests.support.commands import Commands
from tests.support.mock_model import MockModel
from tests.support.notice_services import running_service
from tests.support.postgres import PROGRAMS, running_postgres
from tests.support.publishing import SECRET, Repository, webhook_settings
from worker.embedded import servers

_SLOW_FIXTURES = {"alone", "browser", "postgres", "temporal_address", "wordpress"}

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# Under `nohup` or `&` these are ignored, which the commands under test would inherit. A handler they do not.
for each in signal.Signals:
    if each.name in ("SIGHUP", "SIGINT") and signal.getsignal(each) == signal.SIG_IGN:
        signal.signal(each, lambda *_: None)


@pytest.fixture(scope="session")
async def temporal_address(tmp_path_factory):
    """One real dev server for the whole test run, started as the product starts it."""
    desk = Desk(tmp_path_factory.mktemp("temporal"), {})
    await servers.ensure_temporal(desk, Terminal(as_json=False))
    server = pid_files.first(desk, "temporal")
    yield server.address
    await asyncio.to_thread(server.stop, 0)


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="Run on PostgreSQL every test that has a bench.")


def pytest_collection_modifyitems(items):
    for item in items:
        if not (_SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("slow")):
            item.add_marker("quick")


def pytest_generate_tests(metafunc):
    if "bench" in metafunc.fixturenames and not metafunc.definition.get_closest_marker("sqlite_only"):
        if metafunc.config.getoption("postgres") or metafunc.definition.get_closest_marker("postgres_only"):
            metafunc.parametrize("database", ["postgres"], indirect=True)
        elif metafunc.definition.get_closest_marker("both_databases"):
            metafunc.parametrize("database", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    if not PROGRAMS:
        pytest.skip("No PostgreSQL is installed, so the tests on it were skipped.")
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="session")
def wordpress():
    if not real_wordpress.IS_INSTALLED:
        pytest.skip("No WordPress is installed, so the tests against it were skipped.")
    with real_wordpress.running_wordpress() as site:
        yield site


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("activities.publishing.activities.FIRST_PAUSE", timedelta(milliseconds=10))
    monkeypatch.setattr("activities.publishing.activities.TRIES", 3)


@pytest.fixture
def blog(bench, wordpress, quick_retries):
    bench.configure(wordpress.settings())
    bench.variables["BLOG_PASSWORD"] = wordpress.passwords["editor"]
    return wordpress


@pytest.fixture
def flow(bench, quick_retries):
    """The receiver of the bench's webhook."""
    with running_service() as service:
        bench.configure(webhook_settings(service))
        bench.variables["FLOW_SECRET"] = SECRET
        yield service


@pytest.fixture
def site(bench, tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("site"))
    bench.configure(repository.settings)
    return repository


@pytest.fixture
def database(request):
    """The variables that choose it."""
    on_postgres = getattr(request, "param", None) == "postgres"
    return {"COPYDESK_DATABASE_URL": request.getfixturevalue("postgres").new_database()} if on_postgres else {}


@pytest.fixture(scope="session")
def empty_record(tmp_path_factory):
    """Copying it is quicker than running the migrations for each test."""
    desk = Desk(tmp_path_factory.mktemp("record"), {})
    Record.open(desk).close()
    return desk.state


@pytest.fixture
async def bench(tmp_path, temporal_address, model, database, empty_record):
    async with Bench(tmp_path, temporal_address, model) as opened:
        opened.variables |= database
        if not database:
            shutil.copytree(empty_record, opened.desk.state)
        await opened.open()
        yield opened


@pytest.fixture
async def copydesk(bench):
    """The command, on the bench's desk, whose worker it finds announced."""
    pid_files.announce(bench.desk, "worker", ready=True, temporal=bench.variables["TEMPORAL_ADDRESS"])
    async with aclosing(Commands(bench.home, **bench.variables)) as commands:
        yield commands


@pytest.fixture
async def alone(tmp_path, model):
    """The command, in an empty folder with nothing running."""
    variables = {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY, "COPYDESK_MODEL": "mock"}
    async with aclosing(Commands(tmp_path, **variables)) as commands:
        yield commands


@pytest.fixture(scope="module")
async def browser():
    if not CHROMIUM:
        pytest.skip("No Chromium is installed, so the browser tests were skipped.")
    async with chromium() as launched:
        yield launched


@pytest.fixture
async def arrive(browser, bench):
    people = []

    async def arrive(**options):
        people.append(Person(await browser.new_context(**{"locale": "en-GB"} | options), bench.url))
        return people[-1]

    yield arrive
    faults = [fault for person in people for fault in person.faults]
    for person in people:
        await person.leave()
    assert faults == []


@pytest.fixture
async def li(arrive):
    return await arrive(permissions=["clipboard-read"])
