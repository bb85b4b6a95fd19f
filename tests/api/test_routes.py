"""What is HTTP about the API."""

import asyncio
import json
import sys

import pytest

from tests.support.bench import refusal
from tests.support.mock_model import BODY, Held


async def test_one_idempotency_key_gives_one_run(bench, model):
    headers = {"Idempotency-Key": "once"}
    sent = await asyncio.gather(
        *(bench.http.post("/v1/runs", json={"brief": "Tea"}, headers=headers) for _ in range(4))
    )
    assert sorted(response.status_code for response in sent) == [200, 200, 200, 201]
    assert len({response.json()["id"] for response in sent}) == 1
    await bench.rested(sent[0].json())
    assert model.calls == ["title"]


@pytest.mark.parametrize(
    ("body", "status", "hint"),
    [
        (b'{"brief": "  "}', 422, "brief: is empty"),
        (b'{"brief": "\\u2003\\u2028"}', 422, "brief: is empty"),
        (b'{"brief": "Tea", "title": "\\u2003"}', 422, "title: is empty"),
        (b'{"brief": "Tea", "lenght": 5}', 422, "lenght"),
        (b'{"brief": "Tea", "expires_in": 0}', 422, "expires_in"),
        (b'{"brief": "Tea", "expires_in": NaN}', 422, "expires_in"),
        (b'{"brief": "Tea", "only": "rewrite"}', 422, "text"),
        (b'{"brief": "\\ud800"}', 422, "brief"),
        (b'{"brief": "Tea", "\\ud800": 1}', 422, ""),
        (b"[]", 422, "JSON object"),
        (b"{", 422, "JSON object"),
        (b'{"brief": "\xff"}', 422, "UTF-8"),
        pytest.param(b"[" * 100_000, 422, "JSON object", id="nested"),
        pytest.param(f'{{"brief": "{"茶" * 1_000_000}"}}'.encode(), 422, "3,000,000 bytes", id="3 MB brief"),
        pytest.param(json.dumps({"brief": "茶" * 1_000_000}).encode(), 413, "4,194,304", id="6 MB body"),
    ],
)
async def test_a_bad_request_is_refused_before_a_run_starts(bench, body, status, hint):
    response = await bench.http.post("/v1/runs", content=body, headers={"Content-Type": "application/json"})
    assert (refusal(response)[0], hint in response.json()["detail"]) == (status, True), response.text
    assert (await bench.http.get("/v1/runs")).json()["items"] == []


async def test_a_body_with_no_stated_length_is_limited_too(bench):
    async def chunks():
        for _ in range(5):
            yield b" " * 2**20

    assert refusal(await bench.http.post("/v1/runs", content=chunks())) == (413, "too_large")


async def test_an_unknown_run_or_route_is_a_404_problem(bench):
    for path in ("/v1/runs/nope", "/v1/runs/nope?wait=5", "/v1/runs/nope/events", "/v1/runs/nope/receipt", "/nope"):
        assert refusal(await bench.http.get(path))[0] == 404, path


async def test_no_get_or_head_decides(bench):
    run = await bench.at_write()
    paths = ["/", "/docs", *(await bench.http.get("/openapi.json")).json()["paths"]]
    query = {"gate": run["gate"]["id"], "action": "approve", "approver": "li"}
    for path in paths:
        for method in ("GET", "HEAD"):
            url = path.format(id=run["id"], call=1, gate=run["gate"]["id"], sha256=run["gate"]["sha256"])
            async with bench.http.stream(method, url, params=query, headers={"User-Agent": "Mozilla/5.0"}) as response:
                assert response.status_code < 500
    assert (await bench.read(run), await bench.audit(run)) == (run, [])


async def test_wait_answers_when_the_run_rests_or_the_time_is_up(bench, model):
    model.next("article", held := Held())
    run = await bench.start(title="Tea")
    assert (await bench.http.get(f"/v1/runs/{run['id']}?wait=0.1")).json()["status"] == "working"
    waiting = asyncio.create_task(bench.http.get(f"/v1/runs/{run['id']}?wait=9999"))
    held.release.set()
    assert (await waiting).json()["status"] == "waiting"


@pytest.mark.both_databases
async def test_lists_are_paged_and_the_inbox_has_the_soonest_expiry_first(bench):
    late, soon, middle = [(await bench.at_title(expires_in=seconds))["id"] for seconds in (9000, 1000, 5000)]

    async def ids(path):
        first = (await bench.http.get(path, params={"limit": 2})).json()
        second = (await bench.http.get(path, params={"limit": 2, "cursor": first["next"]})).json()
        assert second["next"] is None
        return [run["id"] for run in first["items"] + second["items"]]

    assert (await ids("/v1/inbox"), await ids("/v1/runs")) == ([soon, middle, late], [middle, soon, late])
    assert refusal(await bench.http.get("/v1/inbox?cursor=x")) == (422, "bad_cursor")


async def test_events_resume_from_the_last_id_and_end_with_the_run(bench, model):
    model.next("article", held := Held(BODY[:20], BODY[20:]))
    run = await bench.start(title="Leaf and water")
    url, seen = f"/v1/runs/{run['id']}/events", []
    async with bench.http.sse(url) as source:
        async for event in source:
            seen.append(event)
            if event.event == "text":
                break
    held.release.set()
    await bench.answer(await bench.rested(run), "approve")
    async with bench.http.sse(url, headers={"Last-Event-ID": seen[-1].id}) as source:
        seen += [event async for event in source]

    assert "".join(event.json()["text"] for event in seen if event.event == "text") == BODY
    assert [event.event for event in seen[-4:]] == ["gate", "decision", "file", "end"]


async def test_the_receipt_ties_the_bytes_to_who_when_and_why(bench):
    run = await bench.at_write()
    assert refusal(await bench.http.get(f"/v1/runs/{run['id']}/receipt")) == (404, "no_receipt")
    done = await bench.answer(run, "approve", reason="Checked the dates")
    receipt = (await bench.http.get(f"/v1/runs/{run['id']}/receipt")).json()
    (entry,) = await bench.audit(run)
    assert receipt.items() >= (entry | done["file"]).items()


async def test_schemathesis_finds_no_server_error(bench, tmp_path):
    bench.configure(f'[budget.desk_day]\nsteps = 5\n[search]\nsearxng_url = "{bench.model.url}"')
    run = await bench.at_write()
    # A closed run gives each route something real to answer about, and its event stream ends.
    await bench.answer(run, "approve")
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.id" = "{run["id"]}"\n"query.wait" = 0\n')
    process = await asyncio.create_subprocess_exec(
        *(
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{bench.url}/openapi.json",
            "--seed=1",
            "--max-examples=15",
        ),
        "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
        "--phases=examples,coverage,fuzzing",
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
    )
    report, _ = await process.communicate()
    assert process.returncode == 0, report.decode()
