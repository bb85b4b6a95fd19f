"""The child process that holds the model, from its parent's side.

The model takes a core for a second or so at a time, and most of a gigabyte. In a process of its own it can run at a
low priority, and its memory goes back to the system when it ends.
"""

import asyncio
import atexit
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil

from copydesk.errors import Unavailable
from copydesk.local_judge.scores import Scores

IDLE_SECONDS = 120
_MOST_THREADS = 4
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class ModelProcess:
    """It starts when it is first asked, and again if it has ended since."""

    def __init__(self, idle_seconds: float = IDLE_SECONDS) -> None:
        self._idle_seconds = idle_seconds
        self._process: subprocess.Popen[bytes] | None = None
        # With one thread, callers take turns claim by claim, and one that is cancelled leaves no answer unread.
        self._thread = ThreadPoolExecutor(1, "judge")

    async def scores(self, folder: Path, premise: str, claim: str) -> Scores | None:
        return await asyncio.wrap_future(self._thread.submit(self._ask, folder, premise, claim))

    def end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _ask(self, folder: Path, premise: str, claim: str) -> Scores | None:
        for _ in range(2):  # The first try may find that the process has left for lack of work.
            try:
                scores, failure = self._exchange((folder, premise, claim))
            except (OSError, EOFError, pickle.UnpicklingError):
                self.end()
                continue
            if failure:
                raise Unavailable(
                    "judge_failed",
                    f"The judge cannot run the model in {folder} ({failure}); "
                    "copy the model there again or, if it was downloaded, delete it and run `copydesk judge`.",
                )
            return scores
        raise Unavailable(
            "judge_crashed",
            "The judge's process ended twice without an answer, which happens when memory is short; "
            "free some, and try it with `copydesk judge`.",
        )

    def _exchange(self, question: tuple[Path, str, str]) -> tuple[Scores | None, str | None]:
        process = self._process = self._process or self._start()
        assert process.stdin is not None
        assert process.stdout is not None
        pickle.dump(question, process.stdin)
        process.stdin.flush()
        scores, failure = pickle.load(process.stdout)
        return scores, failure

    def _start(self) -> subprocess.Popen[bytes]:
        # -P keeps the current folder off the import path, where it might hold another `copydesk`.
        command = [sys.executable, "-P", "-m", "copydesk.local_judge.model_process_main", str(self._idle_seconds)]
        # It stays in our session, because Linux weighs a low priority only against the same session's processes.
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=_environment()
        )


def _environment() -> dict[str, str]:
    """NumPy would take every core. It gets half of them, unless the user has set a number."""
    if any(name in os.environ for name in _THREAD_VARIABLES):
        return dict(os.environ)
    half = (psutil.cpu_count(logical=False) or 1) // 2
    return {**os.environ, **dict.fromkeys(_THREAD_VARIABLES, str(min(max(half, 1), _MOST_THREADS)))}


SHARED = ModelProcess()
atexit.register(SHARED.end)
