"""Every way in which a decision counts or is refused."""

import asyncio

import pytest

from tests.support.bench import refusal
from tests.support.mock_model import ARTICLE, Held
from tests.support.waiting import until


@pytest.mark.parametrize("channel", ["api", "cli", "temporal"])
async def test_a_rejection_is_final_and_keeps_the_draft(bench, copydesk, channel):
    run = await bench.at_write()
    if channel == "api":
        await bench.decide(run, "reject", reason="Dull")
    elif channel == "cli":
        await copydesk("reject", run["id"], "--gate", run["gate"]["id"], "--reason", "Dull")
    else:
        await bench.signal(run, "reject", reason="Dull")

    assert (await bench.reaches(run, "rejected"))["draft"] == ARTICLE
    assert not bench.output.exists()
    (entry,) = await bench.audit(run)
    assert (entry["action"], entry["approver"], entry["channel"], entry["reason"]) == ("reject", "li", channel, "Dull")
    assert (entry["identity"], entry["digest"]) == ("self-declared", run["gate"]["digest"])
    assert refusal(await bench.decide(run, "approve")) == (409, "already_decided")


async def test_titles_can_be_rejected(bench, model):
    run = await bench.answer(await bench.at_title(), "reject")
    assert (run["status"], run["draft"], model.calls) == ("rejected", None, ["title"])


@pytest.mark.parametrize(
    ("fields", "hint"),
    [
        ({"action": None}, "approve"),
        ({"action": "pick", "choice": 1}, "approve, edit, revise, reject"),
        ({"action": "approve", "content": "Other bytes"}, "does not take content"),
        ({"action": "approve", "approver": None}, "approver"),
        ({"action": "approve", "aprover": "li"}, "aprover"),
        ({"action": "edit"}, "content"),
        ({"action": "edit", "content": " "}, "empty"),
        ({"action": "edit", "content": "字" * 400_000}, "1,200,000 bytes"),
        ({"action": "edit", "path": "../x.md"}, "output"),
    ],
)
async def test_a_malformed_decision_says_what_is_valid_and_leaves_the_gate_open(bench, fields, hint):
    run = await bench.at_write()
    response = await bench.decide(run, **fields)
    assert refusal(response)[0] == 422
    assert hint in response.json()["detail"]
    assert (await bench.read(run))["gate"] == run["gate"]


async def test_a_pick_needs_one_of_the_titles_or_an_own_one(bench):
    run = await bench.at_title()
    for fields in ({}, {"choice": 0}, {"choice": 6}, {"choice": True}, {"choice": 1, "title": "Both"}, {"title": ""}):
        assert (await bench.decide(run, "pick", **fields)).status_code == 422, fields


async def test_an_edit_makes_a_new_gate_and_the_old_id_approves_nothing(bench, model):
    first = await bench.at_write()
    second = await bench.answer(first, "edit", content="# Mine\r\n\r\nβ ² 中文 😀", path="output/notes/mine.md")
    assert (second["gate"]["path"], second["gate"]["id"] != first["gate"]["id"]) == ("notes/mine.md", True)

    assert refusal(await bench.decide(first, "approve")) == (409, "already_decided")
    assert bench.files() == []
    await bench.answer(second, "approve")
    assert (bench.output / "notes/mine.md").read_bytes() == "# Mine\r\n\r\nβ ² 中文 😀".encode()
    assert model.calls == ["outline", "article"]


async def test_an_approval_sent_before_the_draft_exists_is_refused_and_not_kept(bench):
    run = await bench.at_title()
    assert refusal(await bench.decide(run, "approve")) == (422, "invalid_action")
    assert refusal(await bench.decide(run, "approve", gate="write-000000000000")) == (409, "stale_gate")
    await bench.signal(run, "approve", gate="write-000000000000")

    picked = await bench.decide(run, "pick", choice=1)
    assert (await bench.decide(run, "pick", choice=1)).json() == picked.json()
    assert (await bench.rested(run))["gate"]["kind"] == "write"
    assert bench.files() == []
    assert await bench.outcomes(run) == [("approve", "stale_gate"), ("approve", "stale_gate"), ("pick", "counted")]


async def test_a_gate_of_another_run_is_stale(bench):
    one, other = await bench.at_write(), await bench.at_write()
    assert refusal(await bench.decide(one, "approve", gate=other["gate"]["id"])) == (409, "stale_gate")


async def test_a_repeat_gets_the_first_entry_even_after_the_run_has_closed(bench):
    run = await bench.at_write()
    responses = await asyncio.gather(*(bench.decide(run, "approve") for _ in range(5)))
    await bench.reaches(run, "done")
    responses.append(await bench.decide(run, "approve"))
    assert [response.json() for response in responses] == await bench.audit(run) * 6
    assert bench.files() == ["Leaf-and-water.md"]


@pytest.mark.both_databases
async def test_a_race_has_one_winner_and_the_losers_are_told_who(bench):
    async def race(number):
        run = await bench.at_write(title=f"Race {number}")
        racers = [("approve", "ann"), ("reject", "bo"), ("approve", "cy")]
        racers = racers[number % 3 :] + racers[: number % 3]
        responses = await asyncio.gather(*(bench.decide(run, action, approver=name) for action, name in racers))
        (winner,) = (response.json() for response in responses if response.status_code == 200)
        losers = [response for response in responses if response.status_code != 200]
        assert [refusal(loser) for loser in losers] == [(409, "already_decided")] * 2
        assert all(winner["approver"] in loser.json()["detail"] for loser in losers)
        approved = winner["action"] == "approve"
        assert (await bench.rested(run))["status"] == ("done" if approved else "rejected")
        assert (bench.output / f"Race-{number}.md").exists() == approved
        assert sorted(entry["outcome"] for entry in await bench.audit(run)) == ["counted", "refused", "refused"]

    await asyncio.gather(*map(race, range(9)))


async def test_a_desk_can_require_a_reason(bench):
    bench.configure("require_reason = true")
    run = await bench.at_write()
    assert refusal(await bench.decide(run, "approve", reason="  ")) == (422, "reason_required")
    assert (await bench.answer(run, "approve", reason="Checked"))["status"] == "done"


async def test_a_cancel_at_a_gate_is_audited_and_closes_it(bench):
    run = await bench.at_write()
    response = await bench.http.post(f"/v1/runs/{run['id']}/cancel", json={"approver": "li", "reason": "Scooped"})
    assert (response.json()["status"], response.json()["draft"]) == ("cancelled", ARTICLE)
    assert refusal(await bench.decide(run, "approve")) == (409, "run_closed")
    assert await bench.outcomes(run) == [("cancel", "counted"), ("approve", "run_closed")]
    assert (await bench.audit(run))[0]["reason"] == "Scooped"
    assert (await bench.http.post(f"/v1/runs/{run['id']}/cancel")).status_code == 200
    assert (await bench.http.get("/v1/inbox")).json() == {"items": [], "next": None}


async def test_a_cancel_stops_a_model_call(bench, model):
    model.next("article", held := Held("Half of"))
    run = await bench.start(title="Tea")
    await until(held.reached.is_set)
    assert (await bench.http.post(f"/v1/runs/{run['id']}/cancel")).json()["status"] == "cancelled"
    await until(lambda: bench.sql("SELECT 1 FROM usage WHERE state = 'interrupted' AND reply IS NOT NULL"))
    assert (await bench.handle(run).describe()).status.name == "CANCELED"


async def test_a_run_that_is_done_cannot_be_cancelled(bench):
    run = await bench.answer(await bench.at_write(), "approve")
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/cancel")) == (409, "run_closed")


async def test_an_approval_racing_a_cancel_agrees_with_the_audit_and_the_disk(bench):
    async def race(number):
        run = await bench.at_write(title=f"Race {number}")
        sends = [bench.decide(run, "approve"), bench.http.post(f"/v1/runs/{run['id']}/cancel")]
        order = 1 if number % 2 else -1
        approval, cancel = (await asyncio.gather(*sends[::order]))[::order]
        counted = ("approve", "counted") in await bench.outcomes(run)
        assert (approval.status_code, cancel.status_code) == ((200, 409) if counted else (409, 200))
        assert (await bench.rested(run))["status"] == ("done" if counted else "cancelled")
        assert (bench.output / f"Race-{number}.md").exists() == counted

    await asyncio.gather(*map(race, range(8)))
