"""How a chat's turns and articles end, and that the record says so truly."""

import json
from uuid import uuid4

import pytest
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import EventType
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest

from tests.support.bench import refusal
from tests.support.histories import replay
from tests.support.mock_model import Held, calls, fails, says
from tests.support.shelf import STDIO, at_gate
from tests.support.waiting import until

WRITE = ("write_file", {"path": "tea.md", "content": "# Tea\n"})


def articles(*titles):
    return calls(*[("write_article", {"brief": "Tea", "title": title}) for title in titles])


async def stop(bench, chat, headers=None, **fields):
    return await bench.http.post(f"/v1/chats/{chat['id']}/stop", json={"approver": "li"} | fields, headers=headers)


async def outcomes(bench, chat):
    return [call.outcome for message in (await bench.client.messages(chat["id"])).items for call in message.calls]


async def test_a_stop_ends_a_reply_that_is_being_written_and_the_chat_goes_on(bench, model, copydesk):
    model.next("coordinator", held := Held("A long way round"), says("Short."))
    chat = (await bench.http.post("/v1/chats", json={"message": "Go"})).json()
    await until(lambda: bench.shown_text(chat))
    assert (await copydesk("stop", chat["id"], "--reason", "Wrong question")).code == 0
    chat = await bench.rested(chat)
    assert (chat["status"], "stopped" in chat["reply"], bench.shown_text(chat)) == ("waiting", True, "")
    entry = (await bench.client.messages(chat["id"])).items[-1].stop
    assert (entry.action, entry.approver, entry.reason) == ("stop", "li", "Wrong question")
    assert ((await stop(bench, chat)).status_code, await bench.outcomes(chat)) == (200, [("stop", "counted")])
    assert "No turn was running" in (await copydesk("stop", chat["id"])).out
    held.release.set()
    assert (await bench.say(chat))["reply"] == "Short."
    assert refusal(await stop(bench, chat)) == (409, "no_turn")
    assert (await replay(await bench.handle(chat).fetch_history())).replay_failure is None


@pytest.mark.both_databases
async def test_a_stop_closes_the_turns_gate_or_halt_and_cancels_its_articles(bench, model):
    model.next("coordinator", calls(WRITE), fails(402, "Pay up"), articles("A", "B"), calls(WRITE))
    at_write = await bench.chat()
    assert (await stop(bench, at_write)).json()["gate"] is None
    assert refusal(await bench.decide(at_write, "approve")) == (409, "stale_gate")
    halted = await bench.say(await bench.rested(at_write))
    assert (halted["status"], (await stop(bench, halted)).json()["error"]) == ("halted", None)

    model.next("article", Held())
    chat = await bench.say(await bench.rested(halted))
    await stop(bench, chat, reason="Both are wrong")
    chat = await bench.rested(chat)
    for (child,) in bench.sql("SELECT id FROM runs WHERE parent IS NOT NULL"):
        (entry,) = await bench.audit({"id": child})
        assert (entry["action"], entry["approver"], entry["reason"]) == ("cancel", "li", "Both are wrong")
    assert (await outcomes(bench, chat), bench.files()) == (["cancelled"] * 3, [])
    assert ((await bench.answer(await bench.say(chat), "approve"))["reply"], bench.files()) == ("Done.", ["tea.md"])


async def test_a_stop_that_comes_after_a_yes_does_not_undo_it(bench, model):
    model.next("coordinator", calls(WRITE), Held())
    chat = await bench.chat()
    await bench.stop_worker()
    await bench.decide(chat, "approve")
    assert (await stop(bench, chat)).status_code == 202
    await bench.start_worker()
    await until(lambda: bench.sql("SELECT 1 FROM runs WHERE turns_answered = 1"))
    assert (await outcomes(bench, chat), bench.files()) == (["done"], ["tea.md"])


@pytest.mark.parametrize("how", ["stop", "reject"])
async def test_a_call_that_was_cut_short_is_not_said_to_have_done_nothing(bench, how):
    (shelf := bench.home / "shelf").mkdir()
    bench.configure(f"[mcp.shelf]\n{STDIO}")
    chat = await at_gate(bench, "shelf__add", name="slow")
    await bench.decide(chat, "approve")
    await until((shelf / "slow").exists)
    if how == "stop":
        await stop(bench, chat)
    else:
        await bench.stop_worker()
        await bench.start_worker()
        await bench.decide(await bench.next_gate(chat), "reject")
    await bench.rested(chat)
    assert await outcomes(bench, chat) == ["unknown"]
    page = (await bench.http.get(f"/runs/{chat['id']}")).text
    assert ("May have run" in page, ">Rejected<" in page) == (True, False)


@pytest.mark.both_databases
async def test_a_chats_article_is_cancelled_by_who_cancelled_the_chat_whose_reason_stays_private(bench, model):
    wang, zhao = await bench.user("wang", "writer"), await bench.user("zhao", "writer")
    model.next("coordinator", articles("A"))
    chat = await bench.chat(headers=wang)
    child = {"id": chat["gate"]["run"]}
    assert (await stop(bench, chat, zhao, approver=None)).status_code == 403
    await bench.http.post(f"/v1/runs/{chat['id']}/cancel", json={"reason": "A secret plan"}, headers=wang)
    await bench.reaches(child, "cancelled")
    (entry,) = (await bench.http.get(f"/v1/audit?run={child['id']}", headers=wang)).json()["items"]
    assert (entry["approver"], entry["identity"], entry["reason"]) == ("wang", "verified", "A secret plan")
    assert await outcomes(bench, chat) == ["cancelled"]
    assert "secret" not in (await bench.http.get("/v1/audit", headers=zhao)).text
    assert "secret" not in (await bench.told(("run_select", {"sql": "SELECT * FROM audit"}), headers=zhao))[0]


@pytest.mark.parametrize("to", ["before its article began", "after"])
async def test_resetting_a_chat_in_temporal_leaves_its_article_alive(bench, model, to):
    model.next("coordinator", articles("A"))
    chat = await bench.chat()
    child, history = {"id": chat["gate"]["run"]}, await bench.handle(chat).fetch_history()
    tasks = [event for event in history.events if event.event_type == EventType.EVENT_TYPE_WORKFLOW_TASK_COMPLETED]
    request = ResetWorkflowExecutionRequest(
        namespace="default",
        workflow_execution=WorkflowExecution(workflow_id=chat["id"]),
        workflow_task_finish_event_id=tasks[-1 if to == "after" else 0].event_id,
        request_id=str(uuid4()),
    )
    await bench.temporal.workflow_service.reset_workflow_execution(request)

    async def waits_for_it():
        pending = (await bench.handle(chat).describe()).raw_description
        return (
            pending.pending_children if to == "after" else any(each.attempt > 1 for each in pending.pending_activities)
        )

    await until(waits_for_it)
    await bench.sweeper.sweep()
    assert ((await bench.answer(chat, "approve"))["reply"], await bench.outcomes(child)) == (
        "Done.",
        [("approve", "counted")],
    )
    assert (json.loads(model.requests[-1].results[0])["status"], bench.files()) == ("done", ["A.md"])
