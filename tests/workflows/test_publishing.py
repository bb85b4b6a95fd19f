"""From the yes to the destination, with a mock of a webhook's receiver."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from activities.publishing.courier import approved_delivery
from copydesk.errors import Refused
from copydesk.gate.digest import digest_of
from copydesk.models.payloads import DeliveryRef
from copydesk.record import gates
from tests.support.bench import refusal
from tests.support.mock_model import says
from tests.support.publishing import (
    SECRET,
    brought,
    bytes_of,
    edited,
    followed,
    has_come,
    in_a_while,
    picture,
    published,
    states,
    webhook_settings,
)


@pytest.mark.both_databases
async def test_a_message_is_signed_as_the_conventions_own_library_expects(bench, flow):
    run = await brought(bench, "绿茶", destinations=["flow"])
    assert flow.requests == []
    done = await bench.answer(run, "approve")
    (request,) = flow.requests
    message = Webhook(SECRET).verify(request.body, dict(request.headers))
    data = message["data"]
    assert (message["type"], data["title"], data["approver"]) == ("article.published", "绿茶", "li")
    assert (data["digest"], data["meta"]) == (run["gate"]["digest"], run["gate"]["meta"])
    assert bytes_of(data["pictures"][0]) == bytes_of(picture())
    assert await bench.outcomes(done) == [("approve", "counted"), ("deliver", "counted")]


async def test_a_no_or_silence_sends_nothing(bench, flow):
    await bench.answer(await brought(bench, destinations=["flow"]), "reject")
    unanswered = await bench.start("", draft="# Tea\n\nHot.", destinations=["flow"], expires_in=0.2, replans=0)
    await bench.reaches(unanswered, "expired")
    assert (flow.requests, bench.files()) == ([], [])


async def test_the_digest_covers_the_meta_the_pictures_the_destinations_and_the_time(bench, flow):
    run = await brought(bench, destinations=["flow"], publish_at=in_a_while(days=1))
    gate = await bench.client.record.read(gates.by_id, run["id"], run["gate"]["id"])
    subject, parcel = gate.subject, gate.subject.parcels[0]
    others = [
        {"meta": subject.meta.model_copy(update={"tags": ["other"]})},
        {"files": subject.files[:1]},
        {"destinations": []},
        {"publish_at": None},
        {"parcels": [parcel.model_copy(update={"sha256": "0" * 64})]},
        {"parcels": [parcel.model_copy(update={"settings": parcel.settings | {"url": "https://example.com"}})]},
    ]
    digests = [digest_of(gate.run, gate.nonce, subject.model_copy(update=other)) for other in ({}, *others)]
    assert (digests[0], len(set(digests))) == (run["gate"]["digest"], len(digests))


async def test_the_delivery_checks_the_audit_itself(bench, flow):
    run = await published(bench, "flow", publish_at=in_a_while(days=1))
    ref = DeliveryRef(run=run["id"], destination="flow")
    assert await bench.client.record.read(approved_delivery, ref) is None  # Its time has not come.
    bench.sql("UPDATE gates SET nonce = 'another' WHERE run = ?", run["id"])
    with pytest.raises(Refused, match="no approval of this exact post"):
        await bench.client.record.read(approved_delivery, ref)


@pytest.mark.parametrize(("action", "messages"), [("arrived", 1), ("approve", 2)])
async def test_where_it_cannot_know_it_asks_a_person_and_never_in_bulk(bench, flow, action, messages):
    flow.reply = lambda _: (None, None)
    run = await published(bench, "flow")
    assert (run["gate"]["kind"], run["gate"]["error"]["code"]) == ("delivery", "may_have_arrived")
    assert (await bench.http.post("/v1/resumptions", json={"approver": "li"})).json()["items"] == []

    flow.reply = lambda _: (200, "")
    run = await bench.answer(run, action)
    assert (run["status"], states(run), len(flow.requests)) == ("done", {"flow": "sent"}, messages)
    assert len({request.headers["webhook-id"] for request in flow.requests}) == 1


async def test_a_refusal_does_not_repeat_a_destination_that_succeeded(bench, flow):
    bench.configure(webhook_settings(flow) + webhook_settings(flow, "other", "/other"))
    flow.reply = lambda request: (404, "Not registered") if request.path == "/other" else (200, "")
    run = await published(bench, "flow", "other")
    assert (run["status"], states(run)) == ("halted", {"flow": "sent", "other": "failed"})
    assert "its flow is switched on" in run["error"]["message"]

    run = await bench.answer(await bench.answer(run, "back"), "approve")
    flow.reply = lambda _: (200, "")
    assert (await bench.answer(run, "approve"))["status"] == "done"
    assert sorted(request.path for request in flow.requests) == ["/hook", "/other", "/other", "/other"]


@pytest.mark.both_databases
async def test_a_scheduled_piece_waits_for_its_time_through_a_restart(bench, flow):
    arrivals = []
    flow.reply = lambda _: (arrivals.append(datetime.now(UTC)) or 200, "")
    run = await brought(bench, destinations=["flow"])
    run = await bench.answer(run, "edit", publish_at=(due := in_a_while(seconds=3)))
    await bench.answer(run, "approve")
    await bench.stop_worker()
    await has_come(due)
    await bench.start_worker()
    await bench.reaches(run, "done")
    assert len(arrivals) == 1
    assert arrivals[0] >= datetime.fromisoformat(due)


async def test_a_scheduled_piece_is_withdrawn_or_moved_by_a_new_yes(bench, flow):
    withdrawn, moved = [await published(bench, "flow", publish_at=in_a_while(days=2)) for _ in range(2)]
    assert (moved["status"], states(moved), len(bench.files())) == ("scheduled", {"flow": "waiting"}, 4)
    withdrawn = (await bench.http.post(f"/v1/runs/{withdrawn['id']}/cancel")).json()
    assert (withdrawn["status"], states(withdrawn)) == ("cancelled", {"flow": "withdrawn"})

    asked = {"publish_at": "now", "approver": "li"}
    assert refusal(await bench.http.post(f"/v1/runs/{withdrawn['id']}/reschedule", json=asked))[0] == 409
    await bench.http.post(f"/v1/runs/{moved['id']}/reschedule", json=asked)
    run = await bench.reaches(moved, "waiting")
    assert (run["gate"]["kind"], run["gate"]["publish_at"], flow.requests) == ("write", None, [])
    run = await bench.answer(run, "approve")
    assert (run["status"], run["file"]["path"], len(flow.requests)) == ("done", moved["file"]["path"], 1)


async def test_a_piece_that_is_over_a_day_late_asks_again(bench, flow, monkeypatch):
    run = await brought(bench, destinations=["flow"])
    await bench.answer(await bench.answer(run, "edit", publish_at=(due := in_a_while(seconds=4))), "approve")
    await bench.stop_worker()
    monkeypatch.setattr("copydesk.gate.schedule.now", lambda: datetime.now(UTC) + timedelta(days=1, minutes=1))
    await has_come(due)
    await bench.start_worker()
    run = await bench.reaches(run, "waiting")
    assert ("schedule.late" in [found["code"] for found in run["gate"]["findings"]], flow.requests) == (True, [])
    monkeypatch.setattr("copydesk.gate.schedule.now", lambda: datetime.now(UTC))
    assert (await bench.answer(run, "approve"))["status"] == "done"


async def test_an_adaptation_is_checked_against_the_same_sources_and_flagged_by_a_correction(bench, flow, model):
    sources = [{"name": "notes", "text": "Green tea steeps for 3 minutes."}]
    first = await published(bench, "flow", sources=sources)
    model.usual["article"] = says("**Green tea** steeps for 5 minutes [1].")
    run = await followed(bench, first, "adapt", profile="xiaohongshu", format="txt")
    assert "black tea wants it hot" in model.asked("article")[-1].prompt
    assert (run["gate"]["claim_counts"]["contradicted"], run["gate"]["destinations"]) == (1, [])
    adapted = await bench.answer(run, "approve")
    assert "Green tea steeps for 5 minutes.\n" in (bench.output / adapted["file"]["path"]).read_text("utf-8")

    correction = await edited(bench, await followed(bench, first, "correct"), "For 3", "For 2")
    assert (await bench.read(adapted))["outdated_by"] == []
    await bench.answer(correction, "approve")
    assert (await bench.read(adapted))["outdated_by"] == [correction["id"]]
    assert [json.loads(request.body)["type"] for request in flow.requests] == ["article.published", "article.corrected"]
    related = (await bench.read(first))["related"]
    assert [other["relation"] for other in related] == ["adapted_as", "corrected_by"]


async def test_only_one_run_of_a_piece_is_open_at_a_time(bench, flow):
    run = await brought(bench, destinations=["flow"])
    asked = {"reason": "Another", "approver": "li"}
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/correct", json=asked)) == (409, "not_approved_yet")
    await bench.answer(run, "approve")
    assert (await followed(bench, run, "correct"))["id"] == (await followed(bench, run, "correct"))["id"]
    assert refusal(await bench.http.post(f"/v1/runs/{run['id']}/retract", json=asked)) == (409, "piece_open")


async def test_erasing_takes_the_posts_and_pictures_out_of_the_record(bench, flow):
    run = await published(bench, "flow", meta={"description": "A private remark", "tags": ["hush-hush"]})
    response = await bench.http.post(f"/v1/runs/{run['id']}/erase", json={"reason": "Asked", "approver": "li"})
    assert response.status_code == 200, response.text
    stored = b"".join(file.read_bytes() for file in bench.desk.state.rglob("*") if file.is_file())
    assert [each for each in (b"cool water", b"private remark", bytes_of(picture())) if each in stored] == []
    assert (await bench.http.get(f"/runs/{run['id']}")).status_code == 200


async def test_a_correction_is_compared_with_what_readers_have_and_not_with_one_that_was_withdrawn(bench, flow):
    first = await published(bench, "flow")
    unsent = await edited(bench, await followed(bench, first, "correct"), "For 3", "For 9")
    await bench.answer(await bench.answer(unsent, "edit", publish_at=in_a_while(days=1)), "approve")
    await bench.http.post(f"/v1/runs/{unsent['id']}/cancel")
    gate = (await followed(bench, first, "correct", reason="Another"))["gate"]
    assert [(change["removed"], change["added"]) for change in gate["changes"]] == [("3", "9")]


async def test_a_withdrawn_piece_loses_its_date_and_cannot_be_reopened_over_its_correction(bench, flow):
    first = await published(bench, "flow", publish_at=in_a_while(days=2))
    adapted = await followed(bench, first, "adapt", destinations=["flow"])
    assert adapted["gate"]["publish_at"] == first["publish_at"]
    await bench.http.post(f"/v1/runs/{first['id']}/cancel")
    run = await followed(bench, first, "correct")
    assert run["gate"]["meta"]["date"] < in_a_while(days=1)
    await bench.answer(run, "approve")
    assert refusal(await bench.http.post(f"/v1/runs/{first['id']}/reopen")) == (409, "already_reopened")


async def test_a_brought_drafts_markers_lead_to_a_list_or_are_left_out(bench, flow):
    sources = [{"name": "memo", "text": "Hot."}, {"name": "a", "text": "Wet.", "label": "Tea Board"}]
    await published(bench, "flow", body="It is hot [1]. It is wet [2].\n", sources=sources)
    markdown = json.loads(flow.requests[0].body)["data"]["markdown"]
    assert markdown.endswith("It is hot. It is wet [1].\n\n## Sources\n\n- \\[1\\] Tea Board\n")
