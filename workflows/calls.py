"""How workflow code waits, and calls activities. Nothing here is interrupted by a cancellation."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from temporalio import workflow

from copydesk.models.payloads import Result
from copydesk.models.steps import Step
from workflows.policies import Policy

Activities = TypeVar("Activities")
Input = TypeVar("Input")
StepInput = TypeVar("StepInput", bound=Step)


def cancel_requested() -> bool:
    return workflow.cancellation_reason() is not None


async def until(condition: Callable[[], object]) -> None:
    """A cancellation does not end this wait, so it can never come between an approval and its file.

    A caller that is to stop for one puts `cancel_requested()` in its condition.
    """
    while not condition():
        with suppress(asyncio.CancelledError):
            await workflow.wait_condition(lambda: bool(condition()))


async def run_local(
    activity: Callable[[Activities, Input], Awaitable[Result]], argument: Input, policy: Policy, summary: str
) -> Result:
    """A local activity saves the server five events, which suits the short changes to the record."""
    handle = start_local(activity, argument, policy, summary)
    await until(handle.done)
    return handle.result()


def start_local(
    activity: Callable[[Activities, Input], Awaitable[Result]], argument: Input, policy: Policy, summary: str
) -> asyncio.Task[Result]:
    return workflow.start_local_activity_method(
        activity,
        argument,
        summary=summary,
        start_to_close_timeout=policy.timeout,
        retry_policy=policy.retry,
        local_retry_threshold=timedelta(seconds=1),
    )


@dataclass(frozen=True)
class StepCall(Generic[Activities, StepInput, Result]):
    """A step that is ready to start. `GatedRun` starts it, and starts it again if it halts and is resumed."""

    activity: Callable[[Activities, StepInput], Awaitable[Result]]
    step: StepInput
    policy: Policy
    summary: str

    def start(self, round: int) -> asyncio.Task[Result]:
        return workflow.start_activity_method(
            self.activity,
            self.step.model_copy(update={"round": round}),
            summary=self.summary,
            start_to_close_timeout=self.policy.timeout,
            heartbeat_timeout=self.policy.heartbeat,
            retry_policy=self.policy.retry,
            cancellation_type=workflow.ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
        )
