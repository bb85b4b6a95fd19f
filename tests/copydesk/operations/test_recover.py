"""Temporal loses open runs. The desk says so, and `recover` takes each up where it stood."""

import asyncio
import json

import httpx2
import pytest
from playwright.async_api import expect
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest

from copydesk.operations.recover import LostRuns
from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, Held, calls, fails, says
from tests.support.waiting import until

WRITE = ("write_file", {"path": "tea.md", "content": "# Tea\n"})


async def lose(bench, *runs):
    """The server deletes a workflow some time after it is asked to."""
    await bench.stop_worker()
    for run in runs:
        gone = WorkflowExecution(workflow_id=run["id"])
        request = DeleteWorkflowExecutionRequest(namespace="default", workflow_execution=gone)
        await bench.temporal.workflow_service.delete_workflow_execution(request)

    async def are_gone():
        return not any(await asyncio.gather(*(bench.client.dispatcher.has_workflow(run["id"]) for run in runs)))

    await until(are_gone, 100)
    await bench.start_worker()


async def recover(bench):
    return await LostRuns(bench.client.record, bench.client.dispatcher).recover(bench.desk.output)


async def test_a_deleted_database_is_noticed_and_one_command_mends_all(alone, model):
    async def health():
        async with httpx2.AsyncClient(trust_env=False) as http:
            return await http.get(f"{desk.address}/healthz")

    def delete_it():
        for file in alone.desk.temporal_file.parent.glob(f"{alone.desk.temporal_file.name}*"):
            file.unlink()

    async def is_noticed():
        return (await health()).json().get("code") == "workflow_missing"

    up, desk = await alone.serve("up", "--port", 0)
    assert (await alone("write", "Tea", typed="1\n")).code == 3
    asked = len(model.requests)
    delete_it()
    await until(is_noticed, 90)
    assert "Recovered 1 run." in (await alone("recover")).out
    up.terminate()
    await up.wait()
    assert len(model.requests) == asked

    delete_it()
    doctor = await alone("doctor")
    assert (doctor.code, "no workflow for 1 open run" in doctor.out) == (1, True)
    assert "copydesk recover" in doctor.out
    asked = len(model.requests)  # `doctor` has tried the model.
    assert "Recovered 1 run." in (await alone("recover")).out
    assert (await alone("approve", "tea", typed="y\n")).code == 0
    assert ((alone.home / "output/Leaf-and-water.md").read_text(), len(model.requests)) == (ARTICLE, asked)


@pytest.mark.both_databases
async def test_each_run_goes_on_at_the_same_gate_and_nothing_is_paid_for_twice(bench, model):
    model.next("title", fails(402, "Pay up"))
    title = await bench.answer(await bench.halted(auto_title=False), "approve")
    outline = await bench.answer(
        await bench.rested(await bench.start(title="O", review_outline=True)), "edit", content="## A"
    )
    edited = await bench.answer(
        await bench.at_write(title="Edited", review=True), "edit", content="# Edited\n\nMine.\n"
    )
    model.next("article", fails(402, "Pay up"), held := Held())
    halted = await bench.halted(title="Halted")
    working = await bench.start(title="Working")
    await until(held.reached.is_set)
    waiting = [title, outline, edited, halted]
    await lose(bench, *waiting, working)
    asked = len(model.requests)

    assert refusal(await bench.http.get("/healthz")) == (503, "workflow_missing")
    await bench.sweeper.sweep()
    assert [run["lost"] for run in (await bench.http.get("/v1/inbox")).json()["items"]] == [True] * 4
    assert refusal(await bench.decide(edited, "approve")) == (503, "workflow_missing")

    assert (len(await recover(bench)), await recover(bench)) == (5, [])
    assert (await bench.rested(working))["gate"]["kind"] == "write"
    assert [(await bench.read(run))["gate"] for run in waiting] == [run["gate"] for run in waiting]
    assert (model.calls[asked:], (await bench.http.get("/healthz")).status_code) == (["article"], 200)

    async def the_kept_yes_is_judged():
        await bench.sweeper.sweep()
        return (await bench.read(edited))["status"] == "done"

    await until(the_kept_yes_is_judged)
    assert (bench.output / "Edited.md").read_text() == "# Edited\n\nMine.\n"
    assert (await bench.answer(title, "pick", choice=1))["gate"]["kind"] == "write"
    assert (await bench.answer(halted, "approve"))["gate"]["kind"] == "write"
    await bench.answer(outline, "approve")
    assert "## A" in model.requests[-1].prompt


async def test_a_revision_and_chats_go_on_too(bench, model):
    model.next("coordinator", says("One."), calls(WRITE), calls(("write_article", {"brief": "Tea", "title": "Child"})))
    at_a_gate, with_a_child = await bench.say(await bench.chat()), await bench.chat()
    child = {"id": with_a_child["gate"]["run"]}
    idle, revised = await bench.say(await bench.chat()), await bench.at_write()
    model.next("article", held := Held())
    await bench.decide(revised, "revise", reason="Make it rhyme")
    await until(held.reached.is_set)
    await lose(bench, child, at_a_gate, with_a_child, idle, revised)

    assert len(await recover(bench)) == 4
    await bench.next_gate(revised)
    assert "Make it rhyme" in model.requests[-1].prompt
    asked = len(model.requests)
    assert (await bench.say(idle))["reply"] == (await bench.answer(at_a_gate, "approve"))["reply"] == "Done."
    assert (await bench.answer(with_a_child, "approve"))["reply"] == "Done."
    assert (json.loads(model.requests[-1].results[0])["status"], len(model.requests)) == ("done", asked + 3)
    assert bench.files() == ["Child.md", "tea.md"]


@pytest.mark.sqlite_only
async def test_a_gate_of_the_first_release_is_asked_again_with_its_text(bench, model):
    model.next("title", fails(402, "Pay up"))
    halted = await bench.halted(auto_title=False)
    edited = await bench.answer(await bench.at_write(), "edit", content="# Tea\n\nMine.\n", path="mine.md")
    bench.sql("UPDATE runs SET job = json_remove(job, '$.at_its_last_gate')")
    await lose(bench, halted, edited)
    await recover(bench)
    gate = (await bench.next_gate(edited))["gate"]
    assert (gate["content"], gate["path"]) == ("# Tea\n\nMine.\n", "mine.md")
    assert refusal(await bench.decide(edited, "approve")) == (409, "stale_gate")
    assert (await bench.next_gate(halted))["gate"]["kind"] == "title"


async def test_the_inbox_marks_a_lost_run_among_others_until_it_is_recovered_or_cancelled(bench, li):
    _, first, second = [await bench.at_write(title=title) for title in ("Kept", "Lost", "Dropped")]
    page = await li.opens()
    await lose(bench, first, second)
    for _ in range(2):
        await bench.sweeper.sweep()
    await expect(page.get_by_role("alert").filter(has_text="copydesk recover")).to_contain_text("2 runs")
    await expect(page.locator(".row .kind")).to_have_text(["Approval", "Stuck", "Stuck"])
    await expect((await li.opens(f"/runs/{first['id']}")).get_by_text("copydesk recover")).to_be_visible()
    await bench.http.post(f"/v1/runs/{second['id']}/cancel")
    assert (await bench.client.tally()).lost == 1
    await recover(bench)
    await expect(page.locator(".row .kind")).to_have_text(["Approval", "Approval"])
    await expect(page.get_by_text("copydesk recover")).to_have_count(0)
