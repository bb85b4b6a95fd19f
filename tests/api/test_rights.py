"""What strangers can put into the record and read out of it, and what a key or a refusal means."""

import asyncio
import json
import logging
from contextlib import aclosing

import httpx2
import pytest
from fastapi import Request
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from activities.tools import run_select
from api import authentication
from api.app import create_app
from api.web.page_route import Stranger, page_router
from cli.session import Session
from copydesk.common import limits
from copydesk.errors import Forbidden, Invalid, Unauthenticated
from copydesk.models.requests import ChatMessage, ChatRequest
from copydesk.record import users
from copydesk.remote import RemoteCopydesk
from tests.support.bench import refusal
from tests.support.mock_model import calls, fails
from tests.support.waiting import until


def remote_as(bench, user):
    return aclosing(RemoteCopydesk(bench.url, user and user["Authorization"].split()[1]))


@pytest.mark.both_databases
async def test_rights_come_first_and_a_stranger_puts_no_words_into_a_runs_audit(bench):
    wu, xi = await bench.user("wu", "writer"), await bench.user("xi", "writer")
    run = await bench.at_write(headers=wu)
    for number in range(3):
        response = await bench.decide(run, "approve", xi, gate=f"spam-{number}", reason=f"spam {number}")
        assert refusal(response) == (403, "forbidden")
    (entry,) = await bench.audit(run)
    assert (entry["approver"], entry["code"], "spam" in json.dumps(entry)) == ("xi", "forbidden", False)


@pytest.mark.both_databases
async def test_a_repeated_refusal_is_recorded_once_and_a_run_records_only_so_many(bench, monkeypatch):
    monkeypatch.setattr(limits, "RECORDED_REFUSALS", 4)
    run = await bench.at_write()
    repeats = [await bench.decide(run, "approve", gate="x") for _ in range(3)]
    assert [response.json()["params"] for response in repeats] == [{"audit_seq": 1}] * 3
    for number in range(8):
        assert refusal(await bench.decide(run, "approve", gate=f"x{number}")) == (409, "stale_gate")
    await bench.answer(run, "approve")
    noted = [("unknown", "too_many_refusals"), ("approve", "counted")]
    assert await bench.outcomes(run) == [("approve", "stale_gate")] * 4 + noted


@pytest.mark.both_databases
async def test_a_reason_given_in_a_chat_is_read_only_by_its_owner_its_giver_and_admins(bench, model):
    roles = {"wu": "writer", "xi": "writer", "ann": "editor", "bo": "editor", "root": "admin"}
    people = {name: await bench.user(name, role) for name, role in roles.items()}
    model.next("coordinator", calls(("write_file", {"path": "a.md", "content": "Text"})))
    chat = await bench.chat(headers=people["wu"])
    await bench.answer(chat, "approve", people["ann"], reason="Her salary is right")
    for name, headers in people.items():
        paths = ("/v1/audit", *(f"/v1/runs/{chat['id']}/{part}" for part in ("receipt", "history")))
        seen = "".join([(await bench.http.get(path, headers=headers)).text for path in paths])
        assert ("salary" in seen) == (name in ("wu", "ann", "root")), name
    (entry,) = (await bench.http.get("/v1/audit", headers=people["xi"])).json()["items"]
    assert (entry["withheld"], entry["approver"]) == (True, "ann")

    await bench.answer(await bench.at_write(headers=people["wu"]), "reject", people["ann"], reason="Too thin")
    selected = run_select.run_select(bench.client.record, "SELECT reason FROM audit ORDER BY seq")
    assert json.loads(selected)["rows"] == [[None], ["Too thin"]]
    table = "public.audit" if bench.desk.database_url else "main.audit"
    for query in (f"SELECT reason FROM {table}", f"WITH audit AS (SELECT reason FROM {table}) SELECT * FROM audit"):
        with pytest.raises(Invalid):
            run_select.run_select(bench.client.record, query)


async def test_a_page_that_forgets_to_ask_who_is_there_shows_nothing(bench):
    await bench.user("ann", "admin")
    app, router = create_app(bench.client), page_router()

    @router.get("/as-a-stranger")
    async def as_a_stranger(visit: Stranger):
        return await visit.client.runs()

    @router.get("/unasked")
    async def unasked(request: Request):
        return await request.state.visit.client.runs()

    app.include_router(router)
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url=bench.url) as http:
        for path in ("/as-a-stranger", "/unasked"):
            assert (await http.get(path)).headers["location"].startswith("./sign-in")
    assert not hasattr(app.state, "copydesk")
    assert (await bench.client.runs()).items == []  # A program that opens the folder needs no token.


async def test_mcp_over_stdio_loses_its_rights_when_the_desk_gets_users(bench):
    session = Session()
    session.desk = bench.desk
    async with session.cleanup:
        await session.clients.reauthenticated()
        await bench.client.record.write(users.add, "ann", "admin")
        with pytest.raises(Unauthenticated):
            await session.clients.reauthenticated()


async def test_wrong_tokens_are_logged_and_slowed_and_hold_up_no_right_one(bench, caplog, monkeypatch):
    monkeypatch.setattr(authentication, "SECONDS_BETWEEN_WRONG", 0.25)
    monkeypatch.setattr(authentication, "LONGEST_HOLD_SECONDS", 1)
    ann, wrong = await bench.user("ann", "editor"), {"Authorization": "Bearer cd_a-wrong-guess"}
    with caplog.at_level(logging.WARNING):
        assert refusal(await bench.http.post("/mcp", headers=wrong)) == (401, "unauthenticated")
        await bench.http.post("/sign-in", data={"token": "cd_a-wrong-guess"}, headers={"Sec-Fetch-Site": "same-origin"})
        guesses = [bench.http.get("/v1/runs", headers=wrong) for _ in range(60)]
        *answers, right = await asyncio.gather(*guesses, bench.http.get("/v1/runs", headers=ann))
    assert right.status_code == 200
    assert set(map(refusal, answers)) == {(401, "unauthenticated"), (429, "too_many_wrong_tokens")}
    assert {answer.headers["retry-after"] for answer in answers if answer.status_code == 429} == {"1"}
    assert max(answer.elapsed.total_seconds() for answer in answers) > 0.7
    assert all(f"from 127.0.0.1, by {channel}" in caplog.text for channel in ("mcp", "web", "api"))
    assert "wrong-guess" not in caplog.text


@pytest.mark.both_databases
async def test_a_key_stands_for_one_request_even_once_its_source_is_gone(bench):
    (bench.home / "sources").mkdir(exist_ok=True)
    (source := bench.home / "sources/notes.md").write_text("Tea is a leaf.")
    key, asked = {"Idempotency-Key": "1"}, {"brief": "Tea", "sources": ["notes.md"]}
    run = await bench.start(headers=key, **asked)
    source.unlink()
    again = await bench.http.post("/v1/runs", json=asked | {"review": False}, headers=key)
    assert (again.status_code, again.json()["id"]) == (200, run["id"])
    for change in ({"brief": "Coffee"}, {"length": 500}, {"sources": []}):
        assert refusal(await bench.http.post("/v1/runs", json=asked | change, headers=key)) == (422, "key_reused")


async def test_a_batch_is_run_again_with_other_flags_and_by_another_name(bench, copydesk):
    (bench.home / "rows.csv").write_text("brief\nTea\n")
    assert (await copydesk("batch", "rows.csv")).code == 0
    again = await copydesk("batch", "rows.csv", "--expires-in", "999", "--approver", "bo")
    assert (again.code, len((await bench.client.runs()).items)) == (0, 1)


async def test_a_remote_chat_takes_keys_and_its_events_say_why_they_are_refused(bench):
    wu, xi = await bench.user("wu", "writer"), await bench.user("xi", "writer")
    async with remote_as(bench, wu) as remote:
        chat, _ = await remote.start_chat(ChatRequest(message="Hello"), "a")
        await remote.get(chat.id, wait=50)
        assert (await remote.start_chat(ChatRequest(message="Hello"), "a"))[1] is False
        assert [(await remote.say(chat.id, ChatMessage(message="More"), "b"))[1] for _ in range(2)] == [True, False]
        with pytest.raises(Invalid, match="another request"):
            await remote.start_chat(ChatRequest(message="Other"), "a")
        with pytest.raises(Invalid, match="another request"):
            await remote.say(chat.id, ChatMessage(message="Other"), "b")
    for user, error in ((xi, Forbidden), (None, Unauthenticated)):
        async with remote_as(bench, user) as remote:
            with pytest.raises(error):
                await anext(remote.events(chat.id))


@pytest.mark.parametrize(
    ("status", "cause"),
    [(RPCStatusCode.PERMISSION_DENIED, "denies this desk access"), (RPCStatusCode.INVALID_ARGUMENT, "It is closed")],
)
async def test_a_start_that_temporal_refuses_says_why_and_goes_on_once_that_is_mended(
    bench, monkeypatch, status, cause
):
    async def refuse(*_, **__):
        raise RPCError("It is closed.", status, b"")

    with monkeypatch.context() as patch:
        patch.setattr(Client, "start_workflow", refuse)
        response = await bench.http.post("/v1/runs", json={"brief": "Tea"})
    assert (response.status_code, cause in response.json()["detail"]) == (503, True)
    run = await bench.read({"id": response.json()["params"]["run"]})
    assert cause in run["wait"]["message"]

    async def is_swept():
        await bench.sweeper.sweep()
        return (await bench.read(run))["gate"]

    await until(is_swept)


async def test_a_writer_may_retry_her_own_chats_turn_and_no_other_halt(bench, model):
    wu, xi = await bench.user("wu", "writer"), await bench.user("xi", "writer")
    model.next("coordinator", fails(401, "Bad key"))
    chat = await bench.chat(headers=wu)
    assert refusal(await bench.decide(chat, "approve", xi)) == (403, "forbidden")
    assert refusal(await bench.decide(chat, "approve", wu, budget={"steps": 99})) == (403, "forbidden")
    assert (await bench.answer(chat, "approve", wu))["reply"] == "Done."
    model.next("title", fails(401, "Bad key"))
    assert refusal(await bench.decide(await bench.halted(headers=wu), "approve", wu)) == (403, "forbidden")
