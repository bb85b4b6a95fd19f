"""Work on a user's text is bounded and can be stopped, and its failure is a finding."""

import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from copydesk.checks.draft import CHECKS, Finding
from copydesk.common import child_process, fsync, limits
from tests.support.mock_model import ARTICLE
from tests.support.visible import without_spans
from tests.support.waiting import until

LONG = "# Tea\n\n" + "".join(f"- Item {number} of a long list\n" for number in range(1000))


def codes(run):
    return [found["code"] or found["check"] for found in run["gate"]["findings"]]


@pytest.fixture
def add_check():
    shipped = list(CHECKS)
    yield CHECKS.append
    CHECKS[:] = shipped


def test_work_that_raises_crashes_or_takes_too_much_fails_and_the_next_does_not(monkeypatch):
    monkeypatch.setattr(limits, "CONFINED_MEMORY_BYTES", 300 * limits.MIB)
    with pytest.raises(child_process.Failed, match="ValueError"):
        child_process.run(partial(int, "tea"), 30)
    with pytest.raises(child_process.Failed, match="crashed"):
        child_process.run(partial(os._exit, 1), 30)
    for work, seconds in ((partial(sum, range(10**15)), 0.5), (partial(list, map(str, range(10**15))), 100)):
        with pytest.raises(child_process.TooDemanding):
            child_process.run(work, seconds)
    assert child_process.run(os.getpid, 30) == child_process.run(os.getpid, 30) != os.getpid()


async def test_cancelling_the_caller_kills_the_work():
    process = psutil.Process(await asyncio.to_thread(child_process.run, os.getpid, 30))
    with ThreadPoolExecutor(1) as threads:
        idle = process.cpu_times().user
        work = asyncio.create_task(child_process.run_on(threads, partial(sum, range(10**15)), 1000))
        await until(lambda: process.cpu_times().user > idle + 0.1)
        work.cancel()
        await until(lambda: not process.is_running())


async def test_a_long_draft_is_checked_rendered_and_laid_out_like_a_short_one(bench):
    bench.configure('[style]\nbanned = ["Item 999"]')
    run = await bench.answer(await bench.at_write(format="docx"), "edit", content=LONG)
    assert (run["gate"]["path"], "banned" in codes(run), run["gate"]["length"]) == ("Tea.docx", True, 6000)
    assert "<mark>Item 999</mark>" in (await bench.http.get(f"/runs/{run['id']}")).text


async def test_a_draft_that_takes_too_much_still_reaches_its_gate_and_says_so(bench, monkeypatch):
    run = await bench.at_write(format="docx")
    monkeypatch.setattr(limits, "PREPARING_SECONDS", 0)
    monkeypatch.setattr(limits, "LAYOUT_SECONDS", 0)
    run = await bench.answer(run, "edit", content=f"{LONG}- One more\n")
    assert (run["gate"]["path"], codes(run), len(run["gate"]["changes"])) == (
        "Tea.md",
        ["checks.failed", "format.failed"],
        1,
    )
    assert '<div class="source lines"># Tea' in without_spans((await bench.http.get(f"/runs/{run['id']}")).text)
    assert (await bench.answer(run, "approve"))["status"] == "done"


async def test_a_check_that_raises_or_never_ends_is_a_finding_and_the_others_run(bench, add_check, monkeypatch):
    released = threading.Event()

    def raises(copy):
        yield Finding(check="own", message="Seen.", quote="hot")
        raise KeyError("tea")

    def hangs(copy):
        released.wait()
        yield from ()

    add_check(raises)
    add_check(hangs)
    monkeypatch.setattr(limits, "PREPARING_SECONDS", 2)
    run = await bench.at_write()
    released.set()
    failed = run["gate"]["findings"][-2:]
    assert [(found["code"], found["params"]["name"]) for found in failed] == [
        ("checks.one_failed", "raises"),
        ("checks.one_failed", "hangs"),
    ]
    assert "KeyError: 'tea'" in failed[0]["message"]


@pytest.mark.parametrize("through", ["copydesk", "temporal"])
async def test_cancel_ends_a_run_whose_gate_is_still_being_prepared(bench, add_check, monkeypatch, through):
    began, released = threading.Event(), threading.Event()

    def hangs(copy):
        began.set()
        released.wait()
        yield from ()

    add_check(hangs)
    monkeypatch.setattr(limits, "PREPARING_SECONDS", 1000)
    run = await bench.start(title="Leaf and water")
    await until(began.is_set)
    await (bench.client.cancel(run["id"]) if through == "copydesk" else bench.handle(run).cancel())
    assert (await bench.reaches(run, "cancelled"))["draft"] == ARTICLE
    released.set()


async def test_a_slow_disk_under_one_file_holds_up_no_other_run(bench, monkeypatch):
    syncing, released = threading.Event(), threading.Event()
    monkeypatch.setattr(fsync, "sync_file", lambda _: (syncing.set(), released.wait()))
    slow = await bench.at_write()
    await bench.decide(slow, "approve")
    await until(syncing.is_set)
    try:
        assert (await bench.answer(await bench.at_write(), "reject"))["status"] == "rejected"
    finally:
        released.set()
    written = (await bench.reaches(slow, "done"))["file"]["path"]
    assert bench.files() == [written]
