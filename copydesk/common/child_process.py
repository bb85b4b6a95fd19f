"""Runs a function in another process, which is killed if it takes too much time or memory, or is cancelled.

A thread would not do, because it cannot be stopped and it holds the GIL. Processes that succeed are reused.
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
from typing import NamedTuple, TypeVar, cast

import psutil

from copydesk.common import limits
from copydesk.common.text import excerpt

IDLE_SECONDS = 120  # A process that has had no work for this long exits by itself.
_WATCH_SECONDS = 0.05
_MOST_MEMORY_KEPT = 256 * limits.MIB

T = TypeVar("T")


class Failed(Exception):
    """The work raised, or its process crashed."""


class TooDemanding(Failed):
    """The work exceeded its limit of time or memory."""


def cause_of(error: BaseException) -> str:
    return excerpt(f"{type(error).__name__}: {error}", 200)


class _Usage(NamedTuple):
    cpu_seconds: float
    memory_bytes: int


class _Process:
    def __init__(self) -> None:
        # -P keeps the current folder off the import path, where it might hold another `copydesk`.
        command = [sys.executable, "-P", "-m", "copydesk.common.child_process_main"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )
        self.idle_since = time.monotonic()

    @property
    def is_reusable(self) -> bool:
        is_about_to_end = time.monotonic() - self.idle_since > IDLE_SECONDS / 2
        return self._process.poll() is None and not is_about_to_end and self._usage().memory_bytes < _MOST_MEMORY_KEPT

    def run(self, work: Callable[[], T], seconds: float, cancelled: Event) -> T:
        """The parent enforces the limits, because only Linux enforces those that a process sets for itself."""
        began = self._usage().cpu_seconds
        with ThreadPoolExecutor(1) as thread:
            exchange = thread.submit(self._exchange, work, seconds)
            while True:
                spent, memory = self._usage()
                if spent - began >= seconds or memory > limits.CONFINED_MEMORY_BYTES or cancelled.is_set():
                    self._process.kill()
                    most = limits.CONFINED_MEMORY_BYTES // limits.MIB
                    raise TooDemanding(f"It takes more than {seconds:g} s or {most:,} MiB.")
                with suppress(TimeoutError):
                    return cast(T, exchange.result(_WATCH_SECONDS))

    def _exchange(self, work: Callable[[], T], seconds: float) -> object:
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

    def _usage(self) -> _Usage:
        """CPU time is measured instead of elapsed time, so that a busy machine does not make work fail."""
        with suppress(psutil.Error):
            own = psutil.Process(self._process.pid)
            # On Windows, a virtual environment's python.exe only starts the real one.
            family = [own, *own.children()] if psutil.WINDOWS else [own]
            times = [each.cpu_times() for each in family]
            memory = sum(each.memory_info().rss for each in family)
            return _Usage(sum(each.user + each.system for each in times), memory)
        return _Usage(0, 0)

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


_idle: list[_Process] = []
_idle_lock = Lock()


def run(work: Callable[[], T], seconds: float, cancelled: Event | None = None) -> T:
    """`work` and its result are pickled. Raises Failed."""
    process = _take_idle_process() or _Process()
    try:
        result = process.run(work, seconds, cancelled or Event())
    except BaseException:
        process.end()
        raise
    process.idle_since = time.monotonic()
    with _idle_lock:
        _idle.append(process)
    _end_idle_processes(keep=lambda each: each.is_reusable)
    return result


async def run_on(threads: Executor, work: Callable[[], T], seconds: float) -> T:
    """Like `run`, for async callers. The size of `threads` limits concurrency, and cancelling kills the work."""
    cancelled = Event()
    try:
        return await asyncio.wrap_future(threads.submit(run, work, seconds, cancelled))
    finally:
        cancelled.set()


def _take_idle_process() -> _Process | None:
    _end_idle_processes(keep=lambda each: each.is_reusable)
    with _idle_lock:
        return _idle.pop() if _idle else None


@atexit.register
def _end_idle_processes(keep: Callable[[_Process], bool] = lambda _: False) -> None:
    with _idle_lock:
        for process in [each for each in _idle if not keep(each)]:
            _idle.remove(process)
            process.end()
