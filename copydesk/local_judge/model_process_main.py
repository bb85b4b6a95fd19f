"""What the judge's child process runs: questions come on standard input, and scores go to standard output."""

import faulthandler
import os
import pickle
import signal
import sys
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from copydesk.common.child_process import cause_of
from copydesk.local_judge.scores import Scores

if TYPE_CHECKING:
    from copydesk.local_judge.entailment import EntailmentModel

_LONGEST_ANSWER_SECONDS = 600


def serve(idle_seconds: float) -> None:
    """It ends when no question comes for a while, or when its parent's death closes standard input."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    _give_way_to_other_programs()
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library's prints must not corrupt the pickled answer.
    while True:
        faulthandler.dump_traceback_later(idle_seconds, exit=True)
        try:
            folder, premise, claim = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        faulthandler.dump_traceback_later(_LONGEST_ANSWER_SECONDS, exit=True)
        try:
            answer: tuple[Scores | None, str | None] = _model_in(folder).scores(premise, claim), None
        except Exception as error:
            answer = None, cause_of(error)
        pickle.dump(answer, answers)
        answers.flush()


def _give_way_to_other_programs() -> None:
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)  # At the lowest priority, a busy machine would leave it no time at all.


@lru_cache(maxsize=1)
def _model_in(folder: Path) -> "EntailmentModel":
    # NumPy starts its threads as it is imported, and only those that start after `nice` have the low priority.
    from copydesk.local_judge.entailment import EntailmentModel

    return EntailmentModel(folder)


if __name__ == "__main__":
    serve(float(sys.argv[1]))
