"""How workflow code waits and calls activities. Nothing here is interrupted by a cancellation."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy

from copydesk.models.payloads import Activity, Argument, Result, Step


def cancel_requested() -> bool:
    return workflow.cancellation_reason() is not None


async def until(condition: Callable[[], object]) -> None:
    """A cancellation is a fact that a condition may look at, so it can never land between a yes and its file."""
    while not condition():
        with suppress(asyncio.CancelledError):
            await workflow.wait_condition(lambda: bool(condition()))


async def in_record(activity: Activity[Argument, Result], argument: Argument, summary: str) -> Result:
    """A short change to the record. It is local, which saves the server five events, and is tried until it holds."""
    handle = start_in_record(activity, argument, summary)
    await until(handle.done)
    return handle.result()


def start_in_record(
    activity: Activity[Argument, Result], argument: Argument, summary: str, *, may_be_slow: bool = False
) -> asyncio.Task[Result]:
    """Slow work keeps limits of its own. A timeout would only begin it again."""
    return workflow.start_local_activity(
        activity.name,
        argument,
        result_type=activity.result,
        summary=summary,
        start_to_close_timeout=timedelta(days=1) if may_be_slow else timedelta(minutes=1),
        # Spaced out, so that days with a full disk do not fill the history too.
        retry_policy=RetryPolicy(initial_interval=timedelta(seconds=0.2), maximum_interval=timedelta(minutes=2)),
        local_retry_threshold=timedelta(seconds=1),
    )


def start_step(activity: Activity[Step, Result], step: Step, summary: str) -> asyncio.Task[Result]:
    """The activity says whether and when to try again. This policy covers only a worker that died."""
    return workflow.start_activity(
        activity.name,
        step,
        result_type=activity.result,
        summary=summary,
        start_to_close_timeout=timedelta(days=1),  # It may queue for a slot; the call has a deadline of its own.
        heartbeat_timeout=timedelta(seconds=10),
        cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        retry_policy=RetryPolicy(initial_interval=timedelta(seconds=1), maximum_interval=timedelta(seconds=4)),
    )


async def poll(activity: Activity[Argument, Result], argument: Argument, summary: str) -> None:
    """It fails until there is no more to wait for. Retries add no history, and are a fiftieth of the wait apart."""
    await workflow.execute_activity(
        activity.name,
        argument,
        summary=summary,
        start_to_close_timeout=timedelta(seconds=10),
        retry_policy=RetryPolicy(backoff_coefficient=1.02, maximum_interval=timedelta(minutes=1)),
    )
