"""How long `--help` takes, and a brief to a file over HTTP with an instant model."""

import asyncio
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.harness import decide, http_client, report, rested, scratch_desk, start

WARM_UP = 3


def time_help():
    began = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("copydesk"), "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


async def time_article(http, number):
    began = time.perf_counter()
    run = await rested(http, await start(http))
    await decide(http, run, "pick", title=f"Article {number}")
    await decide(http, await rested(http, run), "approve")
    assert (await rested(http, run))["file"]
    return time.perf_counter() - began


async def time_articles():
    async with scratch_desk() as (commands, _):
        _, desk = await commands.serve("up", "--port", 0)
        async with http_client(desk.address) as http:
            return [await time_article(http, number) for number in range(WARM_UP + 50)][WARM_UP:]


if __name__ == "__main__":
    quick_help = report("copydesk --help", [time_help() for _ in range(20)], 0.3)
    quick_article = report("Brief to file over HTTP, two gates", asyncio.run(time_articles()), 0.5)
    sys.exit(not (quick_help and quick_article))
