"""Rate limits, outages, queues and broken settings: a run waits, says why, and goes on by itself."""

import asyncio
import time

import pytest
from playwright.async_api import expect
from temporalio.api.enums.v1 import PendingActivityState
from temporalio.exceptions import ApplicationError

from activities.model import calls, endpoint_queue, pace, retry_limits
from copydesk.config import agent
from copydesk.config.endpoints import Endpoint
from copydesk.config.local_models import CATALOGUE
from tests.support.mock_model import ARTICLE, BODY, OUTLINE, TITLES, Held, MockModel, delta, fails, streams
from tests.support.rate_limits import SlidingWindow
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retry_limits, "_LONGEST_BACKOFF", 0.1)
    monkeypatch.setattr(pace, "_FIRST_PAUSE", 0.1)
    monkeypatch.setattr(pace, "_LONGEST_PAUSE", 0.1)
    monkeypatch.setattr(pace, "_SECONDS_FOR_A_TRIAL", 0.1)
    monkeypatch.setattr(calls, "_POLL_SECONDS", 0.1)


async def waits_for(bench, run, code):
    async def is_shown():
        seen = (await bench.http.get(f"/v1/runs/{run['id']}")).json()
        assert seen["status"] == "working", seen
        return seen["wait"] if seen["wait"] and seen["wait"]["code"] == code else None

    return await until(is_shown)


async def statuses(bench, runs):
    return {(await bench.rested(run))["status"] for run in runs}


async def pending(bench, run):
    return (await bench.handle(run).describe()).raw_description.pending_activities


async def test_runs_share_one_pace_under_a_rate_limit_and_none_halts(bench, model):
    limit = SlidingWindow(4, 1)
    model.refuses("title", lambda _: limit(time.monotonic()) and fails(429, "Slow down"))
    started = await asyncio.gather(*(bench.start() for _ in range(12)))
    assert await statuses(bench, started) == {"waiting"}
    assert bench.sql("SELECT count(*) FROM usage WHERE state = 'done'") == [(12,)]
    assert 12 < len(model.requests) < 40


async def test_an_outage_is_waited_out_and_uses_up_no_budget(bench, model):
    usual, model.usual["outline"] = model.usual["outline"], fails(503, "Back soon")
    run = await bench.start(title="Leaf and water", budget={"steps": 2})
    assert "Back soon" in (await waits_for(bench, run, "provider_down"))["message"]
    await until(lambda: len(model.requests) > 6)
    model.usual["outline"] = usual
    rested = await bench.rested(run)
    assert (rested["draft"], rested["wait"]) == (ARTICLE, None)
    assert [kind for kind, _ in bench.events(run, "wait", "wait_over")] == ["wait", "wait_over"]


async def test_an_outage_that_ends_in_a_lasting_no_is_not_blamed_for_later_waits(bench, model):
    usual, model.usual["outline"] = model.usual["outline"], fails(503, "Back soon")
    first = await bench.start(title="Leaf and water")
    await until(lambda: len(model.requests) > 4)
    model.usual["outline"] = fails(402, "Pay up")
    assert (await bench.rested(first))["error"]["code"] == "no_credit"
    model.usual["outline"] = usual
    assert bench.events(await bench.at_write(), "wait") == []


async def test_an_outage_past_the_longest_wait_halts_with_its_cause_and_can_be_resumed(bench, model):
    bench.configure("max_wait_seconds = 0.5")
    usual, model.usual["title"] = model.usual["title"], fails(503, "Back soon")
    for run in await asyncio.gather(bench.halted(), bench.halted()):
        assert (run["error"]["code"], run["wait"]) == ("provider_down", None)
    model.usual["title"] = usual
    assert (await bench.answer(run, "approve"))["draft"] == ARTICLE


async def test_an_address_that_once_answered_is_waited_for_even_by_a_new_worker(bench):
    with MockModel() as other:
        bench.variables["OPENAI_BASE_URL"] = other.url
        await bench.at_title()
    await bench.stop_worker()
    await bench.start_worker()
    run = await bench.start()
    await until(lambda: len(bench.events(run, "retry")) > 4)
    await waits_for(bench, run, "unreachable")


async def test_the_wait_and_its_cause_show_on_the_page_and_in_the_commands(bench, model, copydesk, arrive):
    model.next("title", fails(429, "Sixty a minute", {"Retry-After": 600}))
    writing = await copydesk.spawn("write", "Tea")
    while b"Sixty a minute" not in (said := await writing.stderr.readline()):
        assert said
    (run,) = (await bench.http.get("/v1/runs")).json()["items"]
    shown, listed, wang = await asyncio.gather(copydesk("show", run["id"]), copydesk("runs"), arrive(locale="zh-CN"))
    assert ("Sixty a minute" in shown.out, "rate limited" in listed.out) == (True, True)
    page = await wang.opens(f"/runs/{run['id']}")
    await expect(page.locator("#wait")).to_contain_text("限制了调用频率")


async def test_a_cancel_ends_a_run_that_waits_for_the_provider_or_for_its_turn(bench, model):
    model.next("title", fails(429, "Slow down", {"Retry-After": 600}))
    for _ in ("refused", "in line"):
        await waits_for(bench, run := await bench.start(), "rate_limited")
        cancelled = await bench.http.post(f"/v1/runs/{run['id']}/cancel")
        assert (cancelled.status_code, cancelled.json()["status"], cancelled.json()["wait"]) == (200, "cancelled", None)
    assert model.calls == ["title"]


async def test_a_single_article_goes_before_a_batch_most_of_which_waits_outside_the_worker(bench, model, monkeypatch):
    async def in_the_worker():
        found = [call for run in batch for call in await pending(bench, run)]
        return sum(call.state == PendingActivityState.PENDING_ACTIVITY_STATE_STARTED for call in found)

    async def only_a_short_line_is_held():
        return await in_the_worker() <= 2

    monkeypatch.setattr(endpoint_queue, "_MOST_WAITING", 2)
    bench.configure("max_concurrent_calls = 1")
    model.next("title", held := Held(rest={"titles": TITLES}))
    batch = [await bench.start(batch="many") for _ in range(6)]
    single = await bench.start("Coffee")
    await waits_for(bench, single, "model_busy")
    await until(only_a_short_line_is_held)
    held.release.set()
    assert await statuses(bench, [single, *batch]) == {"waiting"}
    assert ("Coffee" in model.requests[1].prompt, len(model.requests)) == (True, 7)


async def test_each_endpoint_has_a_limit_of_its_own(bench, model, monkeypatch):
    local = next(iter(CATALOGUE.values()))
    monkeypatch.setattr(agent, "embedded_endpoint", lambda _: Endpoint(model.url, "local", local=local))
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "COPYDESK_MODEL"):
        del bench.variables[name]
    model.usual = dict.fromkeys(model.usual, held := Held(rest=OUTLINE))
    with MockModel() as remote:
        bench.configure(f'[agents.title]\nbase_url = "{remote.url}"\nmodel = "remote"')
        first = await bench.start(title="Tea", only="outline")
        await until(held.reached.is_set)
        others = [await bench.start(title="Tea", only="outline") for _ in range(3)]
        await asyncio.gather(*(bench.at_title() for _ in range(3)))
        for run in others:
            await waits_for(bench, run, "model_busy")
        assert (len(model.requests), len(remote.requests)) == (1, 3)
        held.release.set()
        assert await statuses(bench, [first, *others]) == {"done"}


async def give_up_on_the_call(bench, run):
    """As Temporal does when heartbeats are late: it schedules another attempt, and forgets this one."""
    (call,) = await pending(bench, run)
    handle = bench.temporal.get_async_activity_handle(workflow_id=run["id"], run_id=None, activity_id=call.activity_id)
    await handle.fail(ApplicationError("No heartbeat."))

    async def is_tried_again():
        (again,) = await pending(bench, run)
        return again.attempt > call.attempt and again.HasField("last_heartbeat_time")

    await until(is_tried_again)


async def test_a_paid_reply_is_kept_though_temporal_gave_up_on_its_attempt(bench, model):
    model.next("article", held := Held(BODY[:9], BODY[9:]))
    run = await bench.start(title="Leaf and water")
    await until(held.reached.is_set)
    await give_up_on_the_call(bench, run)
    held.release.set()
    assert ((await bench.rested(run))["draft"], bench.shown_text(run)) == (ARTICLE, BODY)
    assert model.calls == ["outline", "article"]


async def test_the_number_of_tries_holds_though_temporal_misses_the_last_verdict(bench, model, monkeypatch):
    step_error, missed = calls.step_error, []

    def miss_the_first_halts(why, retry_in=None):
        if retry_in is None and len(missed) < 3:
            missed.append(retry_in := 0.01)
        return step_error(why, retry_in)

    monkeypatch.setattr(calls, "step_error", miss_the_first_halts)
    model.usual["title"] = streams(delta("Half"))
    assert ((await bench.halted())["error"]["code"], len(missed), len(model.requests)) == ("broken_stream", 3, 4)


@pytest.mark.parametrize("typo", ["four_eye = true", '[agents.article]\nprompt = "{{ breif }}"'])
async def test_a_typo_in_the_settings_holds_a_working_run_until_it_is_mended(bench, model, typo):
    model.next("outline", held := Held(rest=OUTLINE))
    run = await bench.start(title="Leaf and water")
    await until(held.reached.is_set)
    bench.configure(typo)
    held.release.set()
    await waits_for(bench, run, "bad_settings")
    assert "settings have a mistake" in (await bench.http.get(f"/runs/{run['id']}")).text
    bench.configure("")
    assert ((await bench.rested(run))["draft"], model.calls) == (ARTICLE, ["outline", "article"])


async def test_a_typo_made_during_the_last_call_lets_the_draft_reach_its_gate(bench, model):
    model.next("article", held := Held(rest=BODY))
    run = await bench.start(title="Leaf and water")
    await until(held.reached.is_set)
    bench.configure("[unclosed")
    held.release.set()
    run = await bench.rested(run)
    assert "copydesk.toml" in run["gate"]["findings"][0]["message"]
    bench.configure("")
    assert (await bench.answer(run, "approve"))["status"] == "done"
