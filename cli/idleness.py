"""When a background desk has nothing left to stay for."""

import asyncio
import time
from contextlib import AsyncExitStack, suppress

from filelock import Timeout

from cli.background import start_lock
from copydesk import running
from copydesk.client import Copydesk
from copydesk.errors import DeskError
from copydesk.record import runs
from worker.embedded import servers


class Idleness(AsyncExitStack):
    """Exited last, when the worker and the API have stopped."""

    def __init__(self, copydesk: Copydesk) -> None:
        super().__init__()
        self._record, self._desk = copydesk.record, copydesk.desk
        self._started = time.time()

    async def wait(self) -> None:
        """Returns once no run has been open for `idle_seconds`, or the desk's folder is gone."""
        desk, idle_seconds = self._desk, self._desk.settings().idle_seconds
        known_servers: dict[str, running.Announcement] = {}
        while desk.state.exists() and desk.has_record:
            known_servers |= {server.part: server for server in running.alive(desk, *running.SERVERS)}
            with suppress(DeskError, Timeout):
                if await self._idle_for() > idle_seconds:
                    lock = start_lock(desk)
                    await lock.acquire(timeout=0)
                    if await self._idle_for() > idle_seconds:
                        self.push_async_callback(lock.release)  # No command may count on a desk that is leaving.
                        return
                    await lock.release()
            await asyncio.sleep(1)
        # The servers' announcements went with the folder.
        self.push_async_callback(servers.stop, list(known_servers.values()))

    async def _idle_for(self) -> float:
        moments = [self._started]
        if last_run := await self._record.read(runs.last_activity):
            moments.append(last_run.timestamp())
        with suppress(FileNotFoundError):
            moments.append((self._desk.state / "wanted").stat().st_mtime)
        return time.time() - max(moments)
