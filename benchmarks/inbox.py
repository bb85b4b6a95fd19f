"""The inbox page with 10,000 runs waiting, and what 100 open event streams add to Temporal's history."""

import asyncio
import sys
import time
from contextlib import AsyncExitStack

from activities.gates.lifecycle import open_gate
from benchmarks.harness import http_client, report, rested, scratch_desk, start
from copydesk.models.payloads import Draft, OpenGate, Question
from copydesk.models.requests import RunRequest
from copydesk.models.settings import Profile
from copydesk.operations.start import CheckedRequest
from copydesk.record import blobs
from copydesk.record.database import Record
from copydesk.temporal import connection
from tests.support.mock_model import Held
from tests.support.prepared import unchecked
from tests.support.prose import prose

WAITING = 10_000
STREAMS = 100


def fill(desk):
    """By the product's own transactions, without Temporal: the page reads the record alone."""
    record = Record.open(desk)
    with record.transaction(write=True) as db:
        for number in range(WAITING):
            title = f"Tea, part {number}"
            job, _ = CheckedRequest(RunRequest(brief=title, title=title, requester="li"), Profile(), []).store(db, None)
            content = f"# {title}\n\n{prose(800)}\n".encode()
            draft = Draft(sha256=blobs.put(db, content))
            question = Question(kind="write", title=title, draft=draft)
            asked = OpenGate(run=job.run, number=1, question=question, expires_in=job.plan.expires_in)
            open_gate(db, desk, asked, unchecked(content.decode()))
    record.close()


async def time_pages():
    async with scratch_desk() as (commands, _):
        fill(commands.desk)
        _, desk = await commands.serve("up", "--port", 0)
        met = []
        async with http_client(desk.address) as http:
            for path in ("/", "/runs?q=part+77"):
                seconds = []
                for _ in range(51):
                    began = time.perf_counter()
                    assert (await http.get(path)).text.count('class="row"') == 50
                    seconds.append(time.perf_counter() - began)
                met.append(report(f"{path} with {WAITING:,} waiting", seconds[1:], 0.1))
        return all(met)


async def history_length(commands, model, http, viewers):
    model.next("article", held := Held("First words.\n\n"))
    run = await start(http, title="Tea")
    async with AsyncExitStack() as streams:
        for _ in range(viewers):
            events = aiter(await streams.enter_async_context(http.sse(f"/v1/runs/{run['id']}/events")))
            while (await anext(events)).event != "text":
                pass
        await asyncio.to_thread(held.reached.wait)
        held.release.set()
        await rested(http, run)
        await asyncio.sleep(1)  # The workflow's task ends just after its gate is in the record.
        client = await connection.connect(commands.desk, connection.target_of(commands.desk))
        return len((await client.get_workflow_handle(run["id"]).fetch_history()).events)


async def count_events():
    async with scratch_desk() as (commands, model):
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            alone, watched = [await history_length(commands, model, http, viewers) for viewers in (0, STREAMS)]
    print(f"Events in a run's history: {alone} with no stream open, {watched} with {STREAMS}")
    return alone == watched


if __name__ == "__main__":
    sys.exit(not all([asyncio.run(time_pages()), asyncio.run(count_events())]))
