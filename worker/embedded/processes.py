"""Starting a process that outlives its starter's terminal, and waiting until it answers."""

import asyncio
import os
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path

from copydesk.errors import Unavailable
from copydesk.text import excerpt

_START_SECONDS = 90
_LOG_BYTES = 10_000_000


def plain_environment() -> dict[str, str]:
    """A server needs none of the desk's keys, and must not pick up settings meant for another of its kind."""
    private = ("OPENAI_", "COPYDESK_", "TEMPORAL_")
    return {name: value for name, value in os.environ.items() if not name.startswith(private)}


def spawn(command: Sequence[str], log: Path, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches a worker, which drains, and not the server it needs."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    else:
        flags = 0
    if log.exists() and log.stat().st_size > _LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    try:
        with log.open("ab") as output:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                cwd=Path.home().anchor,  # A process holds its working folder, and a desk may be moved or deleted.
                start_new_session=True,
                creationflags=flags,
            )
    except OSError as error:
        raise Unavailable("cannot_start", f"Cannot run {command[0]}: {error.strerror}; reinstall it.") from None
    threading.Thread(target=process.wait, daemon=True).start()  # Collects it, so that it leaves no zombie.
    return process


async def wait_until_ready(
    name: str, log: Path, is_alive: Callable[[], object], is_ready: Callable[[], Awaitable[bool]]
) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while not await is_ready():
        if not is_alive():
            raise Unavailable("cannot_start", f'{name} stopped as it started: "{_last_line(log)}"; see {log}.')
        if time.monotonic() > deadline:
            raise Unavailable("cannot_start", f"{name} did not answer within {_START_SECONDS} s; see {log}.")
        await asyncio.sleep(0.05)


def _last_line(log: Path) -> str:
    lines = log.read_bytes()[-4000:].decode(errors="replace").strip().splitlines()
    return excerpt(lines[-1], 300) if lines else ""
