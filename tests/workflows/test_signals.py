"""Signals sent straight to Temporal, well formed or not."""

import asyncio
import shlex

from temporalio.api.common.v1 import Payload
from temporalio.common import RawValue

from copydesk.common import limits
from tests.support.histories import replay
from tests.support.mock_model import Held
from tests.support.waiting import until


def raw(data):
    return RawValue(Payload(metadata={"encoding": b"json/plain"}, data=data))


async def audited(bench, run, count):
    async def has_them():
        return entries if len(entries := await bench.audit(run)) >= count else None

    return await until(has_them)


async def test_the_command_that_show_prints_decides_with_the_stock_cli(bench, copydesk):
    run = await bench.at_write()
    (command,) = (line for line in (await copydesk("show", run["id"])).out.splitlines() if "workflow signal" in line)
    process = await asyncio.create_subprocess_exec(*shlex.split(command))
    assert await process.wait() == 0
    await bench.reaches(run, "done")
    (entry,) = await bench.audit(run)
    assert (entry["approver"], entry["identity"], entry["channel"]) == ("li", "self-declared", "temporal")


async def test_a_signal_that_came_with_the_yes_is_in_the_audit_before_the_run_ends(bench):
    alone, contested = await bench.at_write(), await bench.at_write()
    await bench.stop_worker()
    for run in (alone, contested):
        await bench.signal(run, "approve")
    await bench.signal(contested, "reject", approver="ana")
    await bench.start_worker()
    for run, decisions, closes_apart in ((alone, 1, False), (contested, 2, True)):
        assert await bench.handle(run).result() == "done"
        assert [kind for kind, _ in bench.events(run, "decision", "end")] == ["decision"] * decisions + ["end"]
        history = await bench.handle(run).fetch_history()
        summaries = b"".join(event.user_metadata.summary.data for event in history.events)
        assert (b"Close the run" in summaries) == closes_apart
        assert (await replay(history)).replay_failure is None


async def test_no_malformed_signal_wedges_a_run(bench):
    run = await bench.at_write()
    good = {"gate": run["gate"]["id"], "action": "approve", "approver": "li"}
    signals = [
        ("decide", [[good]]),
        ("decide", []),
        ("decide", [good, good]),
        ("approve", [good]),
        ("decide", [None]),
        ("decide", [raw(b"{not json")]),
        ("decide", [raw(b"\xff\xfe")]),
        ("decide", [raw(b"[" * 100_000)]),
        ("decide", [raw(b'{"gate": "\\ud800", "approver": "\\u0000"}')]),
        ("decide", [good | {"reason": "x" * 1_500_000}]),
        ("decide", [good | {"approver": None}]),
        ("decide", [good | {"action": {"a": 1}}]),
        ("decide", [good | {"identity": "verified"}]),
        ("decide", [good | {"action": "edit", "path": "../x.md"}]),
        ("decide", [good | {"submission": "00000000-0000-0000-0000-000000000000"}]),
    ]
    for name, arguments in signals:
        await bench.handle(run).signal(name, args=arguments)

    entries = await audited(bench, run, len(signals))
    assert [entry["outcome"] for entry in entries] == ["refused"] * len(signals)
    assert bench.files() == []
    assert (await bench.answer(run, "approve"))["status"] == "done"


async def test_a_signal_during_a_model_call_is_refused_at_once(bench, model):
    model.next("article", held := Held())
    run = await bench.start(title="Tea")
    await until(held.reached.is_set)
    await bench.handle(run).signal("decide", {"gate": "write-000000000000", "action": "approve", "approver": "li"})
    assert (await audited(bench, run, 1))[0]["code"] == "stale_gate"
    held.release.set()
    assert (await bench.rested(run))["status"] == "waiting"


async def test_direct_signals_are_refused_once_a_desk_has_users_unless_it_allows_them(bench):
    run = await bench.at_write()
    await bench.user("ann", "editor")
    await bench.signal(run, "approve")
    assert (await audited(bench, run, 1))[0]["code"] == "direct_signals_off"
    bench.configure("accept_direct_signals = true")
    await bench.signal(run, "approve")
    await bench.reaches(run, "done")


async def test_a_verified_submission_cannot_be_replayed_on_another_run(bench):
    one, other = await bench.at_write(title="One"), await bench.at_write(title="Other")
    await bench.answer(one, "approve", await bench.user("ann", "editor"))
    ((submission,),) = bench.sql("SELECT id FROM submissions")
    await bench.signal(other, "approve", submission=submission)
    (entry,) = await audited(bench, other, 1)
    assert (entry["outcome"], entry["identity"], bench.files()) == ("refused", "self-declared", ["One.md"])


async def test_a_flood_of_signals_is_capped_in_the_audit_and_outlived_by_the_gate(bench):
    run = await bench.at_write()
    first_execution = (await bench.handle(run).describe()).run_id
    for _ in range(limits.RECORDED_SIGNAL_REFUSALS + 20):
        await bench.handle(run).signal("decide", "x" * 20_000)

    async def has_continued_as_new():
        await bench.handle(run).signal("decide")  # Temporal measures the history only as a workflow task starts.
        return (await bench.handle(run).describe()).run_id != first_execution

    await until(has_continued_as_new)
    assert (await bench.read(run))["gate"] == run["gate"]
    await bench.signal(run, "reject", gate="write-000000000000")
    await bench.signal(run, "approve")
    await bench.reaches(run, "done")
    outcomes = await bench.outcomes(run)
    assert outcomes[limits.RECORDED_SIGNAL_REFUSALS :] == [("unknown", "too_many_refusals"), ("approve", "counted")]
    assert bench.model.calls == ["outline", "article"]


async def test_broken_settings_refuse_a_signal_and_hold_up_nothing(bench):
    run = await bench.at_write()
    bench.configure("four_eye = true")
    await bench.signal(run, "approve")
    assert (await audited(bench, run, 1))[0]["code"] == "bad_settings"
    assert (await bench.http.post(f"/v1/runs/{run['id']}/cancel")).status_code == 200
