"""Budgets hold before a call is made, for one run and across many."""

import asyncio
from contextlib import aclosing

import pytest
from genai_prices import Usage, calc_price

from copydesk.client import Copydesk
from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, TITLES, Held, says
from tests.support.waiting import until
from worker.wiring import built_worker

PRICE = "[prices.mock]\ninput = 1000\noutput = 1000\n"


async def test_a_stop_says_what_is_done_and_a_larger_budget_goes_on(bench, model):
    run = await bench.halted(budget={"steps": 2})
    assert (run["error"]["code"], model.calls) == ("budget", ["title", "outline"])
    assert run["error"]["message"].endswith("Done: title, outline. Not done: article, write.")

    again = await bench.answer(run, "approve")
    assert (again["status"], model.calls) == ("halted", ["title", "outline"])
    resumed = await bench.answer(again, "approve", budget={"steps": 3})
    assert (resumed["draft"], model.calls) == (ARTICLE, ["title", "outline", "article"])
    assert (await bench.audit(run))[-1]["detail"] == {"budget": {"steps": 3}}


async def test_a_token_budget_caps_the_reply_and_stops_the_next_call(bench, model):
    model.next("title", says({"titles": TITLES}, usage={"prompt_tokens": 300, "completion_tokens": 600}))
    run = await bench.halted(budget={"tokens": 1000})
    assert (run["error"]["params"]["measure"], model.calls) == ("tokens", ["title"])
    assert model.requests[0].body["max_tokens"] < 1000


async def test_a_reply_cut_by_the_budget_halts_and_is_not_offered_as_a_draft(bench, model):
    model.next("article", says("Tea is", finish="length"))
    run = await bench.halted(budget={"tokens": 2000})
    assert (run["error"]["stage"], run["error"]["code"], run["draft"]) == ("article", "budget", None)


async def test_a_money_budget_stops_at_its_price(bench, model):
    bench.configure(PRICE)
    model.next("title", says({"titles": TITLES}, usage={"prompt_tokens": 300, "completion_tokens": 600}))
    run = await bench.halted(budget={"cost": 1})
    assert (run["error"]["params"]["measure"], run["usage"]["cost"]) == ("cost", 0.9)


async def test_a_money_budget_on_a_model_with_no_price_is_an_error(bench, model):
    response = await bench.http.post("/v1/runs", json={"brief": "Tea", "budget": {"cost": 1}})
    assert (refusal(response), '[prices."mock"]' in response.json()["detail"]) == ((422, "no_price"), True)

    run = await bench.at_title()
    bench.configure("[budget.desk_day]\ncost = 5")
    assert (await bench.answer(run, "pick", choice=1))["error"]["code"] == "no_price"
    assert model.calls == ["title"]


async def test_a_time_budget_cuts_a_slow_call(bench, model):
    model.next("outline", Held())
    run = await bench.halted(budget={"seconds": 1.5})
    assert (run["error"]["stage"], run["error"]["params"]["measure"]) == ("outline", "seconds")


async def test_waiting_for_a_person_is_not_working_time(bench):
    run = await bench.at_title(budget={"seconds": 2}, expires_in=2.1, replans=5)
    assert (await bench.answer(await bench.next_gate(run), "pick", choice=1))["draft"] == ARTICLE


@pytest.mark.both_databases
async def test_a_daily_budget_holds_across_parallel_runs_and_two_workers(bench, model):
    bench.configure("[budget.desk_day]\nsteps = 7")
    async with aclosing(Copydesk(bench.desk)) as second, built_worker(second) as worker, worker:
        started = await asyncio.gather(*(bench.start() for _ in range(12)))
        statuses = [(await bench.rested(run))["status"] for run in started]
    assert (statuses.count("waiting"), statuses.count("halted"), len(model.calls)) == (7, 5, 7)


async def test_a_users_daily_budget_is_their_own_and_only_an_admin_raises_it(bench, model):
    bench.configure("[budget.user_day]\nsteps = 1")
    ann, bo, admin = [await bench.user(*user) for user in (("ann", "editor"), ("bo", "editor"), ("root", "admin"))]
    await bench.at_title(headers=ann)
    run = await bench.halted(headers=ann, auto_title=False)
    await bench.at_title(headers=bo)

    assert refusal(await bench.decide(run, "approve", ann, budget={"steps": 9})) == (403, "forbidden")
    assert (await bench.answer(run, "approve", admin, budget={"steps": 9}))["status"] == "waiting"
    await bench.halted(headers=bo)
    report = (await bench.http.get("/v1/usage", headers=ann)).json()["items"]
    assert [(line["user"], line["model"], line["calls"]) for line in report] == [("ann", "mock", 2), ("bo", "mock", 1)]


async def test_a_burst_waits_its_turn_for_the_model(bench, model):
    bench.configure("max_concurrent_calls = 2")
    model.usual["title"] = held = Held(rest={"titles": TITLES})
    started = await asyncio.gather(*(bench.start() for _ in range(5)))

    async def all_have_begun():
        pending = [(await bench.handle(run).describe()).raw_description.pending_activities for run in started]
        return all(activities and activities[0].HasField("last_heartbeat_time") for activities in pending)

    await until(all_have_begun)
    assert len(model.calls) == 2
    held.release.set()
    assert [(await bench.rested(run))["status"] for run in started] == ["waiting"] * 5


async def test_a_call_that_times_out_is_charged_at_the_most_it_may_have_cost(bench, model):
    bench.configure("[agents.title]\ntimeout = 0.3")
    model.next("title", Held())
    run = await bench.halted(budget={"tokens": 2000})
    assert (run["error"]["params"]["spent"], model.calls) == (2000, ["title"])


async def test_a_list_price_counts_cached_input_and_holds_a_cost_budget(bench, model):
    bench.variables["COPYDESK_MODEL"] = "gpt-6-luna"
    usage = {"prompt_tokens": 9000, "completion_tokens": 3, "total_tokens": 9096}
    model.next("title", says({"titles": TITLES}, usage=usage | {"prompt_tokens_details": {"cached_tokens": 8000}}))
    listed = calc_price(Usage(input_tokens=9000, cache_read_tokens=8000, output_tokens=96), "gpt-6-luna").total_price
    run = await bench.halted(budget={"cost": float(listed) * 1.01})
    assert (run["error"]["params"]["measure"], run["usage"]["cost"]) == ("cost", pytest.approx(float(listed)))
    (call,) = (await bench.client.history(run["id"])).calls
    assert (call.input_tokens, call.cached_tokens, call.output_tokens) == (9000, 8000, 96)
