"""Who may do what, and what the audit says of them."""

import pytest

from api.server import listen
from copydesk.errors import Unavailable
from copydesk.record import users
from tests.support.bench import refusal


async def test_the_tokens_owner_is_the_approver_whatever_the_body_says(bench):
    ann = await bench.user("ann", "editor")
    run = await bench.at_write(headers=ann, requester="someone else")
    entry = (await bench.decide(run, "approve", ann, approver="bo", reason="Fine")).json()
    assert (entry["approver"], entry["identity"], entry["channel"]) == ("ann", "verified", "api")
    assert (entry["digest"], entry["reason"], run["requester"]) == (run["gate"]["digest"], "Fine", "ann")

    await bench.reaches(run, "done")
    token = ann["Authorization"].split()[1].encode()
    history = b"".join(event.SerializeToString() for event in (await bench.handle(run).fetch_history()).events)
    assert token not in history + b"".join(file.read_bytes() for file in bench.desk.state.glob("copydesk.db*"))


async def test_from_the_first_user_every_route_but_health_needs_a_token(bench):
    run = await bench.at_write()
    ann, _ = await bench.user("ann", "editor"), await bench.user("bo", "editor")
    paths = (await bench.http.get("/openapi.json")).json()["paths"]
    for path, methods in paths.items():
        for method in methods if path != "/healthz" else ():
            for headers in ({}, {"Authorization": "Bearer wrong"}):
                response = await bench.http.request(
                    method, path.format(id=run["id"], call=1, gate="g", sha256="0"), json={}, headers=headers
                )
                assert refusal(response) == (401, "unauthenticated"), path
    assert (await bench.http.get("/healthz")).status_code == 200
    assert (await bench.http.get("/v1/inbox", headers=ann)).status_code == 200
    await bench.client.record.write(users.remove, "ann")
    assert (await bench.http.get("/v1/inbox", headers=ann)).status_code == 401


async def test_a_writer_shapes_their_own_runs_and_an_editor_approves(bench):
    wu, xi, ann = [await bench.user(*user) for user in (("wu", "writer"), ("xi", "writer"), ("ann", "editor"))]
    run = await bench.at_title(headers=wu)
    assert refusal(await bench.decide(run, "pick", xi, choice=1)) == (403, "forbidden")
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/cancel", headers=xi)) == (403, "forbidden")
    run = await bench.answer(await bench.answer(run, "pick", wu, choice=1), "edit", wu, path="mine.md")
    for action in ("approve", "reject"):
        assert refusal(await bench.decide(run, action, wu)) == (403, "forbidden")
    assert (await bench.answer(run, "approve", ann))["status"] == "done"
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/reopen", headers=xi)) == (403, "forbidden")


async def test_with_four_eyes_who_asked_cannot_approve_even_after_reopening(bench):
    bench.configure("four_eyes = true")
    assert refusal(await bench.http.post("/v1/runs", json={"brief": "Tea"})) == (422, "requester_required")
    ann, bo = await bench.user("ann", "admin"), await bench.user("bo", "editor")
    run = await bench.at_write(headers=ann)
    assert refusal(await bench.decide(run, "approve", ann)) == (403, "four_eyes")
    assert await bench.outcomes(run) == [("approve", "four_eyes")]

    await bench.answer(run, "reject", bo)
    run = await bench.rested((await bench.http.post(f"/v1/runs/{run['id']}/reopen", headers=bo)).json())
    assert refusal(await bench.decide(run, "approve", ann)) == (403, "four_eyes")
    assert (await bench.answer(run, "approve", bo))["status"] == "done"


async def test_one_idempotency_key_is_kept_apart_by_user(bench):
    ann, bo = await bench.user("ann", "writer"), await bench.user("bo", "writer")
    ids = {(await bench.start(headers=user | {"Idempotency-Key": "1"}))["id"] for user in (ann, bo)}
    assert len(ids) == 2


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "desk.example"},
        {"Host": "localhost.desk.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"X-Forwarded-For": "203.0.113.9"},
    ],
)
async def test_a_desk_with_no_users_refuses_strangers_and_one_with_users_takes_their_tokens(bench, headers):
    assert refusal(await bench.http.post("/v1/runs", json={"brief": "Tea"}, headers=headers)) == (403, "loopback_only")
    assert (await bench.http.get("/v1/runs", headers={"Origin": bench.url})).json()["items"] == []
    assert (await bench.http.get("/v1/runs", headers=headers | await bench.user("ann", "writer"))).status_code == 200


async def test_a_desk_with_no_users_does_not_listen_beyond_loopback(bench):
    with pytest.raises(Unavailable, match="copydesk user add"):
        await listen(bench.client, "0.0.0.0", 0)
