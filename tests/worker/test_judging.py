import asyncio

import pytest

from copydesk.errors import Unavailable
from tests.support.local_judge import CONFLICTS, ON, ScriptedModel
from tests.support.waiting import until
from worker.judging import Judging

STATEMENTS = [
    "The council voted to close the old bridge to cars.",
    "Buses and bicycles may still cross the river there.",
    "The ferry company will add sailings in the summer.",
    "Shopkeepers on the quay welcomed the decision.",
    "The engineers found rust under the roadway.",
    "Repairs will be paid for by the harbour trust.",
]
TEXT = " ".join(STATEMENTS)


@pytest.fixture
def scripted(bench, monkeypatch):
    bench.configure(ON)
    return ScriptedModel(monkeypatch, {STATEMENTS[0]: CONFLICTS})


def judging(bench):
    return Judging(bench.desk, bench.client.record)


async def at_the_gate(bench):
    return await bench.rested(await bench.start(draft=f"# Bridge\n\n{TEXT}\n", sources=[{"text": TEXT}]))


async def gate_of(bench, run):
    return (await bench.read(run))["gate"]


def failures(gate):
    return [finding["message"] for finding in gate["findings"] if finding["code"] == "judge.failed"]


async def test_verdicts_arrive_bit_by_bit_after_the_gate_opens_and_outlast_a_stopped_worker(bench, scripted):
    run = await at_the_gate(bench)
    assert run["gate"]["claim_counts"]["awaiting_judge"] == 6

    scripted.held = {STATEMENTS[5]}
    first_worker = asyncio.create_task(judging(bench).keep_judging())
    await until(lambda: STATEMENTS[5] in scripted.asked)
    first_worker.cancel()
    counts = (await gate_of(bench, run))["claim_counts"]
    assert (counts["contradicted"], counts["awaiting_judge"]) == (1, 2)

    scripted.let_go.set()
    await judging(bench).judge_all_that_wait()
    gate = await gate_of(bench, run)
    assert (gate["id"], gate["claim_counts"]["awaiting_judge"]) == (run["gate"]["id"], 0)
    assert "claim.local.contradicted" in [finding["code"] for finding in gate["findings"]]
    assert [scripted.asked.count(statement) for statement in STATEMENTS[1:]] == [1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("fault", "said"), [(Unavailable("no_judge_model", "No model."), "No model."), (KeyError("tea"), "KeyError")]
)
async def test_a_judge_that_cannot_run_says_why_at_each_gate_and_once_in_the_log(bench, scripted, caplog, fault, said):
    scripted.answers = {STATEMENTS[0]: fault}
    runs = [await at_the_gate(bench), await at_the_gate(bench)]
    await judging(bench).judge_all_that_wait()
    for run in runs:
        gate = await gate_of(bench, run)
        assert (gate["claim_counts"]["awaiting_judge"], said in failures(gate)[0]) == (0, True)
    assert len([record for record in caplog.records if record.name == "worker.judging"]) == 1


async def test_a_gate_stops_waiting_for_a_judge_that_was_turned_off(bench, scripted):
    run = await at_the_gate(bench)
    bench.configure("")
    await judging(bench).judge_all_that_wait()
    gate = await gate_of(bench, run)
    assert (gate["claim_counts"]["awaiting_judge"], "is off" in failures(gate)[0], scripted.asked) == (0, True, [])
