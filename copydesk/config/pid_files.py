"""Processes announce themselves in `.copydesk/running/`, so that commands find them and start no twin."""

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
    born: float  # A process id is reused after a crash or a reboot. With its start time it is not.
    folder: str | None = None  # Whose it is. A copy of a desk has the original's announcements.
    database: str | None = None  # The path by which the embedded Temporal knows it.
    address: str | None = None
    ui: str | None = None
    ready: bool = False
    background: bool = False
    fingerprint: str | None = None
    model: str | None = None
    # Where a worker or an API found Temporal, for commands whose own environment does not say.
    temporal: str | None = None
    namespace: str | None = None
    task_queue: str | None = None

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if abs(_born(process) - self.born) < 1 and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None

    def stop(self, patience: float) -> None:
        """Ask the process to end, and kill it if it has not within `patience` seconds."""
        if (process := self.process()) is None:
            return
        descendants: list[psutil.Process] = []
        with suppress(psutil.NoSuchProcess):
            if self.part in SERVERS:  # A desk's own children may be the servers, which other parts still use.
                descendants = process.children(recursive=True)
            process.terminate()
            deadline = time.monotonic() + patience
            while self.process():
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.02)
        # Ollama stops its runner only if it is given time to. On Windows it never is, since `terminate` is a kill.
        for descendant in descendants:
            with suppress(psutil.Error):
                descendant.kill()


def _born(process: psutil.Process) -> float:
    # Linux derives the start time from the boot time, which moves when the clock is set.
    return process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)


def _file(desk: Desk, announcement: Announcement) -> Path:
    return desk.state / "running" / f"{announcement.part}-{announcement.pid}.json"


def announce(desk: Desk, part: Part, pid: int | None = None, **details: str | bool | None) -> Announcement:
    """Of this process, unless `pid` names another."""
    pid, born = pid or os.getpid(), -1.0
    with suppress(psutil.NoSuchProcess):  # If it died at once, whoever waits for it says why.
        born = _born(psutil.Process(pid))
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
    with suppress(OSError):  # Windows refuses while another process reads it. One that stays is ignored.
        _file(desk, announcement).unlink()


def alive(desk: Desk, *parts: Part) -> list[Announcement]:
    return [found for found in _announced(desk) if found.part in parts and is_of(desk, found) and found.process()]


def is_of(desk: Desk, announcement: Announcement) -> bool:
    return announcement.folder in (None, identity_of(desk.state))  # Release 0.1 named no folder.


def of_the_original(desk: Desk) -> list[Announcement]:
    """If this desk was copied from one that ran, the parts of that one which still do."""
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
