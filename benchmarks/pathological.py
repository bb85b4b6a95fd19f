"""Drafts that are made to be hard, in each format, at a size and at ten times it: `python -m benchmarks.pathological`.

Each is an edit on a running desk. The time and memory are the desk's and its helper processes', without Temporal's.
"""

import asyncio
import sys
import time
from contextlib import suppress

import psutil

from benchmarks.harness import decide, http_client, rested, scratch_desk, start
from copydesk.editorial.formats.render import EXTENSIONS

DRAFTS = {
    "list items": (2_440, lambda count: "1. One more item in a very long list, too\n" * count),
    "asterisks": (5_000, lambda count: "*" * count + "a"),
    "asterisks between letters": (5_000, lambda count: "*a" * count),
    "table rows": (2_000, lambda count: "| a | b |\n|---|---|\n" + "| Green tea | 120 kg |\n" * count),
}
FAILURES = ("checks.failed", "format.failed", "format.unchecked")


class Meter:
    """Samples the desk while one draft is worked on."""

    def __init__(self, desk, http):
        self._desk, self._http = desk, http
        self._first, self._last = self._cpu_by_process(), {}
        self.megabytes = self.slowest_health = 0

    def _processes(self):
        return [self._desk, *(child for child in self._desk.children() if "temporal" not in child.name())]

    def _cpu_by_process(self):
        seconds = {}
        with suppress(psutil.NoSuchProcess):
            for process in self._processes():
                seconds[process.pid] = sum(process.cpu_times()[:2])
        return seconds

    @property
    def cpu_seconds(self):
        self._last |= self._cpu_by_process()
        return sum(seconds - self._first.get(pid, 0) for pid, seconds in self._last.items())

    async def watch_memory(self):
        while True:
            with suppress(psutil.NoSuchProcess):
                self.megabytes = max(self.megabytes, *(each.memory_info().rss / 1e6 for each in self._processes()))
            self._last |= self._cpu_by_process()
            await asyncio.sleep(0.05)

    async def watch_health(self):
        while True:
            began = time.perf_counter()
            (await self._http.get("/healthz")).raise_for_status()
            self.slowest_health = max(self.slowest_health, time.perf_counter() - began)
            await asyncio.sleep(0.5)


async def measured(desk, http, form, content):
    """From the edit to the page of its gate."""
    run = await rested(http, await start(http, title="Tea", format=form))
    meter = Meter(desk, http)
    async with asyncio.TaskGroup() as watchers:
        watching = [watchers.create_task(meter.watch_memory()), watchers.create_task(meter.watch_health())]
        await decide(http, run, "edit", content=f"# Tea\n\n{content}\n")
        while (run := await rested(http, run))["status"] == "working":
            pass
        page = (await http.get(f"/runs/{run['id']}")).raise_for_status()
        for watcher in watching:
            watcher.cancel()
    gave_up = [found["code"] for found in run["gate"]["findings"] if found["code"] in FAILURES]
    gave_up += ["page as typed"] * ('<div class="source lines"># Tea' in page.text)
    return f"{meter.cpu_seconds:.1f} s, {meter.megabytes:.0f} MB, /healthz {meter.slowest_health:.2f} s {gave_up or ''}"


async def main(names):
    async with scratch_desk() as (commands, _):
        process, announced = await commands.serve("up", "--port", 0)
        async with http_client(announced.address) as http:
            for name in names or DRAFTS:
                count, draft = DRAFTS[name]
                for form in EXTENSIONS:
                    for size in (count, 10 * count):
                        # Each text is new to the desk, which remembers the layout of one that it has seen.
                        result = await measured(psutil.Process(process.pid), http, form, f"{draft(size)}\n\n{form}")
                        print(f"{size:,} {name}, {form}: {result}", flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
