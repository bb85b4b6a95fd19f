"""Tells when a background desk has been idle for long enough to stop."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress

from filelock import Timeout

from copydesk.client import Copydesk
from copydesk.errors import DeskError
from copydesk.record import runs
from worker import background_desk


class IdleWatch(AsyncExitStack):
    """Once `wait` returns, this holds the desk's start lock. Exit it after the worker and the API have stopped."""

    def __init__(self, copydesk: Copydesk) -> None:
        super().__init__()
        self._record, self._desk = copydesk.record, copydesk.desk
        self._started = time.time()

    async def wait(self) -> None:
        """Returns once no run has been open for `idle_seconds`."""
        desk, idle_seconds = self._desk, self._desk.settings().idle_seconds
        while True:
            with suppress(DeskError, Timeout):
                if await self._idle_for() > idle_seconds and desk.state.exists():
                    lock = background_desk.start_lock(desk)
                    await lock.acquire(timeout=0)
                    if await self._idle_for() > idle_seconds:
                        # The lock is kept, so that no command takes this desk for a running one while it stops.
                        self.push_async_callback(lock.release)
                        return
                    await lock.release()
            await asyncio.sleep(1)

    async def _idle_for(self) -> float:
        moments = [self._started]
        if last_run := await self._record.read(runs.last_activity):
            moments.append(last_run.timestamp())
        with suppress(FileNotFoundError):
            moments.append(background_desk.last_use_file(self._desk).stat().st_mtime)
        return time.time() - max(moments)
