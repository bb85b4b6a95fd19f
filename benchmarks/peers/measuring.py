"""Measures one contender, in a fresh process. CPU and memory are of this process and all that it starts."""

import asyncio
import importlib
import json
import statistics
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import psutil

from benchmarks.peers.model import SLOW_SECONDS

_NUMBERS = count()


def processes():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def cpu_seconds():
    return sum(sum(process.cpu_times()[:2]) for process in processes())


async def timed(contender, brief="Tea"):
    """Seconds for the whole article, and from its approval to its file."""
    number, began = next(_NUMBERS), time.perf_counter()
    run = await contender.to_the_last_gate(f"{brief}, part {number}", f"Tea {number}")
    approving = time.perf_counter()
    file = await contender.approve(run)
    ended = time.perf_counter()
    assert file.stat().st_size > 3000
    return ended - began, ended - approving


async def in_parallel(contender, people, each, brief="Tea"):
    async def person():
        for _ in range(each):
            await timed(contender, brief)

    began = time.perf_counter()
    await asyncio.gather(*(person() for _ in range(people)))
    return time.perf_counter() - began


async def main(name, url, slow):
    with tempfile.TemporaryDirectory(prefix="copydesk-") as folder:
        async with importlib.import_module(f"benchmarks.peers.on_{name}").contender(url, Path(folder)) as contender:
            await in_parallel(contender, 5, 2)
            alone = [await timed(contender) for _ in range(20)]
            cpu = cpu_seconds()
            figures = {
                "per_second": 120 / await in_parallel(contender, 20, 6),
                "cpu_ms": (cpu_seconds() - cpu) / 120 * 1000,
                "memory_mb": sum(process.memory_info().rss for process in processes()) / 1e6,
                "one_ms": statistics.median(whole for whole, _ in alone) * 1000,
                "approval_ms": statistics.median(last for _, last in alone) * 1000,
                "events": await contender.history_events(),
            }
            cpu = cpu_seconds()
            await in_parallel(contender, 20, 2, "Tea, token by token")
            figures["streamed_cpu_ms"] = (cpu_seconds() - cpu) / 40 * 1000
            if slow:
                figures["slow_ratio"] = await in_parallel(contender, 200, 1, "Tea, slowly") / (3 * SLOW_SECONDS)
                figures["late_verdicts"] = getattr(contender, "late_verdicts", None)
    print(json.dumps({name: figure and round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], sys.argv[2], "slow" in sys.argv))
