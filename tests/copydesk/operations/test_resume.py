"""Halted runs resume together."""

from contextlib import aclosing

import pytest

from copydesk import client
from copydesk.models.requests import Resumption
from copydesk.remote import RemoteCopydesk
from tests.support.bench import refusal
from tests.support.mock_model import fails


async def halted(bench, status=401, **fields):
    bench.model.next("title", fails(status, "No."))
    return await bench.halted(**fields)


@pytest.mark.both_databases
async def test_each_matching_halt_gets_its_own_entry_and_no_other_gate_is_answered(bench):
    wu, ann = await bench.user("wu", "writer"), await bench.user("ann", "editor")
    of_a_batch, unpaid = await halted(bench, headers=wu, batch="may.csv"), await halted(bench, 402, headers=wu)
    rest = [await halted(bench, headers=wu) for _ in range(2)]
    others = [await bench.at_write(headers=wu), await bench.at_title(headers=wu)]
    assert refusal(await bench.http.post("/v1/resumptions", headers=wu)) == (403, "forbidden")

    for wanted, runs in (({"batch": "may.csv"}, [of_a_batch]), ({"code": "no_credit"}, [unpaid]), ({}, rest), ({}, [])):
        response = await bench.http.post("/v1/resumptions", json=wanted | {"reason": "Mended"}, headers=ann)
        entries = [(each["gate"], each["approver"], each["reason"]) for each in response.json()["items"]]
        assert (response.status_code, entries) == (200, [(run["gate"]["id"], "ann", "Mended") for run in runs])
        for run in runs:
            assert (await bench.rested(run))["gate"]["kind"] == "write"
    assert [await bench.read(run) for run in others] == others
    assert bench.files() == []


async def test_with_no_worker_they_are_stored_once_and_judged_later(bench, monkeypatch):
    monkeypatch.setattr(client, "VERDICT_SECONDS", 0.1)
    runs = [await halted(bench) for _ in range(2)]
    await bench.stop_worker()
    assert refusal(await bench.http.post("/v1/resumptions")) == (422, "approver_required")
    assert (await bench.http.post("/v1/resumptions", json={"approver": "li"})).status_code == 202
    async with aclosing(RemoteCopydesk(bench.url, None)) as remote:
        resumed = await remote.resume_all(Resumption(approver="li"))
    assert [each.run for each in resumed.pending] == [run["id"] for run in runs]
    await bench.start_worker()
    for run in runs:
        await bench.reaches(run, "waiting")
        assert await bench.outcomes(run) == [("approve", "counted")]


async def test_the_command(bench, copydesk):
    for _ in range(2):
        await halted(bench)
    assert (await copydesk("resume")).code == 2
    assert "No halted run matches" in (await copydesk("resume", "--all", "--code", "budget")).out
    resumed = await copydesk("resume", "--all", "--json")
    assert (resumed.code, len(resumed.json["items"]), "Resumed 2 runs" in resumed.err) == (0, 2, True)
