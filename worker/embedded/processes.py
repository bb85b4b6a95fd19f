"""Starting a process that outlives its starter's terminal, and waiting until it answers."""

import asyncio
import ctypes
import os
import subprocess
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import BinaryIO

from copydesk.common.text import excerpt
from copydesk.errors import Unavailable

_START_SECONDS = 90
_LOG_BYTES = 10_000_000
_PROCESS_QUERY_LIMITED_INFORMATION = 0x1000


def plain_environment() -> dict[str, str]:
    """A server needs none of the desk's keys, and must not pick up settings meant for another of its kind."""
    private = ("OPENAI_", "COPYDESK_", "TEMPORAL_")
    return {name: value for name, value in os.environ.items() if not name.startswith(private)}


def spawn(command: Sequence[str], log: Path, environment: Mapping[str, str]) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches a worker, which drains, and not the server it needs."""
    if log.exists() and log.stat().st_size > _LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    try:
        with log.open("ab") as output:
            process = _start_outside_any_job(command, output, environment)
    except OSError as error:
        raise Unavailable("cannot_start", f"Cannot run {command[0]}: {error.strerror}; reinstall it.") from None
    threading.Thread(target=process.wait, daemon=True).start()  # Collects it, so that it leaves no zombie.
    return process


def _start_outside_any_job(
    command: Sequence[str], output: BinaryIO, environment: Mapping[str, str]
) -> subprocess.Popen[bytes]:
    """On Windows an MCP client puts its servers in a Job Object, and all that is in the job ends with the client."""

    def start(flags: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=Path.home().anchor,  # A process holds its working folder, and a desk may be moved or deleted.
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform == "win32":
        detached = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return start(detached | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The job forbids it. A desk that ends with its client is better than none.
            return start(detached)
    return start(0)


def is_in_a_job(pid: int) -> bool:
    """Windows must be asked: a process leaves nested jobs only as far as each allows, and no error says how far."""
    if sys.platform == "win32":
        kernel, is_in_job = ctypes.WinDLL("kernel32"), ctypes.c_int()
        kernel.OpenProcess.restype = ctypes.c_void_p
        if handle := kernel.OpenProcess(_PROCESS_QUERY_LIMITED_INFORMATION, False, pid):
            kernel.IsProcessInJob(ctypes.c_void_p(handle), None, ctypes.pointer(is_in_job))
            kernel.CloseHandle(ctypes.c_void_p(handle))
        return bool(is_in_job.value)
    return False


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
    if not log.exists():  # It was deleted with its desk.
        return ""
    lines = log.read_bytes()[-4000:].decode(errors="replace").strip().splitlines()
    return excerpt(lines[-1], 300) if lines else ""
