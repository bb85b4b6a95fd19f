"""Finds and stops the desk that runs in the background, and tells whether it is out of date."""

import asyncio
from contextlib import suppress
from pathlib import Path

from filelock import AsyncFileLock

from copydesk.common.text import fingerprint
from copydesk.config import pid_files
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.errors import DeskError

_PACKAGES = ("activities", "api", "cli", "copydesk", "worker", "workflows")
_DESK_VARIABLES = ("OPENAI_", "TEMPORAL_", "COPYDESK_MODEL", "COPYDESK_TASK_QUEUE", "COPYDESK_DATABASE_URL")


def start_lock(desk: Desk) -> AsyncFileLock:
    """Held while a background desk is started or stopped, so that two commands at once start one."""
    return AsyncFileLock(desk.folder() / "start.lock")


def fingerprint_of(desk: Desk) -> str:
    """Changes whenever the code, the settings or the keys do, which is when a running desk needs a restart."""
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


def find(desk: Desk) -> Announcement | None:
    return next((part for part in pid_files.alive(desk, "desk") if part.background), None)


async def stop(desk: Desk, part: Announcement) -> None:
    drain = 30.0
    with suppress(DeskError):  # Broken settings must not keep a desk from being stopped.
        drain = desk.settings().drain_seconds
    await asyncio.to_thread(part.stop, drain + 15)


def last_use_file(desk: Desk) -> Path:
    """Each command that needs the desk touches this file, so that an idle desk does not stop before it is used."""
    return desk.state / "wanted"
