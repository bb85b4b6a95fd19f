"""Finds and stops the desk that runs in the background."""

import asyncio
from contextlib import suppress
from pathlib import Path

from filelock import AsyncFileLock

from copydesk.config import pid_files
from copydesk.config.pid_files import Announcement
from copydesk.desk import Desk
from copydesk.errors import DeskError


def start_lock(desk: Desk) -> AsyncFileLock:
    """Held while a background desk is started or stopped, so that two commands at once start one."""
    return AsyncFileLock(desk.folder() / "start.lock")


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
