"""How long each kind of activity may take, and how it is tried again.

Temporal's attempts are unlimited. A model call counts its own, by the limits in `activities/model/retry_limits.py`.
"""

from dataclasses import dataclass
from datetime import timedelta

from temporalio.common import RetryPolicy


@dataclass(frozen=True)
class Policy:
    timeout: timedelta
    retry: RetryPolicy
    heartbeat: timedelta | None = None


# A step that fails says in its error whether and when to try again. These two cover only a worker that died.
_AFTER_A_CRASH = RetryPolicy(initial_interval=timedelta(seconds=1), maximum_interval=timedelta(seconds=4))
_HEARTBEAT = timedelta(seconds=10)
# The tries are spaced out, so that days with a full disk do not fill the history too.
_UNTIL_THE_RECORD_TAKES_IT = RetryPolicy(initial_interval=timedelta(seconds=0.2), maximum_interval=timedelta(minutes=2))

# A call may queue for hours behind a rate limit. The request itself has the deadline that the desk's settings give.
MODEL_CALL = Policy(timedelta(days=1), _AFTER_A_CRASH, _HEARTBEAT)
# Each tool has a deadline of its own. A timeout here would leave a person to say whether the call had run.
TOOL_CALL = Policy(timedelta(days=1), _AFTER_A_CRASH, _HEARTBEAT)
# The search and each page have deadlines of seconds, but the pages of a large batch queue to be read.
WEB_SEARCH = Policy(timedelta(hours=1), _AFTER_A_CRASH, _HEARTBEAT)
# Each request to a destination has a deadline of its own, and a post may have fifty pictures.
DELIVERY = Policy(timedelta(hours=1), _AFTER_A_CRASH, _HEARTBEAT)
# One transaction on the record takes milliseconds.
TRANSACTION = Policy(timedelta(minutes=1), _UNTIL_THE_RECORD_TAKES_IT)
# Checking, rendering and reading a text keep limits of their own. A timeout here would only begin them again.
TEXT_WORK = Policy(timedelta(days=1), _UNTIL_THE_RECORD_TAKES_IT)
# The activity polls by failing until its wait is over, since retries add no history. Each interval is 2% longer.
POLLING = Policy(timedelta(seconds=10), RetryPolicy(backoff_coefficient=1.02, maximum_interval=timedelta(minutes=1)))
