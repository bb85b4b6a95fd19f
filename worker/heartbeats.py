"""Sends few heartbeats to Temporal Cloud, which bills each one as an action.

Activities beat every second. The SDK sends the first beat at once and throttles the rest, so even a short call would
cost one. Here a beat goes out only when half of the timeout has passed, and most calls end before that.
"""

import time
from collections import Counter
from datetime import timedelta
from typing import Any, NoReturn

from sqlalchemy import Connection
from temporalio import activity, workflow
from temporalio.worker import (
    ActivityInboundInterceptor,
    ActivityOutboundInterceptor,
    ExecuteActivityInput,
    Interceptor,
    StartActivityInput,
    WorkflowInboundInterceptor,
    WorkflowInterceptorClassInput,
    WorkflowOutboundInterceptor,
)

from copydesk.common.periodic import every
from copydesk.operations.stop_turn import is_being_stopped
from copydesk.record import runs
from copydesk.record.database import Record

# This is also how long a call waits to be made again after its worker is killed.
HEARTBEAT_TIMEOUT = timedelta(seconds=60)


class SparseHeartbeats(Interceptor):
    def __init__(self, record: Record) -> None:
        self._record = record
        self.working_for: Counter[str] = Counter()  # How many activities each run has in this worker.
        self.ended: set[str] = set()

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _ActivityInbound(next, self)

    def workflow_interceptor_class(self, input: WorkflowInterceptorClassInput) -> type[WorkflowInboundInterceptor]:
        return _WorkflowInbound

    async def watch_for_ended_runs(self) -> NoReturn:
        """A call learns at a heartbeat that its run was cancelled, and costs tokens until then. The record is free."""

        async def look() -> None:
            working = list(self.working_for)
            self.ended = await self._record.read(_ended_among, working) if working else set()

        await every(1, "Looking for ended runs", look)


def _ended_among(db: Connection, working: list[str]) -> set[str]:
    going_on = runs.open_among(db, working)
    return {run for run in working if run not in going_on or is_being_stopped(db, run)}


class _ActivityInbound(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, heartbeats: SparseHeartbeats) -> None:
        super().__init__(next)
        self._heartbeats = heartbeats

    def init(self, outbound: ActivityOutboundInterceptor) -> None:
        super().init(_ActivityOutbound(outbound, self._heartbeats))

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        this_one = Counter([activity.info().workflow_id or ""])
        self._heartbeats.working_for += this_one
        try:
            return await super().execute_activity(input)
        finally:
            self._heartbeats.working_for -= this_one


class _ActivityOutbound(ActivityOutboundInterceptor):
    def __init__(self, next: ActivityOutboundInterceptor, heartbeats: SparseHeartbeats) -> None:
        super().__init__(next)
        self._heartbeats = heartbeats
        self._last_sent = time.monotonic()

    def heartbeat(self, *details: Any) -> None:
        info = self.info()
        # The activity's own timeout, since a worker with a shorter one may have scheduled it.
        interval = (info.heartbeat_timeout or HEARTBEAT_TIMEOUT).total_seconds() / 2
        if time.monotonic() - self._last_sent >= interval or info.workflow_id in self._heartbeats.ended:
            self._last_sent = time.monotonic()
            super().heartbeat(*details)


class _WorkflowInbound(WorkflowInboundInterceptor):
    def init(self, outbound: WorkflowOutboundInterceptor) -> None:
        super().init(_WorkflowOutbound(outbound))


class _WorkflowOutbound(WorkflowOutboundInterceptor):
    def start_activity(self, input: StartActivityInput) -> workflow.ActivityHandle[Any]:
        """Replay does not compare timeouts, so a history is good for a worker with or without this."""
        if input.heartbeat_timeout:
            input.heartbeat_timeout = HEARTBEAT_TIMEOUT
        return super().start_activity(input)
