"""Silence never approves, and what it ends can be reopened."""

import asyncio
from datetime import UTC, datetime, timedelta

from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, TITLES
from tests.support.waiting import until


async def test_an_unanswered_gate_is_planned_again_and_then_the_run_expires(bench, model):
    first = await bench.at_write(expires_in=1.5, replans=1)
    (bench.output).mkdir()
    (bench.output / "Leaf-and-water.md").write_text("Someone else's")
    second = await bench.next_gate(first)
    assert (second["gate"]["content"], second["gate"]["path"]) == (ARTICLE, "Leaf-and-water-2.md")
    assert refusal(await bench.decide(first, "approve")) == (409, "expired")

    assert (await bench.reaches(first, "expired"))["draft"] == ARTICLE
    assert refusal(await bench.decide(second, "approve")) == (409, "expired")
    assert await bench.outcomes(first) == [("expire", "counted"), ("approve", "expired")] * 2
    assert (bench.files(), model.calls) == (["Leaf-and-water.md"], ["outline", "article"])


async def test_a_title_gate_is_planned_again_without_a_model_call(bench, model):
    again = await bench.next_gate(await bench.at_title(expires_in=1, replans=50))
    assert (again["gate"]["titles"], model.calls) == (TITLES, ["title"])


async def test_approvals_around_the_deadline_agree_with_the_audit_and_the_disk(bench):
    async def approve_at(offset):
        run = await bench.at_write(title=f"At {offset + 1000}", expires_in=4, replans=0)
        moment = datetime.fromisoformat(run["gate"]["expires_at"]) + timedelta(milliseconds=offset)
        await until(lambda: datetime.now(UTC) >= moment)
        response = await bench.decide(run, "approve")
        counted = response.status_code == 200
        assert counted or refusal(response) == (409, "expired")
        await bench.reaches(run, "done" if counted else "expired")
        expected = [("approve", "counted")] if counted else [("approve", "expired"), ("expire", "counted")]
        assert sorted(await bench.outcomes(run)) == expected
        assert (bench.output / run["gate"]["path"]).exists() == counted
        return counted

    counted = await asyncio.gather(*map(approve_at, (-1000, -100, -50, -25, -10, 0, 25)))
    assert counted[-2:] == [False, False]


async def test_reopening_goes_on_from_the_draft_with_no_model_call(bench, model):
    run = await bench.answer(await bench.at_write(), "edit", content="# Edited\n", path="mine.md")
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/reopen")) == (409, "run_open")
    await bench.answer(run, "reject")

    response = await bench.http.post(f"/v1/runs/{run['id']}/reopen")
    reopened = await bench.rested(response.json())
    assert (response.status_code, reopened["reopened_from"]) == (201, run["id"])
    assert (reopened["gate"]["path"], reopened["gate"]["content"]) == ("mine.md", "# Edited\n")
    await bench.answer(reopened, "approve")
    assert (bench.files(), model.calls) == (["mine.md"], ["outline", "article"])
    assert (await bench.read(run))["status"] == "rejected"


async def test_a_run_with_no_draft_cannot_be_reopened(bench):
    run = await bench.answer(await bench.at_title(), "reject")
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/reopen")) == (409, "no_draft")
