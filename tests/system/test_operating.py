"""What whoever runs a desk relies on: metrics, traces, logs, backups, pruning and a full disk."""

import errno
import json
import os
from contextlib import aclosing

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import event

from benchmarks.harness import decide, http_client, rested, start
from tests.support.bench import KEY
from tests.support.commands import Commands
from tests.support.mock_model import ARTICLE, Exchange, Held, MockModel, fails
from tests.support.prose import prose
from tests.support.waiting import until


async def figures(http, **options):
    families = text_string_to_metric_families((await http.get("/metrics", **options)).raise_for_status().text)
    return {(s.name.removeprefix("copydesk_"), *s.labels.values()): s.value for f in families for s in f.samples}


@pytest.mark.both_databases
async def test_metrics_count_each_thing_once_however_often_they_are_read(bench, model):
    bench.configure("[prices.mock]\ninput = 1000\noutput = 2000")
    model.next("outline", held := Held(rest={"sections": [{"heading": "A"}]}))
    slow = await bench.start(title="Slow")
    await until(held.reached.is_set)
    model.next("title", fails(500, "Oops"))
    await bench.answer(await bench.at_title(), "reject")
    await figures(bench.http)
    held.release.set()
    await bench.rested(slow)
    await bench.reaches(await bench.start(expires_in=0.1, replans=0), "expired")
    wanted = {
        ("gates_open", "write"): 1,
        ("gate_expiries_total", "title"): 1,
        ("time_to_decide_seconds_count", "title"): 1,
        ("model_calls_total", "mock"): 5,
        ("tokens_total", "input", "mock"): 400,
        ("cost_total", "mock"): pytest.approx(0.8),
        ("provider_errors_total", "provider_down", "mock"): 1,
    }
    for _ in range(2):
        found = await figures(bench.http)
        assert {key: found.get(key) for key in wanted} == wanted


class Collector(Exchange):
    def do_POST(self):  # noqa: N802
        sent = ExportTraceServiceRequest.FromString(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests += [span for r in sent.resource_spans for scope in r.scope_spans for span in scope.spans]
        self.begin(200, "application/x-protobuf")


async def test_a_running_desk_gives_one_trace_json_logs_and_the_sdks_metrics(alone):
    with MockModel() as collector:
        collector.RequestHandlerClass = Collector
        otel = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url.removesuffix("/v1"), "OTEL_BSP_SCHEDULE_DELAY": "100"}
        _, desk = await alone.serve("up", "--port", 0, COPYDESK_LOG_FORMAT="json", **otel)
        async with http_client(desk.address) as http:
            run = await rested(http, await start(http, title="Tea"))
            assert any(name.startswith("temporal_") for name, *_ in await figures(http))
        await until(lambda: sum(span.name == "chat mock" for span in collector.requests) == 2)
    call = next(span for span in collector.requests if span.name == "chat mock")
    in_its_trace = {span.name for span in collector.requests if span.trace_id == call.trace_id}
    assert {"POST /v1/runs", "RunWorkflow:Article", "RunActivity:plan_outline"} <= in_its_trace
    assert {pair.key: pair.value.int_value for pair in call.attributes}["gen_ai.usage.input_tokens"] == 100
    assert KEY not in str(collector.requests)
    lines = [json.loads(line) for line in (alone.home / "parts.log").read_text().splitlines()]
    assert [line["run"] for line in lines if "call to mock" in line["message"]] == [run["id"]] * 2


async def test_a_backup_of_a_running_desk_is_restored_with_its_gate_still_open(alone, model, tmp_path_factory):
    _, desk = await alone.serve("up", "--port", 0)
    (alone.home / ".env").write_text("SECRET=1")
    async with http_client(desk.address) as http:
        await decide(http, done := await rested(http, await start(http, title="Done")), "approve")
        await rested(http, done)
        waiting = await rested(http, await start(http, title="Leaf and water"))
        model.next("article", held := Held())
        working = await start(http, title="Under way")
        await until(held.reached.is_set)
        copy = tmp_path_factory.mktemp("backup")
        assert (await alone("backup", copy)).code == 0
        assert "exists already" in (await alone("backup", copy)).complaint
        await decide(http, waiting, "reject")

    async with aclosing(Commands(copy, **alone.variables | {"COPYDESK_HOME": str(copy)})) as restored:
        _, desk = await restored.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            assert (await rested(http, waiting))["gate"] == waiting["gate"]
            await decide(http, waiting, "approve")
            assert (await rested(http, working))["gate"]["kind"] == "write"
        assert (copy / "output/Leaf-and-water.md").read_text() == ARTICLE
        assert ((await restored("verify", "Done.md")).code, (copy / ".env").exists()) == (0, False)
    held.release.set()


@pytest.mark.both_databases
async def test_pruning_takes_the_events_of_old_runs_and_leaves_the_audit_whole(bench, copydesk):
    done, waiting = await bench.answer(await bench.at_write(), "approve"), await bench.at_write()
    audit, events = await bench.audit(done), bench.events(waiting, "text", "stage", "gate")
    assert "Removed 0 events" in (await copydesk("prune")).out
    await copydesk("prune", "--days", 0)
    assert [event.type async for event in bench.client.events(done["id"])] == ["end"]
    assert (await bench.audit(done), await bench.read(done), bench.events(waiting, "text", "stage", "gate")) == (
        audit,
        done,
        events,
    )
    assert (
        (await copydesk("verify", "Leaf-and-water.md")).code,
        (await bench.http.get(f"/runs/{done['id']}")).status_code,
    ) == (0, 200)


async def test_a_full_output_disk_halts_the_run_and_loses_nothing(bench, model, monkeypatch):
    def no_room(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run = await bench.at_write()
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", no_room)
        run = await bench.answer(run, "approve")
    assert (run["status"], run["error"]["code"], run["draft"], bench.files()) == ("halted", "disk_full", ARTICLE, [])
    await bench.answer(await bench.answer(run, "approve"), "approve")
    assert ((bench.output / "Leaf-and-water.md").read_text(), model.calls) == (ARTICLE, ["outline", "article"])


@pytest.mark.sqlite_only
async def test_a_full_record_holds_a_paid_reply_until_there_is_room(bench, model, copydesk, caplog):
    most_pages = [2**30]
    engine, text = bench.client.record.backend.engine, prose(20_000)
    event.listen(engine, "begin", lambda db: db.exec_driver_sql(f"PRAGMA max_page_count = {most_pages[0]}"))
    model.next("article", held := Held(rest=text))
    run = await bench.start(title="Tea")
    await until(held.reached.is_set)
    most_pages[0] = 1
    held.release.set()
    await until(lambda: "disk is full" in caplog.text)
    assert ((await bench.read(run))["status"], (await bench.http.get("/healthz")).status_code) == ("working", 503)
    assert (await copydesk("show", run["id"], "--json")).json["wait"]["code"] == "record_unavailable"
    assert "its disk may be full" in (await bench.http.get(f"/runs/{run['id']}")).text
    most_pages[0] = 2**30
    assert (text in (await bench.rested(run))["draft"], model.calls) == (True, ["outline", "article"])
    assert (bench.shown_text(run), bench.client.record.write_failure.since) == (text.strip(), None)
