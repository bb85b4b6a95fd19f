"""Shows that the judge runs on this computer, on a pair of claims that any working model gets right."""

import time

from copydesk.errors import Unavailable
from copydesk.local_judge.judge import LocalJudge

_SOURCE = "The council voted on Tuesday to close the old bridge to cars. Buses and bicycles may still cross it."
_TRUE = "The council decided to shut the bridge to cars."
_FALSE = "The council voted against closing the bridge to cars."


async def try_out(judge: LocalJudge) -> str:
    """Returns what it found, or raises a DeskError."""
    began = time.monotonic()
    true, false = await judge.scores(_SOURCE, _TRUE), await judge.scores(_SOURCE, _FALSE)
    if not (true and false and true.entailment > 0.5 and false.contradiction > 0.5):
        raise Unavailable(
            "judge_model_unfit",
            "The judge's model runs, but cannot tell a true claim from a false one; "
            "name another as `model` under [judge], or remove that key.",
        )
    return f"The judge told a true claim from a false one, in {time.monotonic() - began:.1f} s with loading."
