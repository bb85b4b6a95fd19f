"""A desk with 1,000 runs waiting in Temporal, and then 10,000: the worker's memory and idle CPU, and what slows."""

import asyncio
import statistics
import sys
import time

import psutil

from benchmarks.harness import decide, http_client, rested, scratch_desk, start
from copydesk.config import pid_files

IDLE_SECONDS = 30


async def fill(http, runs, total):
    async def person():
        while len(runs) < total:
            runs.append(None)
            place = len(runs) - 1
            runs[place] = await rested(http, await start(http))

    await asyncio.gather(*(person() for _ in range(20)))


async def median_ms(requests):
    seconds = []
    for request in requests:
        began = time.perf_counter()
        await request
        seconds.append(time.perf_counter() - began)
        await asyncio.sleep(0.1)  # So that each is timed alone.
    return statistics.median(seconds) * 1000


async def idle_percent(processes):
    await asyncio.sleep(5)
    for process in processes:
        process.cpu_percent()
    await asyncio.sleep(IDLE_SECONDS)
    return [process.cpu_percent() for process in processes]


async def main():
    async with scratch_desk() as (commands, model):
        (_, api), (worker, _) = await commands.serve("api", "--port", 0), await commands.serve("worker")
        processes = [psutil.Process(worker.pid), pid_files.first(commands.desk, "temporal").process()]
        runs, times = [], []
        async with http_client(api.address) as http:
            for total in (1000, 10_000):
                await fill(http, runs, total)
                model.requests.clear()
                idle, memory = await idle_percent(processes), [process.memory_info().rss / 1e6 for process in processes]
                oldest = [runs.pop(0) for _ in range(30)]  # The least likely to be in the worker's cache.
                inbox = await median_ms(http.get("/") for _ in range(30))
                times.append((inbox, decision := await median_ms(decide(http, run, "reject") for run in oldest)))
                print(
                    f"{total:,} waiting: worker {memory[0]:.0f} MB and {idle[0]:.2f}% CPU, Temporal {memory[1]:.0f} MB "
                    f"and {idle[1]:.2f}%; inbox {inbox:.1f} ms, a decision {decision:.1f} ms",
                    flush=True,
                )
    return memory[0] < 400 and idle[0] < 1 and all(late < 1.5 * early for early, late in zip(*times, strict=True))


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
