"""The background desk: started by the first command that needs one, so that timers fire after it has ended."""

import asyncio
import os
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path

from filelock import AsyncFileLock

from cli.exits import Exit
from cli.session import Session
from copydesk.common.text import fingerprint
from copydesk.config import pid_files
from copydesk.config.agent import needs_embedded_model
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.errors import DeskError, Unavailable
from copydesk.temporal import connection
from worker.embedded import processes, servers

_PACKAGES = ("activities", "api", "cli", "copydesk", "worker", "workflows")
_DESK_VARIABLES = ("OPENAI_", "TEMPORAL_", "COPYDESK_MODEL", "COPYDESK_TASK_QUEUE", "COPYDESK_DATABASE_URL")


def start_lock(desk: Desk) -> AsyncFileLock:
    """Held while a background desk is started or stopped, so that two commands at once start one."""
    return AsyncFileLock(desk.folder() / "start.lock")


def fingerprint_of(desk: Desk) -> str:
    root, settings = Path(__file__).parents[1], desk.settings()
    files = [
        file
        for package in _PACKAGES
        for file in (root / package).rglob("*")
        if file.suffix in (".py", ".toml", ".html", ".po")
    ]
    named = {agent.api_key_env for agent in settings.agents.values()}
    keys = {
        name: value for name, value in desk.variables().items() if name.startswith(_DESK_VARIABLES) or name in named
    }
    code = sorted((str(file), file.stat().st_mtime_ns) for file in files)
    return fingerprint([code, settings.model_dump(mode="json"), ascii(sorted(keys.items()))])


def background_desk(desk: Desk) -> Announcement | None:
    return next((part for part in pid_files.alive(desk, "desk") if part.background), None)


async def retire(desk: Desk, part: Announcement) -> None:
    drain = 30.0
    with suppress(DeskError):  # Broken settings must not keep a desk from being stopped.
        drain = desk.settings().drain_seconds
    await asyncio.to_thread(part.stop, drain + 15)


async def ensure_desk(session: Session, *, model: bool) -> None:
    """`model` says whether this command may lead to a model call."""
    desk, terminal = session.desk, session.terminal
    async with start_lock(desk):
        await servers.restart_if_astray(desk, terminal)
        current = background_desk(desk)
        if current is None and pid_files.first(desk, *pid_files.OWN_PARTS):
            return  # Someone runs this desk by hand.
        local_model = needs_embedded_model(desk) if model else _has_no_endpoint(desk)
        # A shell with no keys in it may approve a draft without taking the keys from a desk that has them.
        if current and current.fingerprint != fingerprint_of(desk) and (model or not local_model):
            terminal.say("The code, settings or keys have changed, so the background desk is restarting.")
            await retire(desk, current)
            current = None
        try:
            if current is None:
                await servers.ensure_temporal(desk, terminal)
                await connection.connect(desk, connection.target_of(desk))
            if local_model and (model or (current is None and await servers.has_model(desk))):
                await servers.ensure_model(desk, terminal)
            if current is None:
                current = await _spawn(session)
                terminal.say("Started a desk in the background; `copydesk down` stops it.")
                say_addresses(session, current)
        except BaseException:
            await servers.stop_if_unused(desk)
            raise
        (desk.state / "wanted").touch()  # Keeps an idle desk from leaving before this command has used it.


def _has_no_endpoint(desk: Desk) -> bool:
    with suppress(Unavailable):
        return needs_embedded_model(desk)
    return False


async def _spawn(session: Session) -> Announcement:
    desk = session.desk
    log = desk.folder("logs") / "desk.log"
    # -P: a folder called `api` or `cli` where the command was typed is not ours.
    command = [sys.executable, "-P", "-m", "cli", "up", "--background"]
    process = processes.spawn(command, log, os.environ | {"COPYDESK_HOME": str(desk.home)})
    warn_if_tied_to_client(session, process.pid)

    async def is_ready() -> bool:
        return (part := background_desk(desk)) is not None and part.ready

    try:
        await processes.wait_until_ready("The desk", log, lambda: process.poll() is None, is_ready)
    except BaseException:
        process.kill()  # It has no work yet, and may not have announced itself to the next command.
        raise
    started = background_desk(desk)
    assert started is not None
    return started


def warn_if_tied_to_client(session: Session, pid: int) -> None:
    """Windows puts many programs in jobs that do no harm, so this is said only to an MCP client."""
    if session.channel == "mcp" and processes.is_in_a_job(pid):
        session.terminal.warn(
            "This MCP client keeps what it starts in a Windows Job Object, so the desk may stop when the client does. "
            "Nothing is lost, but runs then stand still. To avoid that, run `copydesk up` in a terminal first."
        )


def say_addresses(session: Session, part: Announcement) -> None:
    if part.address:
        url = session.desk.settings().public_url or part.address
        session.terminal.say(f"Inbox: {url}, API docs {url}/docs")
    server = pid_files.first(session.desk, "temporal")
    ui = f", Web UI {server.ui}" if server and server.address == part.temporal else ""
    session.terminal.say(f"Temporal: {part.temporal}{ui}")


async def down(session: Session) -> Exit:
    desk = session.desk
    session.say_which_desk(local=True)
    was_running = pid_files.alive(desk, *pid_files.OWN_PARTS, *pid_files.SERVERS)
    if was_running:
        async with start_lock(desk):
            if part := background_desk(desk):
                await retire(desk, part)
            await servers.stop_if_unused(desk)
    if by_hand := pid_files.first(desk, *pid_files.OWN_PARTS):
        session.terminal.tell(f"Process {by_hand.pid} runs this desk in the foreground; stop it where it was started.")
    else:
        session.terminal.tell("Stopped. Open runs wait for the next start." if was_running else "Nothing is running.")
    return Exit.DONE


async def open_in_browser(session: Session) -> Exit:
    session.say_which_desk()
    await session.need_desk()
    serving = pid_files.first(session.desk, "desk", "api")
    if not (url := session.remote_url or session.desk.settings().public_url or (serving and serving.address)):
        raise Unavailable("no_api", "Only a worker is running; start the API with `copydesk api`.")
    session.terminal.tell(url)
    webbrowser.open(url)
    return Exit.DONE
