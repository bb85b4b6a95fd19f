"""How long a person waits for a command, today and in the first release. The two take turns, five times."""

import asyncio
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.harness import RELEASE, ROOT, code_of, scratch_desk

ROUNDS = 5


async def one_round(code, seconds):
    async with scratch_desk(PYTHONPATH=code, PYTHONDONTWRITEBYTECODE=None) as (copydesk, _):

        async def timed(name, *arguments, typed="", exits_with=0):
            began = time.perf_counter()
            result = await copydesk(*arguments, typed=typed)
            seconds[name].append(time.perf_counter() - began)
            assert result.code == exits_with, result.err

        await timed("`write` to its titles, on a new desk", "write", "Tea", exits_with=3)
        run = (await copydesk("write", "Coffee", "--auto-title", "--json")).json["id"]
        await timed("`inbox`", "inbox")
        await timed("`show`", "show", run)
        await timed("`approve`", "approve", run, typed="y\n")
        await copydesk("down")
        await timed("`write` to its titles, on a desk that is down", "write", "Milk", exits_with=3)


async def main():
    with tempfile.TemporaryDirectory(prefix="copydesk-") as folder:
        seconds = {code: defaultdict(list) for code in (code_of(RELEASE, Path(folder)), str(ROOT))}
        for _ in range(ROUNDS):
            for code, its_seconds in seconds.items():
                await one_round(code, its_seconds)
    release, today = seconds.values()
    print("| Command | First release, s | Today, s | Ratio |\n|---|---|---|---|")
    for name in today:
        then, now = statistics.median(release[name]), statistics.median(today[name])
        print(f"| {name} | {then:.2f} | {now:.2f} | {now / then:.2f} |")


if __name__ == "__main__":
    asyncio.run(main())
