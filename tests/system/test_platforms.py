"""What Windows and macOS need, as far as Linux can show it. Their system calls are stand-ins."""

import ctypes
import errno
import fcntl
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from cli import background
from copydesk.common import fsync
from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.record.sqlite import Sqlite
from tests.support.waiting import until
from worker.embedded import processes

F_FULLFSYNC = 51
NO_WINDOW, NEW_GROUP, BREAKAWAY = 0x08000000, 0x200, 0x01000000
# It ends at once when asked to, as every process does on Windows, and leaves a child and a grandchild.
CARELESS_SERVER = ["sh", "-c", "sh -c 'sleep 100 & wait' & wait"]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def stopped_with_descendants(home, part):
    server = psutil.Process(processes.spawn(CARELESS_SERVER, home / "log", os.environ).pid)
    await until(lambda: len(server.children(recursive=True)) == 2)
    descendants = server.children(recursive=True)
    pid_files.announce(Desk(home, {}), part, server.pid).stop(30)
    assert not is_alive(server)
    return descendants


async def test_stopping_ollama_ends_the_runner_that_it_leaves(tmp_path):
    descendants = await stopped_with_descendants(tmp_path, "ollama")
    assert await until(lambda: not any(map(is_alive, descendants)))


async def test_stopping_a_desk_leaves_the_servers_that_it_started(tmp_path):
    descendants = await stopped_with_descendants(tmp_path, "desk")
    assert all(map(is_alive, descendants))
    descendants[-1].kill()  # Its shell ends with it.


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    for name, flag in {"NO_WINDOW": NO_WINDOW, "NEW_PROCESS_GROUP": NEW_GROUP, "BREAKAWAY_FROM_JOB": BREAKAWAY}.items():
        monkeypatch.setattr(subprocess, f"CREATE_{name}", flag, raising=False)


@pytest.mark.parametrize("job_allows_it", [True, False])
def test_on_windows_a_process_breaks_away_from_its_job_or_else_starts_in_it(
    tmp_path, windows, monkeypatch, job_allows_it
):
    started_with = []

    class CreateProcess(subprocess.Popen):
        def __init__(self, command, creationflags, **options):
            if creationflags & BREAKAWAY and not job_allows_it:
                raise PermissionError(errno.EACCES, "Access is denied")
            started_with.append(creationflags)
            super().__init__(command, **options)

    monkeypatch.setattr(subprocess, "Popen", CreateProcess)
    processes.spawn([sys.executable, "-c", "print('up')"], tmp_path / "log", os.environ).wait()
    flags = NO_WINDOW | NEW_GROUP | (BREAKAWAY if job_allows_it else 0)
    assert (started_with, (tmp_path / "log").read_text()) == ([flags], "up\n")


def test_an_mcp_client_is_warned_if_its_desk_stayed_in_a_job(windows, monkeypatch):
    def is_process_in_job(handle, job, answer):
        answer.contents.value = handle.value == 7

    closed = []
    kernel = SimpleNamespace(
        OpenProcess=lambda rights, inherit, pid: pid,
        IsProcessInJob=is_process_in_job,
        CloseHandle=lambda handle: closed.append(handle.value),
    )
    monkeypatch.setattr(ctypes, "WinDLL", lambda _: kernel, raising=False)
    session = SimpleNamespace(channel="mcp", terminal=SimpleNamespace(warn=(warnings := []).append))
    background.warn_if_tied_to_client(session, 8)
    assert warnings == []
    background.warn_if_tied_to_client(session, 7)
    assert ("run `copydesk up`" in warnings[0], closed) == (True, [8, 7])


@pytest.fixture
def macos(monkeypatch):
    """What was synced in full, and the error that the drive gives, if any."""
    drive, plain_fcntl = SimpleNamespace(synced=[], error=None), fcntl.fcntl

    def full_fsync(descriptor, command, *more):
        if command != F_FULLFSYNC:
            return plain_fcntl(descriptor, command, *more)
        if drive.error:
            raise OSError(drive.error, os.strerror(drive.error))
        drive.synced.append(os.fstat(descriptor).st_ino)
        return 0

    monkeypatch.setattr(fsync, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", F_FULLFSYNC, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", full_fsync)
    return drive


async def test_on_macos_a_written_file_and_each_folder_that_changed_are_synced_in_full(bench, macos):
    await bench.answer(await bench.answer(await bench.at_write(), "edit", path="new/tea.md"), "approve")
    changed = [bench.output / "new/tea.md", bench.output / "new", bench.output]
    assert {path.stat().st_ino for path in changed} <= set(macos.synced)


def test_a_drive_with_no_full_sync_gets_a_plain_one_and_a_failing_drive_is_not_excused(macos, monkeypatch):
    monkeypatch.setattr(os, "fsync", (plainly_synced := []).append)
    with Path(__file__).open() as file:
        macos.error = errno.ENOTSUP
        fsync.sync_file(file.fileno())
        macos.error = errno.ENOSPC
        with pytest.raises(OSError, match="No space"):
            fsync.sync_file(file.fileno())
        assert plainly_synced == [file.fileno()]


def test_the_record_asks_sqlite_for_full_syncs(tmp_path):
    engine = Sqlite(Desk(tmp_path, {})).engine
    with engine.connect() as db:
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("fullfsync", "synchronous")] == [1, 2]
    engine.dispose()


def test_the_embedded_temporal_runs_with_full_syncs(temporal_address):
    port = temporal_address.rpartition(":")[2]
    (server,) = [child for child in psutil.Process().children() if is_alive(child) and port in child.cmdline()]
    assert "--sqlite-pragma=fullfsync=ON" in server.cmdline()
