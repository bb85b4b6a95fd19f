"""Workers that stop, processes that die between two steps, and runs ended in Temporal itself."""

import asyncio
from datetime import datetime

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest

from activities.model import ledger
from copydesk import client
from copydesk.errors import Unavailable
from copydesk.gate.submit import submit
from copydesk.models.package import Package
from copydesk.models.requests import Caller, Decision, RunRequest
from copydesk.models.settings import Profile
from copydesk.operations.start import CheckedRequest
from tests.support.bench import refusal
from tests.support.histories import replay
from tests.support.mock_model import ARTICLE, BODY, Held
from tests.support.waiting import until


async def swept_to(bench, run, status):
    async def is_there():
        await bench.sweeper.sweep()
        return (await bench.read(run))["status"] == status

    await until(is_there)


async def test_a_restart_at_each_gate_changes_nothing_and_repeats_no_call(bench, model):
    run = await bench.at_title()
    for action, fields in (("pick", {"choice": 1}), ("approve", {})):
        await bench.stop_worker()
        bench.configure('[agents.outline]\ninstruction = "A new instruction"')
        await bench.start_worker()
        assert await bench.read(run) == run
        run = await bench.answer(run, action, **fields)
    assert (run["status"], model.calls) == ("done", ["title", "outline", "article"])
    assert "A new instruction" in model.requests[1].prompt


async def test_with_no_worker_reads_work_and_a_decision_is_held(bench):
    run = await bench.at_write()
    await bench.stop_worker()
    assert (await bench.http.get("/v1/inbox")).json()["items"] == [run]
    assert (await bench.http.get("/healthz")).json()["status"] == "no_worker"
    response = await bench.decide(run, "approve")
    assert (response.status_code, "no worker" in response.json()["detail"]) == (202, True)
    assert bench.files() == []

    await bench.start_worker()
    await bench.reaches(run, "done")
    assert await bench.outcomes(run) == [("approve", "counted")]


async def test_a_decision_is_judged_by_when_temporal_received_it(bench, monkeypatch):
    monkeypatch.setattr(client, "VERDICT_SECONDS", 0)
    waiting = await asyncio.gather(*(bench.at_write(title=f"No {n}", expires_in=6, replans=0) for n in range(4)))
    on_time, on_time_raw, late, late_raw = waiting

    async def timers_are_set():
        return all(["timerStarted" in (await bench.handle(run).fetch_history()).to_json() for run in waiting])

    await until(timers_are_set)
    await bench.stop_worker()
    assert (await bench.decide(on_time, "approve")).status_code == 202
    await bench.signal(on_time_raw, "approve")
    for run in waiting:
        await bench.deadline_passes(run)
    assert (await bench.decide(late, "approve")).status_code == 202
    await bench.signal(late_raw, "approve")

    await bench.start_worker()
    for run in (on_time, on_time_raw):
        await bench.reaches(run, "done")
        (entry,) = await bench.audit(run)
        assert datetime.fromisoformat(entry["at"]) < datetime.fromisoformat(run["gate"]["expires_at"])
    for run in (late, late_raw):
        await bench.reaches(run, "expired")
        assert await bench.outcomes(run) == [("approve", "expired"), ("expire", "counted")]
    assert bench.files() == ["No-0.md", "No-1.md"]


async def test_an_approval_and_a_cancel_held_together_are_judged_in_order(bench, monkeypatch):
    monkeypatch.setattr(client, "VERDICT_SECONDS", 0)
    approved_first, cancelled_first = await bench.at_write(title="Yes"), await bench.at_write(title="No")
    await bench.stop_worker()
    await bench.decide(approved_first, "approve")
    for run in (approved_first, cancelled_first):
        assert (await bench.http.post(f"/v1/runs/{run['id']}/cancel")).status_code == 202
    await bench.decide(cancelled_first, "approve")

    await bench.start_worker()
    await bench.reaches(approved_first, "done")
    await bench.reaches(cancelled_first, "cancelled")
    assert await bench.outcomes(approved_first) == [("approve", "counted"), ("cancel", "run_closed")]
    assert await bench.outcomes(cancelled_first) == [("approve", "run_closed"), ("cancel", "counted")]
    assert bench.files() == ["Yes.md"]


async def test_a_pick_and_a_cancel_together_replay_with_the_cache_off(bench):
    await bench.stop_worker()
    await bench.start_worker(cached_runs=0)
    run = await bench.at_title()
    await asyncio.gather(bench.signal(run, "pick", choice=1), bench.handle(run).cancel())
    await bench.reaches(run, "cancelled")

    async def has_closed():
        return (await bench.handle(run).describe()).close_time

    await until(has_closed)
    assert (await replay(await bench.handle(run).fetch_history())).replay_failure is None


async def test_a_decision_stored_but_never_signalled_is_delivered_by_the_sweeper(bench):
    run = await bench.at_write()
    decision = Decision(gate=run["gate"]["id"], action="approve", approver="li")
    await bench.client.record.write(submit, bench.desk, run["id"], decision, Caller(channel="api"))
    await swept_to(bench, run, "done")
    assert await bench.outcomes(run) == [("approve", "counted")]


async def test_a_run_recorded_but_never_started_is_started_by_the_sweeper(bench, model):
    job, _ = await bench.client.record.write(
        CheckedRequest(RunRequest(brief="Tea"), Profile(), [], Package(), []).store, None
    )
    await swept_to(bench, {"id": job.run}, "waiting")
    assert model.calls == ["title"]


async def test_a_run_terminated_in_temporal_leaves_the_inbox_and_keeps_its_draft(bench):
    run = await bench.at_write()
    await bench.handle(run).terminate()
    await swept_to(bench, run, "cancelled")
    assert (await bench.http.get("/v1/inbox")).json()["items"] == []
    assert ((await bench.read(run))["draft"], (await bench.audit(run))[0]["channel"]) == (ARTICLE, "temporal")


async def test_a_decision_for_a_run_just_terminated_is_refused_and_audited(bench):
    run = await bench.at_write()
    await bench.handle(run).terminate()
    assert refusal(await bench.decide(run, "approve")) == (409, "run_closed")
    assert await bench.outcomes(run) == [("cancel", "counted"), ("approve", "run_closed")]


async def test_a_run_cancelled_in_temporal_leaves_the_inbox(bench):
    run = await bench.at_title()
    await bench.handle(run).cancel()
    assert (await bench.reaches(run, "cancelled"))["gate"] is None


async def test_a_call_cut_by_a_stop_starts_again_and_no_text_is_doubled(bench, model):
    model.next("article", Held("Half of the"))
    run = await bench.start(title="Leaf and water")
    await until(lambda: bench.shown_text(run))
    await bench.stop_worker()
    await bench.start_worker()
    assert (await bench.rested(run))["draft"] == ARTICLE
    assert (model.calls, bench.shown_text(run)) == (["outline", "article", "article"], BODY)


async def test_a_reply_is_held_while_the_record_cannot_take_it(bench, model, monkeypatch):
    settle, faults = ledger.settle_success, [Unavailable("record_unavailable", "The disk is full.")]

    def fail_once(*arguments):
        result = settle(*arguments)
        if faults and model.asked("article"):  # After all its changes, as a commit fails.
            raise faults.pop()
        return result

    monkeypatch.setattr(ledger, "settle_success", fail_once)
    run = await bench.at_write()
    assert (model.calls, faults, bench.shown_text(run)) == (["outline", "article"], [], BODY)


async def test_a_run_whose_workflow_is_gone_says_so_and_can_be_cancelled_and_reopened(bench):
    run = await bench.at_write()
    request = DeleteWorkflowExecutionRequest(
        namespace="default", workflow_execution=WorkflowExecution(workflow_id=run["id"])
    )
    await bench.temporal.workflow_service.delete_workflow_execution(request)

    async def is_gone():
        return isinstance((await asyncio.gather(bench.handle(run).describe(), return_exceptions=True))[0], Exception)

    await until(is_gone, 100)
    assert refusal(await bench.decide(run, "approve")) == (503, "workflow_missing")
    assert (await bench.http.post(f"/v1/runs/{run['id']}/cancel")).json()["status"] == "cancelled"
    reopened = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen")).json())
    assert (reopened["gate"]["content"], bench.files()) == (ARTICLE, [])
