"""The long-lived tasks of a desk's process, and the worker's share of them."""

import asyncio
import signal
import sys
from collections.abc import Coroutine
from contextlib import AsyncExitStack

from copydesk.client import Copydesk
from copydesk.common.periodic import every
from copydesk.record import hosts


class ServiceTasks:
    """Tasks that should run for ever. When one ends, for whatever reason, the process does."""

    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[object]] = []

    def add(self, work: Coroutine[object, None, object]) -> asyncio.Task[object]:
        self._tasks.append(asyncio.create_task(work))
        return self._tasks[-1]

    def stop_on_signals(self) -> None:
        asked, loop = asyncio.Event(), asyncio.get_running_loop()

        def stop(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C is a kill, which a desk survives too.
            loop.call_soon_threadsafe(asked.set)

        signal.signal(signal.SIGINT, stop)
        signal.signal(signal.SIGTERM, stop)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
            signal.signal(signal.SIGHUP, stop)
        self.add(asked.wait())

    async def wait_for_first_exit(self) -> None:
        ended, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            task.result()

    async def cancel_all(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def start_worker(copydesk: Copydesk, tasks: ServiceTasks, shutdown: AsyncExitStack) -> None:
    # Imported here, because a process that serves only the API needs none of this.
    from worker.judging import Judging
    from worker.notices.notifier import Notifier
    from worker.wiring import built_worker

    if copydesk.desk.database_url:  # Other hosts cannot see this process, so it reports to the record.
        tasks.add(every(hosts.BEAT_SECONDS, "The beat", lambda: copydesk.record.write(hosts.note_a_worker)))
    tasks.add(Notifier(copydesk.desk, copydesk.record).keep_sending())
    tasks.add(Judging(copydesk.desk, copydesk.record).keep_judging())
    worker = await shutdown.enter_async_context(built_worker(copydesk))
    working = tasks.add(worker.run())

    async def drain() -> None:
        if not working.done():
            await worker.shutdown()

    shutdown.push_async_callback(drain)
