"""What the child process runs: work comes on standard input, and its outcome goes to standard output."""

import faulthandler
import os
import pickle
import signal
import sys

from copydesk.common.child_process import IDLE_SECONDS, cause_of

_SLOWEST_MACHINE = 10  # The most elapsed seconds to allow for one second of CPU time.


def serve() -> None:
    """The parent enforces the limits. The timers here end this process if the parent dies or sends no more work."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A worker that is told to stop still finishes what it began.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    outcomes = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's prints must not corrupt the pickled outcome.
    while True:
        faulthandler.dump_traceback_later(IDLE_SECONDS, exit=True)
        work, seconds = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(_SLOWEST_MACHINE * (seconds + 1), exit=True)
        try:
            outcome: tuple[object, str | None] = work(), None
        except Exception as error:
            outcome = None, cause_of(error)
        pickle.dump(outcome, outcomes)
        outcomes.flush()
        del work, outcome


if __name__ == "__main__":
    serve()
