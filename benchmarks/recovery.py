"""How soon work goes on after a worker gets `kill -9`, and another is started at once."""

import asyncio
import sys
import time

from benchmarks.harness import decide, http_client, report, rested, scratch_desk, start
from tests.support.mock_model import Held
from tests.support.waiting import until

TRIALS = 5


async def trial(commands, model, http, worker):
    """Seconds from the new worker being ready to the file, and from the kill to the model being asked again."""
    waiting = await rested(http, await start(http, title="Waiting"))
    model.next("article", held := Held("Half of"))
    interrupted = await start(http, title="Interrupted")
    await until(held.reached.is_set)
    calls_before = len(model.calls)

    worker.kill()
    killed_at = time.monotonic()
    await worker.wait()
    approving = asyncio.create_task(decide(http, waiting, "approve"))
    worker, _ = await commands.serve("worker")
    ready_at = time.monotonic()
    await until((commands.home / "output" / waiting["gate"]["path"]).exists)
    to_file = time.monotonic() - ready_at
    await until(lambda: len(model.calls) > calls_before)
    to_call = time.monotonic() - killed_at

    await approving
    assert (await rested(http, interrupted))["status"] == "waiting"
    return worker, to_file, to_call


async def main():
    async with scratch_desk() as (commands, model):
        _, api = await commands.serve("api", "--port", 0)
        worker, _ = await commands.serve("worker")
        to_files, to_calls = [], []
        async with http_client(api.address) as http:
            for _ in range(TRIALS):
                worker, to_file, to_call = await trial(commands, model, http, worker)
                to_files.append(to_file)
                to_calls.append(to_call)
    decided = report("New worker ready to approved file", to_files, 3, judged_by=max)
    return report("Kill to model call restarted", to_calls, 20, judged_by=max) and decided


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
