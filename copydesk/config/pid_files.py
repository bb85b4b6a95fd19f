"""Each process writes a file in `.copydesk/running/`, so that commands can find it and do not start a second one."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel, ValidationError

from copydesk.common.folder_identity import identity_of
from copydesk.desk import Desk

Part = Literal["desk", "worker", "api", "temporal", "ollama"]
OWN_PARTS: tuple[Part, ...] = ("desk", "worker", "api")
SERVERS: tuple[Part, ...] = ("temporal", "ollama")
DEFAULT_PORT = 8470


class Announcement(BaseModel):
    part: Part
    pid: int
    born: float  # The start time. It tells this process from a later one that is given the same id.
    folder: str | None = None  # The identity of the desk's folder. A copied desk still holds the original's files.
    database: str | None = None  # The path that the embedded Temporal was given for its database.
    address: str | None = None
    ui: str | None = None
    ready: bool = False
    background: bool = False
    fingerprint: str | None = None
    code: str | None = None  # The fingerprint of its code and its record.
    model: str | None = None
    # Where a worker or an API found Temporal, for commands whose own environment does not say.
    temporal: str | None = None
    namespace: str | None = None
    task_queue: str | None = None

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(_start_time(process) - self.born) < 1 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def stop(self, grace_seconds: float) -> None:
        """Asks the process to end, and kills it if it has not within `grace_seconds`."""
        if (process := self.process()) is None:
            return
        descendants: list[psutil.Process] = []
        with suppress(psutil.NoSuchProcess):
            if self.part in SERVERS:  # A desk's own children may be the servers, which other parts still use.
                descendants = process.children(recursive=True)
            process.terminate()
            deadline = time.monotonic() + grace_seconds
            while self.process():
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.02)
        # Ollama stops its runner only on a graceful exit, which it never gets on Windows: `terminate` kills there.
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()


def _start_time(process: psutil.Process) -> float:
    # Linux derives the start time from the boot time, which moves when the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


def _file(desk: Desk, announcement: Announcement) -> Path:
    return desk.state / "running" / f"{announcement.part}-{announcement.pid}.json"


def announce(desk: Desk, part: Part, pid: int | None = None, **details: str | bool | None) -> Announcement:
    """Writes the file for this process, or for the one that `pid` names, and removes those of dead processes."""
    pid, born = pid or os.getpid(), -1.0
    with suppress(psutil.NoSuchProcess):  # If it died at once, whoever waits for it says why.
        born = _start_time(psutil.Process(pid))
    folder = desk.folder("running")
    who = {"part": part, "pid": pid, "born": born, "folder": identity_of(desk.state)}
    announcement = Announcement.model_validate(who | details)
    for old in _announced(desk):
        if old.process() is None:
            withdraw(desk, old)
    unfinished = folder / f"{os.getpid()}-{announcement.part}.tmp"
    unfinished.write_text(announcement.model_dump_json(exclude_none=True), encoding="utf-8")
    unfinished.replace(_file(desk, announcement))
    return announcement


def withdraw(desk: Desk, announcement: Announcement) -> None:
    with suppress(OSError):  # Windows refuses while another process reads the file. A stale file is ignored.
        _file(desk, announcement).unlink()


def alive(desk: Desk, *parts: Part) -> list[Announcement]:
    return [found for found in _announced(desk) if found.part in parts and is_of(desk, found) and found.process()]


def is_of(desk: Desk, announcement: Announcement) -> bool:
    return announcement.folder in (None, identity_of(desk.state))  # Release 0.1 named no folder.


def of_the_original(desk: Desk) -> list[Announcement]:
    """If this desk is a copy of another, returns the processes of the original that are still running."""
    return [found for found in _announced(desk) if not is_of(desk, found) and found.process()]


def first(desk: Desk, *parts: Part) -> Announcement | None:
    return next(iter(alive(desk, *parts)), None)


def inbox_address(desk: Desk) -> str:
    """Where a link should lead a person."""
    serving = next((part.address for part in alive(desk, "desk", "api") if part.address), None)
    return desk.settings().public_url or serving or f"http://127.0.0.1:{DEFAULT_PORT}"


def _announced(desk: Desk) -> list[Announcement]:
    found = []
    for path in sorted((desk.state / "running").glob("*.json")):
        with suppress(OSError, ValidationError):
            found.append(Announcement.model_validate_json(path.read_bytes()))
    return found
