"""A batch of briefs against a provider that limits its rate, and may be down for a while, on a busy machine."""

import argparse
import asyncio
import math
import os
import sys
import threading
import time
from collections import Counter
from contextlib import AsyncExitStack, closing

from benchmarks.harness import http_client, scratch_desk, start
from copydesk.record.database import Record
from tests.support.mock_model import fails
from tests.support.rate_limits import FixedWindow, SlidingWindow, TokenBucket

LIMITS = {"sliding": SlidingWindow, "fixed": FixedWindow, "bucket": TokenBucket}
_REPLY_SECONDS = 2
_OUTAGE_BEGINS = 90
_SINGLE_ARTICLE_AT = 150
_MOST_REFUSED = 0.15


class LimitedProvider:
    def __init__(self, usual, options):
        self._usual, self._options = usual, options
        self._limit, self._lock = LIMITS[options.limit](options.rate, 60), threading.Lock()
        self.began, self.statuses = time.monotonic(), Counter()

    def __call__(self, exchange):
        with self._lock:
            now = time.monotonic() - self.began
            is_down = _OUTAGE_BEGINS <= now < _OUTAGE_BEGINS + self._options.outage
            wait = 0 if is_down else self._limit(now)
            self.statuses[503 if is_down else 429 if wait else 200] += 1
        if is_down:
            fails(503, "Service unavailable")(exchange)
        elif wait:
            fails(429, "Slow down", {"Retry-After": math.ceil(wait)} if self._options.retry_after else {})(exchange)
        else:
            time.sleep(_REPLY_SECONDS)
            self._usual[exchange.agent](exchange)


def _sql(record, query):
    with record.transaction() as db:
        return db.exec_driver_sql(query).all()


async def _keep_a_core_busy(stack):
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", "while True: pass")
    stack.push_async_callback(process.wait)
    stack.callback(process.kill)


async def _seconds_for_a_single_article(http, after):
    await asyncio.sleep(after)
    began, run = time.monotonic(), await start(http, auto_title=True)
    while run["status"] == "working":
        run = (await http.get(f"/v1/runs/{run['id']}", params={"wait": 50})).json()
    return time.monotonic() - began


async def measure(options):
    async with scratch_desk() as (commands, model), AsyncExitStack() as stack:
        _, desk = await commands.serve("up", "--port", 0)
        http = await stack.enter_async_context(http_client(desk.address))
        record = stack.enter_context(closing(Record.open(commands.desk)))
        for _ in range(options.busy):
            await _keep_a_core_busy(stack)
        provider = LimitedProvider(model.usual, options)
        model.usual = dict.fromkeys(model.usual, provider)

        single = asyncio.create_task(_seconds_for_a_single_article(http, _SINGLE_ARTICLE_AT + options.outage))
        for first in range(0, options.briefs, 20):
            numbers = range(first, min(first + 20, options.briefs))
            await asyncio.gather(*(start(http, brief=f"Tea {n}", auto_title=True, batch="load") for n in numbers))
        while _sql(record, "SELECT 1 FROM runs WHERE status = 'working' LIMIT 1"):  # noqa: ASYNC110
            await asyncio.sleep(2)
        seconds, single_seconds = time.monotonic() - provider.began, await single

        ((halted,),) = _sql(record, "SELECT count(*) FROM runs WHERE status = 'halted'")
        ((kept,),) = _sql(record, "SELECT count(*) FROM usage WHERE state = 'done'")
        ((events,),) = _sql(record, "SELECT max(n) FROM (SELECT count(*) AS n FROM events GROUP BY run)")
    requests, replies = provider.statuses.total(), provider.statuses[200]
    refused = (requests - replies) / requests
    print(
        f"{options.briefs} briefs in {seconds:.0f} s: {halted} halted; {requests - replies} of {requests} requests "
        f"refused ({refused:.1%}), {provider.statuses[503]} of them in the outage; {replies - kept} of {replies} "
        f"replies lost; at most {events} events in a run; a single article meanwhile took {single_seconds:.0f} s; "
        f"load average {os.getloadavg()[2]:.1f} on {os.cpu_count()} cores."
    )
    return not halted and refused < _MOST_REFUSED and kept == replies


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("--briefs", type=int, default=300)
    parser.add_argument("--rate", type=int, default=60, help="Requests a minute.")
    parser.add_argument("--limit", choices=LIMITS, default="sliding", help="How the provider counts them.")
    parser.add_argument("--retry-after", action="store_true", help="A 429 says how long to wait.")
    parser.add_argument("--outage", type=int, default=0, help="Seconds for which every request gets 503.")
    parser.add_argument("--busy", type=int, default=2, help="Processes that spin meanwhile.")
    sys.exit(not asyncio.run(measure(parser.parse_args())))
