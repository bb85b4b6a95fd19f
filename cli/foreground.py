"""Runs the worker, the API or both in this process, until a signal asks them to stop."""

import asyncio
import gc
import signal
import socket
from contextlib import AsyncExitStack
from typing import Literal

from cli import background
from cli.exits import Exit
from cli.logs import set_up_logging
from cli.session import Session
from copydesk.client import Copydesk
from copydesk.config import fingerprints, pid_files
from copydesk.config.agent import needs_embedded_model
from copydesk.errors import DeskError
from copydesk.record import hosts
from copydesk.temporal import connection
from worker import background_desk
from worker.embedded import ports, servers
from worker.idle import IdleWatch
from worker.process import ServiceTasks, start_worker
from worker.sweeper import Sweeper


async def serve(
    session: Session,
    part: Literal["desk", "worker", "api"],
    *,
    host: str = "",
    port: int | None = None,
    in_background: bool = False,
    metrics: str | None = None,
) -> Exit:
    stack = session.cleanup
    set_up_logging(session)
    session.say_which_desk(local=True)
    if metrics or part != "worker":
        connection.serve_metrics_at(metrics or f"127.0.0.1:{ports.any_free()}")
    session.desk.settings()  # Raises for broken settings before anything starts.
    desk = session.desk.to_serve()
    code = fingerprints.of_code_and_record(desk)
    copydesk = Copydesk(desk)
    stack.push_async_callback(copydesk.aclose)
    # Until the worker runs there is nothing to drain, so SIGTERM interrupts at once, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.getsignal(signal.SIGINT))

    if desk.database_url:
        for fence in (desk.output, desk.sources):
            await copydesk.record.write(hosts.claim_folder, fence)
    if not in_background:
        async with background_desk.start_lock(desk):
            if current := background_desk.find(desk):
                session.terminal.note("Taking over from the background desk.")
                await background_desk.stop(desk, current)
    listener = None if part == "worker" else stack.enter_context(await _listen(copydesk, host, port))

    idle = await stack.enter_async_context(IdleWatch(copydesk))

    # The last process to exit stops the embedded servers. Announcing this one early keeps another from doing so now.
    stack.push_async_callback(servers.stop_if_unused, desk)
    own = pid_files.announce(desk, part, background=in_background)
    stack.callback(pid_files.withdraw, desk, own)
    await servers.ensure_temporal(desk, session.terminal)
    _, target = await copydesk.dispatcher.connect()
    if part != "api" and not in_background and needs_embedded_model(desk):
        await servers.ensure_model(desk, session.terminal)

    tasks = ServiceTasks()
    async with AsyncExitStack() as shutdown:
        shutdown.push_async_callback(tasks.cancel_all)
        address = await _start_api(copydesk, listener, tasks, shutdown) if listener else None
        if part != "api":
            await start_worker(copydesk, tasks, shutdown)
        tasks.add(Sweeper(copydesk.record, copydesk.dispatcher).keep_sweeping())
        tasks.add(servers.supervise(desk, session.terminal, target, own, stack))
        if in_background:
            tasks.add(idle.wait())
        tasks.stop_on_signals()
        gc.freeze()  # What has been imported stays, so the collector need not walk it again and again.
        # Collect seldom, but often in full. Each run that leaves the worker's cache is a 50 kB reference cycle in the
        # oldest generation, which only a full collection frees.
        gc.set_threshold(20_000, 1, 1)
        announcement = pid_files.announce(
            desk,
            part,
            ready=True,
            address=address,
            background=in_background,
            code=code,
            fingerprint=fingerprints.of_everything(desk, code) if in_background else None,
            temporal=target.address,
            namespace=target.namespace,
            task_queue=target.task_queue,
        )
        background.say_addresses(session, announcement)
        session.terminal.note(f"The {part} is ready. Ctrl-C stops it, and loses nothing.", "green")
        await tasks.wait_for_first_exit()
        session.terminal.note("Stopping, once the model calls under way have finished. Ctrl-C again stops at once.")
    return Exit.DONE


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


async def _start_api(copydesk: Copydesk, listener: socket.socket, tasks: ServiceTasks, shutdown: AsyncExitStack) -> str:
    from api.server import Server, address_of

    server = Server(copydesk)
    serving = tasks.add(server.serve([listener]))

    async def stop() -> None:
        server.should_exit = True
        await asyncio.wait([serving])

    shutdown.push_async_callback(stop)
    return address_of(listener)
