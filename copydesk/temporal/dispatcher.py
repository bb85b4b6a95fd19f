"""Carries what the record holds to Temporal. Each delivery can be repeated without harm."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client, WorkflowExecutionStatus
from temporalio.common import Priority, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from copydesk.common.text import timestamp
from copydesk.desk import Desk
from copydesk.gate.close_run import close_run
from copydesk.models.jobs import ArticleJob, ChatJob
from copydesk.models.payloads import DECIDE_SIGNAL, MESSAGE_SIGNAL, TASK_TIMEOUT
from copydesk.models.views import Status
from copydesk.record import lost_runs, runs
from copydesk.record.database import Record
from copydesk.record.submissions import CANCEL, Submission
from copydesk.temporal import connection
from copydesk.temporal.connection import RPC_TIMEOUT, Target

# The ends at which no workflow code ran, so that nothing told the record.
_ABRUPT_ENDS = {
    WorkflowExecutionStatus.TERMINATED: "Terminated",
    WorkflowExecutionStatus.FAILED: "Failed",
    WorkflowExecutionStatus.TIMED_OUT: "TimedOut",
}
# In Temporal's queues, all the work of a batch stands behind other runs, which have the default of 3.
_BEHIND_OTHERS = Priority(priority_key=4)


class Dispatcher:
    def __init__(self, desk: Desk, record: Record) -> None:
        self._desk = desk
        self._record = record
        self._connection: tuple[Client, Target] | None = None

    async def connect(self) -> tuple[Client, Target]:
        if self._connection is None:
            target = connection.target_of(self._desk)
            self._connection = await connection.connect(self._desk, target), target
        return self._connection

    @asynccontextmanager
    async def _temporal(self) -> AsyncIterator[tuple[Client, Target]]:
        client, target = await self.connect()
        try:
            yield client, target
        except RPCError as error:
            raise connection.unreachable(target, error) from None

    async def check(self) -> None:
        """Temporal Cloud refuses gRPC's health check to an API key, which may only make calls about its namespace."""
        async with self._temporal() as (client, target):
            request = DescribeNamespaceRequest(namespace=target.namespace)
            try:
                await client.workflow_service.describe_namespace(request, timeout=timedelta(seconds=2))
            except RPCError as error:
                if error.status == RPCStatusCode.NOT_FOUND:
                    raise connection.no_namespace(target) from None
                if error.status != RPCStatusCode.RESOURCE_EXHAUSTED:  # A server that limits our rate is up.
                    raise

    async def start(self, job: ArticleJob | ChatJob) -> None:
        """For a chat that has begun, it says that a message waits."""
        in_a_batch = (await self._record.lookup(runs.get, job.run)).batch is not None
        async with self._temporal() as (client, target):
            with suppress(WorkflowAlreadyStartedError):
                await client.start_workflow(
                    job.workflow,
                    job,
                    id=job.run,
                    task_queue=target.task_queue,
                    id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                    task_timeout=TASK_TIMEOUT,
                    priority=_BEHIND_OTHERS if in_a_batch else Priority.default,
                    static_summary=job.summary,
                    start_signal=MESSAGE_SIGNAL if isinstance(job, ChatJob) else None,
                    request_eager_start=isinstance(job, ArticleJob),  # A worker in this process then begins at once.
                    rpc_timeout=RPC_TIMEOUT,
                )

    async def deliver(self, submission: Submission) -> bool:
        """False if Temporal has no open workflow to take it."""
        async with self._temporal() as (client, _):
            handle = client.get_workflow_handle(submission.run)
            try:
                if submission.action == CANCEL:
                    await handle.cancel(rpc_timeout=RPC_TIMEOUT)
                else:
                    # Only the id is trusted. The rest is for readers of the history.
                    shown = {"gate": submission.gate, "action": submission.action}
                    notice = {"submission": submission.id, **shown, "approver": submission.caller.name}
                    await handle.signal(DECIDE_SIGNAL, notice, rpc_timeout=RPC_TIMEOUT)
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                await self.close_if_ended(submission.run)
                if submission.action == CANCEL:  # Even a run whose workflow is lost can be cancelled.
                    await self._record.write(close_run, self._desk.output, submission.run, Status.CANCELLED)
                return False
        return True

    async def abruptly_ended(self, since: datetime) -> list[str]:
        async with self._temporal() as (client, target):
            queue = target.task_queue.replace("\\", "\\\\").replace("'", "\\'")
            ends = ", ".join(f"'{name}'" for name in _ABRUPT_ENDS.values())
            query = f"TaskQueue = '{queue}' AND ExecutionStatus IN ({ends}) AND CloseTime >= '{timestamp(since)}'"
            return [found.id async for found in client.list_workflows(query, rpc_timeout=RPC_TIMEOUT)]

    async def close_if_ended(self, run: str) -> None:
        """A workflow that is not found is only marked as lost: this may be the wrong cluster."""
        if (status := await self._status_of(run)) is None:
            await self._record.write(lost_runs.mark, [run])
        elif status in _ABRUPT_ENDS:
            why = f"{_ABRUPT_ENDS[status]} in Temporal."
            await self._record.write(close_run, self._desk.output, run, Status.CANCELLED, why)

    async def has_workflow(self, run: str) -> bool:
        return await self._status_of(run) is not None

    async def _status_of(self, run: str) -> WorkflowExecutionStatus | None:
        async with self._temporal() as (client, _):
            try:
                return (await client.get_workflow_handle(run).describe(rpc_timeout=RPC_TIMEOUT)).status
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                return None
