"""Starts a desk in the background when a command needs one, so that runs go on after the command has ended."""

import os
import sys
from contextlib import suppress
from typing import Protocol

from cli.clients import Clients
from cli.ui.terminal import Terminal
from copydesk.config import fingerprints, pid_files
from copydesk.config.agent import needs_embedded_model
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.models.requests import Channel
from worker import background_desk
from worker.embedded import processes, servers


class Command(Protocol):
    """The part of a `Session` that starting a desk needs."""

    terminal: Terminal
    channel: Channel

    @property
    def desk(self) -> Desk: ...

    @property
    def clients(self) -> Clients: ...


async def ensure_desk(command: Command, *, needs_model: bool) -> None:
    """`needs_model` says whether this command may lead to a model call."""
    desk, terminal = command.desk, command.terminal
    async with background_desk.start_lock(desk):
        await servers.restart_if_database_moved(desk, terminal)
        await servers.wait_while_starting(desk)
        current = background_desk.find(desk)
        if current is None and pid_files.first(desk, *pid_files.OWN_PARTS):
            return  # Someone runs this desk in the foreground.
        uses_local_model = needs_embedded_model(desk) if needs_model else _has_no_endpoint(desk)
        # A command that calls no model may come from a shell with no keys. A restart would take the desk's keys away.
        may_restart = needs_model or not uses_local_model
        if current and may_restart and current.fingerprint != fingerprints.of_everything(desk):
            terminal.note("The code, settings or keys have changed, so the background desk is restarting.")
            await background_desk.stop(desk, current)
            current = None
        try:
            # A new desk also gets the local model if that takes no download, since its other runs may need it.
            if uses_local_model and (needs_model or (current is None and await servers.has_model(desk))):
                if current is None:
                    await _reach_temporal(command)  # So that a fault there is not found only after a long download.
                await servers.ensure_model(desk, terminal)
            if current is None:
                current = await _spawn(command)
                terminal.note("Started a desk in the background; `copydesk down` stops it.")
                say_addresses(command, current)
        except BaseException:
            await servers.stop_if_unused(desk)
            raise
        background_desk.last_use_file(desk).touch()


def _has_no_endpoint(desk: Desk) -> bool:
    with suppress(Unavailable):
        return needs_embedded_model(desk)
    return False


async def _reach_temporal(command: Command) -> None:
    from copydesk.temporal import connection

    await servers.ensure_temporal(command.desk, command.terminal)
    await connection.connect(command.desk, connection.target_of(command.desk))


async def _spawn(command: Command) -> Announcement:
    desk = command.desk
    desk.settings()  # Raises for broken settings, which the desk could only put in its log.
    log = desk.folder("logs") / "desk.log"
    # With -P, Python does not import a folder called `api` or `cli` from the working directory in place of ours.
    arguments = [sys.executable, "-P", "-m", "cli", "up", "--background"]
    process = processes.spawn(arguments, log, os.environ | {"COPYDESK_HOME": str(desk.home)})
    warn_if_tied_to_client(command, process.pid)

    async def is_ready() -> bool:
        part = background_desk.find(desk)
        return part is not None and part.ready

    try:
        # The desk takes seconds to import its code. Meanwhile this process does the rest, and can show how that goes.
        await _reach_temporal(command)
        command.clients.open_local()
        await processes.wait_until_ready("The desk", log, lambda: process.poll() is None, is_ready)
    except BaseException:
        process.kill()  # It has no work yet, and may not have announced itself to the next command.
        raise
    started = background_desk.find(desk)
    assert started is not None
    return started


def warn_if_tied_to_client(command: Command, pid: int) -> None:
    """Windows puts many programs in jobs that do no harm, so this is said only to an MCP client."""
    if command.channel == "mcp" and processes.is_in_a_job(pid):
        command.terminal.warn(
            "This MCP client keeps what it starts in a Windows Job Object, so the desk may stop when the client does. "
            "Nothing is lost, but runs then stand still. To avoid that, run `copydesk up` in a terminal first."
        )


def say_addresses(command: Command, part: Announcement) -> None:
    if part.address:
        url = command.desk.settings().public_url or part.address
        command.terminal.note(f"Inbox: {url}, API docs {url}/docs")
    server = pid_files.first(command.desk, "temporal")
    ui = f", Web UI {server.ui}" if server and server.address == part.temporal else ""
    command.terminal.note(f"Temporal: {part.temporal}{ui}")
