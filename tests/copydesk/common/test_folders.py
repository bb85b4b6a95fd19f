"""A desk knows which folder it is: a renamed one is the same desk, and a copy is another."""

import shutil
from contextlib import aclosing, suppress

import pytest
from filelock import FileLock, Timeout

from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from tests.support.bench import KEY
from tests.support.commands import Commands
from tests.support.mock_model import ARTICLE
from tests.support.waiting import until


@pytest.fixture
def variables(model):
    return {"OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": KEY, "COPYDESK_MODEL": "mock"}


def test_a_desk_follows_its_folder_and_not_one_that_takes_its_name(tmp_path):
    desk = Desk(old := tmp_path / "old", {})
    desk.folder()
    assert desk.home == old
    new = old.rename(tmp_path / "新")
    shutil.copytree(new, old)
    assert (desk.home, desk.output.root) == (new, new / "output")
    shutil.rmtree(new)
    assert desk.home == new


@pytest.mark.parametrize("deleted", ["desk", "desk/.copydesk"])
@pytest.mark.parametrize("name", ["", "logs"])
def test_a_desk_that_is_deleted_while_it_is_served_is_not_made_again(tmp_path, deleted, name):
    desk = Desk(tmp_path / "desk", {}).to_serve()
    assert desk.folder(name).is_dir()
    shutil.rmtree(tmp_path / deleted)
    with pytest.raises(Unavailable, match="was deleted"):
        desk.folder(name)
    assert not (tmp_path / deleted).exists()


def _server_that_found_its_database(desk):
    server = pid_files.first(desk, "temporal")
    return server if server and server.database == str(desk.temporal_file) else None


@pytest.mark.slow
async def test_a_desk_that_is_deleted_while_its_temporal_restarts_stays_deleted(tmp_path, variables):
    (old := tmp_path / "old").mkdir()
    async with aclosing(Commands(old, **variables)) as commands:
        up, _ = await commands.serve("up", "--port", 0)
        server = pid_files.first(commands.desk, "temporal").process()
        server.suspend()  # It then ignores the request to stop, and the restart waits until it is killed.
        new = old.rename(tmp_path / "new")
        await until(lambda: _is_locked(new / ".copydesk/servers.lock"))
        shutil.rmtree(new)
        assert (await up.wait(), list(tmp_path.iterdir()), server.is_running()) == (1, [], False)


def _is_locked(file):
    with suppress(Timeout), FileLock(file, blocking=False):
        return False
    return True


@pytest.mark.slow
async def test_a_running_desk_goes_on_in_its_renamed_folder_and_a_copy_of_it_is_another_desk(tmp_path, variables):
    old, new, copy = tmp_path / "old", tmp_path / "new", tmp_path / "copy"
    old.mkdir()
    async with (
        aclosing(Commands(old, **variables)) as before,
        aclosing(Commands(new, **variables)) as renamed,
        aclosing(Commands(copy, **variables)) as copied,
    ):
        up, _ = await before.serve("up", "--port", 0)
        assert (await before("write", "Tea", typed="1\n")).code == 3
        shutil.copytree(old, copy)
        assert (await copied("reject", "tea", typed="y\n")).code == 0
        assert "Stopped" in (await copied("down")).out
        assert (await before("audit", "--json")).json["items"][-1]["action"] == "pick"

        old.rename(new)
        approved = await renamed("approve", "tea", typed="y\n")
        assert (approved.code, str(file := new / "output/Leaf-and-water.md") in approved.out) == (0, True), approved
        assert (file.read_text(), old.exists(), up.returncode) == (ARTICLE, False, None)

        server = await until(lambda: _server_that_found_its_database(renamed.desk))
        shutil.rmtree(new)
        assert (await up.wait(), new.exists()) == (1, False)
        await until(lambda: server.process() is None)


@pytest.mark.sqlite_only
async def test_a_copy_keeps_off_the_task_queue_of_its_running_original(bench, tmp_path_factory):
    target = (await bench.client.dispatcher.connect())[1]
    pid_files.announce(bench.desk, "worker", temporal=target.address, namespace="default", task_queue=target.task_queue)
    await bench.at_write()
    copy = shutil.copytree(bench.home, tmp_path_factory.mktemp("copy") / "desk")
    async with aclosing(Commands(copy, **bench.variables)) as copied:
        result = await copied("write", "Coffee")
    assert (result.code, "is a copy of one" in result.complaint) == (1, True)
