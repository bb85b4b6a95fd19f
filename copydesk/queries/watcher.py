"""Wakes those who wait for a run. However many wait, a process makes one small query at a time."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from typing import TypeVar

from copydesk.errors import Unavailable
from copydesk.record import events
from copydesk.record.database import Record

# A commit in this process wakes waiters at once. One in another process is seen within this time.
_POLL_SECONDS = 0.025
_RECHECK_SECONDS = 1.0

T = TypeVar("T")


class Watcher:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._waiters: defaultdict[str, dict[asyncio.Event, Collection[str]]] = defaultdict(dict)
        self._committed = asyncio.Event()
        self._polling: asyncio.Task[None] | None = None
        record.on_commit.append(self._committed.set)

    async def until(
        self, run: str, check: Callable[[], Awaitable[T | None]], seconds: float, types: Collection[str] = ()
    ) -> T | None:
        """The first answer of `check` that is not None, asking at each new event of the run: of these types, if any."""
        deadline = time.monotonic() + seconds
        changed = asyncio.Event()
        self._waiters[run][changed] = types
        if self._polling is None or self._polling.done():
            self._polling = asyncio.create_task(self._poll())
        try:
            while (answer := await check()) is None and (left := deadline - time.monotonic()) > 0:
                await _wait(changed, min(left, _RECHECK_SECONDS))
            return answer
        finally:
            del self._waiters[run][changed]
            if not self._waiters[run]:
                del self._waiters[run]

    async def _poll(self) -> None:
        with suppress(Unavailable):  # Each waiter meets the same fault in its own check, and reports it.
            seen = await self._record.lookup(events.latest)
            for waiters in self._waiters.values():  # They may have missed an event before that read.
                for waiter in waiters:
                    waiter.set()
            while self._waiters:
                await _wait(self._committed, _POLL_SECONDS)
                for event in await self._record.lookup(events.since, seen):
                    seen = event.id
                    for waiter, types in self._waiters.get(event.run, {}).items():
                        if not types or event.type in types:
                            waiter.set()


async def _wait(flag: asyncio.Event, seconds: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await flag.wait()
    flag.clear()
