"""Runs a function in another process, which is killed if it takes too much time or memory, or is no longer wanted.

A thread cannot be stopped, and holds the interpreter's lock meanwhile. A process that did its work is used again.
"""

import asyncio
import atexit
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Lock
from typing import Any, TypeVar, cast

import psutil

from copydesk.common import limits
from copydesk.common.text import excerpt

IDLE_SECONDS = 120  # After that, a process ends itself.
_WATCH_SECONDS = 0.05
_MOST_MEMORY_KEPT = 256 * limits.MIB

T = TypeVar("T")


class Failed(Exception):
    """The work raised, or its process crashed."""


class TooDemanding(Failed):
    """It passed a limit."""


def cause_of(error: BaseException) -> str:
    return excerpt(f"{type(error).__name__}: {error}", 200)


class _Process:
    def __init__(self) -> None:
        # -P: a folder called `copydesk` where the command was typed is not ours.
        command = [sys.executable, "-P", "-m", "copydesk.common.child_process_main"]
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True)
        self.idle_since = time.monotonic()

    @property
    def is_fit_to_use(self) -> bool:
        is_about_to_end = time.monotonic() - self.idle_since > IDLE_SECONDS / 2
        return self._process.poll() is None and not is_about_to_end and self._use()[1] < _MOST_MEMORY_KEPT

    def run(self, work: Callable[[], T], seconds: float, unwanted: Event) -> T:
        """The limits are kept from outside, since only Linux enforces those that a process sets for itself."""
        began = self._use()[0]
        with ThreadPoolExecutor(1) as talker:
            talk = talker.submit(self._talk, work, seconds)
            while True:
                spent, memory = self._use()
                if spent - began >= seconds or memory > limits.CONFINED_MEMORY_BYTES or unwanted.is_set():
                    self._process.kill()
                    most = limits.CONFINED_MEMORY_BYTES // limits.MIB
                    raise TooDemanding(f"It takes more than {seconds:g} s or {most:,} MiB.")
                with suppress(TimeoutError):
                    return cast(T, talk.result(_WATCH_SECONDS))

    def _talk(self, work: Callable[[], T], seconds: float) -> Any:
        assert self._process.stdin is not None
        assert self._process.stdout is not None
        try:
            pickle.dump((work, seconds), self._process.stdin)
            self._process.stdin.flush()
            result, failure = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Failed("Its process crashed.") from None
        if failure:
            raise Failed(failure)
        return result

    def _use(self) -> tuple[float, int]:
        """Seconds of the processor, which a busy machine does not add to, and bytes of memory."""
        with suppress(psutil.Error):
            own = psutil.Process(self._process.pid)
            # On Windows, a virtual environment's python.exe only starts the real one.
            family = [own, *(own.children() if psutil.WINDOWS else ())]
            return sum(sum(each.cpu_times()[:2]) for each in family), sum(each.memory_info().rss for each in family)
        return 0, 0

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_idle: list[_Process] = []
_idle_lock = Lock()


def run(work: Callable[[], T], seconds: float, unwanted: Event | None = None) -> T:
    """`work` and its result are pickled. Raises Failed."""
    process = _an_idle_process() or _Process()
    try:
        result = process.run(work, seconds, unwanted or Event())
    except BaseException:
        process.end()
        raise
    process.idle_since = time.monotonic()
    with _idle_lock:
        _idle.append(process)
    _end_idle_processes(keep=lambda each: each.is_fit_to_use)
    return result


async def run_on(threads: Executor, work: Callable[[], T], seconds: float) -> T:
    """`threads` says how many run at once. Cancelling the caller kills the work."""
    unwanted = Event()
    try:
        return await asyncio.wrap_future(threads.submit(run, work, seconds, unwanted))
    finally:
        unwanted.set()


def _an_idle_process() -> _Process | None:
    _end_idle_processes(keep=lambda each: each.is_fit_to_use)
    with _idle_lock:
        return _idle.pop() if _idle else None


@atexit.register
def _end_idle_processes(keep: Callable[[_Process], bool] = lambda _: False) -> None:
    with _idle_lock:
        for process in [each for each in _idle if not keep(each)]:
            _idle.remove(process)
            process.end()
