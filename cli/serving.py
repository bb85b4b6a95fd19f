"""`up`, `worker` and `api`: the parts of a desk, run until a signal asks them to stop."""

import asyncio
import gc
import signal
import socket
import sys
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any, Literal

from cli import background
from cli.exits import Exit
from cli.idleness import Idleness
from cli.logs import set_up_logging
from cli.session import Session
from copydesk.client import Copydesk
from copydesk.common.periodic import every
from copydesk.config import pid_files
from copydesk.config.agent import needs_embedded_model
from copydesk.errors import DeskError
from copydesk.record import hosts
from copydesk.temporal import connection
from worker.embedded import ports, servers
from worker.sweeper import Sweeper


async def serve(
    session: Session,
    part: Literal["desk", "worker", "api"],
    host: str,
    port: int | None,
    in_background: bool,
    metrics: str | None = None,
) -> Exit:
    desk, stack = session.desk, session.cleanup
    set_up_logging(session)
    session.say_which_desk(local=True)
    if metrics or part != "worker":
        connection.serve_metrics_at(metrics or f"127.0.0.1:{ports.any_free()}")
    desk.settings()  # Broken ones are said before anything starts.
    copydesk = Copydesk(desk)
    stack.push_async_callback(copydesk.aclose)
    signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGINT))  # Until there is work to drain.

    if desk.database_url:
        for fence in (desk.output, desk.sources):
            await copydesk.record.write(hosts.claim_folder, fence)
    if not in_background:
        async with background.start_lock(desk):
            if current := background.background_desk(desk):
                session.terminal.say("Taking over from the background desk.")
                await background.retire(desk, current)
    listener = None if part == "worker" else stack.enter_context(await _listen(copydesk, host, port))

    idle = await stack.enter_async_context(Idleness(copydesk))

    # Announced before the servers are needed, so that a part which is leaving does not stop them.
    stack.push_async_callback(servers.stop_if_unused, desk)
    own = pid_files.announce(desk, part, background=in_background)
    stack.callback(pid_files.withdraw, desk, own)
    await servers.ensure_temporal(desk, session.terminal)
    _, target = await copydesk.dispatcher.connect()
    if part != "api" and not in_background and needs_embedded_model(desk):
        await servers.ensure_model(desk, session.terminal)

    parts = _Parts()
    async with AsyncExitStack() as shutdown:
        shutdown.push_async_callback(parts.end)
        address = await _start_api(copydesk, listener, parts, shutdown) if listener else None
        if part != "api":
            await _start_worker(copydesk, parts, shutdown)
        parts.add(Sweeper(copydesk.record, copydesk.dispatcher).keep_sweeping())
        parts.add(servers.supervise(desk, session.terminal, target, own, stack))
        if in_background:
            parts.add(idle.wait())
        parts.stop_on_signals()
        gc.freeze()  # What has been imported stays, so the collector need not walk it again and again.
        # Few young passes, but many of them full: a run that leaves the worker's cache is an old cycle of 50 kB.
        gc.set_threshold(20_000, 1, 1)
        announcement = pid_files.announce(
            desk,
            part,
            ready=True,
            address=address,
            background=in_background,
            fingerprint=background.fingerprint_of(desk) if in_background else None,
            temporal=target.address,
            namespace=target.namespace,
            task_queue=target.task_queue,
        )
        background.say_addresses(session, announcement)
        session.terminal.say(f"The {part} is ready. Ctrl-C stops it, and loses nothing.", "green")
        await parts.until_one_ends()
        session.terminal.say("Stopping, once the model calls under way have finished. Ctrl-C again stops at once.")
    return Exit.DONE


class _Parts:
    """Tasks that should run for ever. When one ends, for whatever reason, the process does."""

    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[Any]] = []

    def add(self, work: Coroutine[Any, Any, object]) -> asyncio.Task[Any]:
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

    async def until_one_ends(self) -> None:
        ended, _ = await asyncio.wait(self._tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in ended:
            task.result()

    async def end(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


async def _listen(copydesk: Copydesk, host: str, port: int | None) -> socket.socket:
    from api.server import listen

    chosen = ports.kept_port(copydesk.desk, "api", prefer=pid_files.DEFAULT_PORT) if port is None else port
    try:
        listener = await listen(copydesk, host, chosen)
    except DeskError as error:
        if port is not None or error.code != "port_busy":
            raise
        listener = await listen(copydesk, host, ports.any_free())  # Another desk took it in the same instant.
    ports.keep(copydesk.desk, "api", listener.getsockname()[1])
    return listener


async def _start_api(copydesk: Copydesk, listener: socket.socket, parts: _Parts, shutdown: AsyncExitStack) -> str:
    from api.server import Server, address_of

    server = Server(copydesk)
    serving = parts.add(server.serve([listener]))

    async def stop() -> None:
        server.should_exit = True
        await asyncio.wait([serving])

    shutdown.push_async_callback(stop)
    return address_of(listener)


async def _start_worker(copydesk: Copydesk, parts: _Parts, shutdown: AsyncExitStack) -> None:
    from worker.notices.notifier import Notifier
    from worker.wiring import built_worker

    if copydesk.desk.database_url:  # On one host, the process itself can be seen.
        parts.add(every(hosts.BEAT_SECONDS, "The beat", lambda: copydesk.record.write(hosts.note_a_worker)))
    parts.add(Notifier(copydesk.desk, copydesk.record).keep_sending())
    worker = await shutdown.enter_async_context(built_worker(copydesk))
    working = parts.add(worker.run())

    async def drain() -> None:
        if not working.done():
            await worker.shutdown()

    shutdown.push_async_callback(drain)
