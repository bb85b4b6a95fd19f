"""Showing that a step waits, and handing it back to Temporal, where waiting needs no worker and adds no history."""

import random
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from copydesk.common.clock import now
from copydesk.models.steps import Step
from copydesk.models.views import Halt, Wait
from copydesk.record import waits
from copydesk.record.database import Record

# A typo in the settings can cause these. A step raises them unchanged, and the worker decides whether to wait.
SETTINGS_FAULTS = ("bad_settings", "unreadable", "unknown_profile", "no_key", "no_endpoint", "no_model")
NO_LOCAL_MODEL = "no_local_model"

_RETURNS_A_SECOND = 6  # Steps that were handed back to Temporal return at about this rate, across the desk.
_SHORTEST_SPREAD_SECONDS = 4


async def show_wait(record: Record, step: Step, code: str, message: str) -> Wait | None:
    """Shows why the step waits, and returns the wait if it was already shown. Only a new cause adds an event."""
    shown = await record.lookup(waits.current, step.run)
    if shown and shown.code == code:
        return shown
    await record.write(waits.begin, step, code, message)
    return None


async def come_back_later(record: Record, why: Halt, *, may_be_brief: bool) -> ApplicationError:
    """Returns the error that makes Temporal retry the step later, at a random time that spreads out the load.

    If the wait may be brief, the delay is at most about as long as the step has waited so far. Otherwise the worker
    would sit idle at the end of a burst.
    """
    spread = 2 * await record.lookup(waits.working_runs) / _RETURNS_A_SECOND
    if may_be_brief:
        spread = min(spread, max(seconds_in_step(), _SHORTEST_SPREAD_SECONDS))
    return step_error(why, retry_in=1 + random.uniform(0, spread))


def seconds_in_step() -> float:
    """The time since the step was begun or resumed, over all its attempts."""
    return (now() - activity.info().scheduled_time).total_seconds()


def step_error(why: Halt, retry_in: float | None = None) -> ApplicationError:
    """Temporal retries the step after `retry_in` seconds. If that is None, the run halts."""
    return ApplicationError(
        why.message,
        why,
        type=why.code,
        non_retryable=retry_in is None,
        next_retry_delay=None if retry_in is None else timedelta(seconds=retry_in),
        category=ApplicationErrorCategory.BENIGN,  # It is recorded and shown, and needs no traceback in the log.
    )
