import asyncio
import sys

import psutil
import pytest

from copydesk.errors import Unavailable
from copydesk.local_judge.model_process import ModelProcess
from tests.support.waiting import until

pytestmark = pytest.mark.slow

PARENT = """
import asyncio, contextlib, pathlib, sys
from copydesk.local_judge.model_process import SHARED
with contextlib.suppress(Exception):
    asyncio.run(SHARED.scores(pathlib.Path("nowhere"), "Tea.", "Tea."))
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def process():
    made = ModelProcess()
    yield made
    made.end()


async def child_after_a_question(process, folder):
    """An empty folder gets an answer from the child, with no model to load."""
    with pytest.raises(Unavailable, match="cannot run the model in"):
        await process.scores(folder, "Tea.", "Tea.")
    return psutil.Process(process._process.pid)


def has_ended(child):
    try:
        return child.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_the_process_is_kept_at_a_low_priority_and_replaced_if_it_is_killed(process, tmp_path):
    child = await child_after_a_question(process, tmp_path)
    assert await child_after_a_question(process, tmp_path) == child
    assert child.nice() >= min(psutil.Process().nice() + 10, 19)
    child.kill()
    assert await child_after_a_question(process, tmp_path) != child


async def test_the_process_ends_when_it_is_idle(tmp_path):
    process = ModelProcess(idle_seconds=1)
    child = await child_after_a_question(process, tmp_path)
    await until(lambda: has_ended(child))
    process.end()


async def test_the_process_ends_when_its_parent_is_killed():
    pipe = asyncio.subprocess.PIPE
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, stdin=pipe, stdout=pipe)
    await parent.stdout.readline()
    [child] = psutil.Process(parent.pid).children()
    parent.kill()
    await parent.wait()
    await until(lambda: has_ended(child))


async def test_a_process_that_keeps_dying_is_an_error(process, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    with pytest.raises(Unavailable, match="ended twice without an answer"):
        await process.scores(tmp_path, "Tea.", "Tea.")
