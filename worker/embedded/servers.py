"""The embedded servers belong to the desk, not to a process: any part starts them, and the last one stops them."""

import asyncio
import logging
from contextlib import AsyncExitStack
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from filelock import AsyncFileLock

from copydesk.config import pid_files
from copydesk.config.local_models import CATALOGUE, DEFAULT, FALLBACK, LocalModel
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.errors import DeskError, Unavailable
from worker.embedded import ollama, ports, processes, programs, temporal_server
from worker.embedded.cache import cache_folder
from worker.embedded.terminal import Terminal

if TYPE_CHECKING:  # A command starts its desk before it imports Temporal's SDK, which is slow.
    from copydesk.temporal.connection import Target

log = logging.getLogger(__name__)


def _lock(desk: Desk) -> AsyncFileLock:
    return AsyncFileLock(desk.folder() / "servers.lock")


async def ensure_temporal(desk: Desk, terminal: Terminal) -> Announcement | None:
    """The embedded server, unless the desk uses another."""
    from copydesk.temporal import connection, tracing

    tracing.interceptors(desk)  # A missing extra is said now, and not taken for a server that is slow to answer.
    if connection.outside_address(desk) is not None:
        return None
    async with _lock(desk):
        return await temporal_server.ensure(desk, terminal)


async def restart_if_database_moved(desk: Desk, terminal: Terminal) -> Announcement | None:
    """The new server, if one was started."""
    server = pid_files.first(desk, "temporal")
    if server is None or not temporal_server.has_lost_its_database(desk, server):
        return None
    terminal.note("Temporal's database was moved or deleted, so Temporal is restarting.")
    return await ensure_temporal(desk, terminal)


async def wait_while_starting(desk: Desk) -> None:
    """Another process holds the lock until the server that it is starting answers."""
    async with _lock(desk):
        return


async def has_model(desk: Desk) -> bool:
    """Whether `ensure_model` can do without a download."""
    named = CATALOGUE.get(desk.variables().get("COPYDESK_MODEL", ""))
    stored = await _stored_models()
    return not stored.isdisjoint([named] if named else [DEFAULT, FALLBACK])


async def _stored_models() -> set[LocalModel]:
    if (program := programs.find("ollama")) is None:
        return set()
    # The log is not the desk's, since asking must not make a desk.
    async with ollama.temporary_server(program, cache_folder("logs") / "ollama.log") as address:
        return await ollama.stored_models(address)


async def ensure_model(desk: Desk, terminal: Terminal) -> None:
    wanted = desk.variables().get("COPYDESK_MODEL")
    if (server := pid_files.first(desk, "ollama")) and wanted in (None, server.model):
        return
    from worker.embedded.model_download import ready_model  # The hub's library is slow to import.

    if reason := programs.why_ollama_is_passed_over():
        terminal.note(reason)
    await _serve_model(desk, await ready_model(desk, terminal), terminal)


async def _serve_model(desk: Desk, model: LocalModel, terminal: Terminal) -> Announcement:
    program, log_file = await programs.find_or_install("ollama", desk, terminal), desk.folder("logs") / "ollama.log"
    async with _lock(desk):
        server = pid_files.first(desk, "ollama")
        if server is None or server.model != model.name:
            if server:
                await asyncio.to_thread(server.stop, 10)
            port = ports.kept_port(desk, "ollama")
            process = ollama.serve(program, f"127.0.0.1:{port}", log_file, context_tokens=model.context_tokens)
            server = pid_files.announce(desk, "ollama", process.pid, address=f"127.0.0.1:{port}", model=model.name)
        address = server.address or ""
        await processes.wait_until_ready("Ollama", log_file, server.process, lambda: ollama.answers(address))
        return server


async def supervise(
    desk: Desk, terminal: Terminal, target: "Target", own: Announcement, cleanup: AsyncExitStack
) -> NoReturn:
    """Starts again any server that was running and has died. It raises once this process can no longer serve."""
    seen = _running_servers(desk)
    while True:
        await asyncio.sleep(1)
        if _is_gone(desk, own):
            cleanup.push_async_callback(stop, list(seen.values()))  # Their announcements may have gone too.
            raise desk.gone()
        if not Path(__file__).exists():  # noqa: ASYNC240
            raise Unavailable("desk_gone", "copydesk's own files were moved or deleted; start it again.")
        alive = _running_servers(desk)
        seen |= alive
        if target.embedded and "temporal" in alive and alive["temporal"].address != target.address:
            problem = f"Another program took {target.address} while Temporal was down; start this process again."
            raise Unavailable("temporal_moved", problem)
        try:
            # Each is noted as it starts, so that it is stopped even if the folder has gone by then.
            if restarted := await restart_if_database_moved(desk, terminal):
                seen["temporal"] = restarted
            for part in seen.keys() - alive.keys():
                log.warning("The embedded %s has stopped; starting it again.", part)
                seen[part] = await _start_again(desk, seen[part], terminal)
        except DeskError as error:
            if not _is_gone(desk, own):
                log.error("%s", error.detail)
                await asyncio.sleep(5)


def _is_gone(desk: Desk, own: Announcement) -> bool:
    return not (pid_files.is_of(desk, own) and desk.has_record)


async def _start_again(desk: Desk, dead: Announcement, terminal: Terminal) -> Announcement:
    if dead.model:
        return await _serve_model(desk, CATALOGUE[dead.model], terminal)
    return await ensure_temporal(desk, terminal) or dead


def _running_servers(desk: Desk) -> dict[str, Announcement]:
    return {server.part: server for server in pid_files.alive(desk, *pid_files.SERVERS)}


async def stop_if_unused(desk: Desk) -> None:
    if pid_files.alive(desk, *pid_files.SERVERS):
        async with _lock(desk):
            if not pid_files.alive(desk, *pid_files.OWN_PARTS):
                await stop(pid_files.alive(desk, *pid_files.SERVERS))


async def stop(servers: list[Announcement]) -> None:
    # Every commit is on disk already, so a server that lingers over idle connections is safe to kill.
    await asyncio.gather(*(asyncio.to_thread(server.stop, 3) for server in servers))
