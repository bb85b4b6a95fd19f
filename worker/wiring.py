"""Builds the activities' dependencies, and runs them and the workflows on Temporal."""

import asyncio
import inspect
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from datetime import timedelta

from temporalio.api.enums.v1 import IndexedValueType
from temporalio.api.operatorservice.v1 import AddSearchAttributesRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import Interceptor, UnsandboxedWorkflowRunner, Worker, WorkflowRunner
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.agents.activities import AgentActivities
from activities.article.activities import ArticleActivities
from activities.article.search import SearchActivities
from activities.gates.activities import GateActivities
from activities.model.calls import REMOTE_CALLS, ModelCalls
from activities.model.provider import Provider
from activities.publishing.activities import PublishingActivities
from activities.tools.mcp_servers import McpServers
from copydesk.client import Copydesk
from copydesk.models.payloads import GATE_ATTRIBUTE, STATUS_ATTRIBUTE
from copydesk.models.settings import Settings
from copydesk.temporal import connection
from copydesk.temporal.connection import RPC_TIMEOUT, Target
from worker.heartbeats import SparseHeartbeats
from worker.settings_wait import WaitForSettings
from workflows.article import Article
from workflows.chat import Chat
from workflows.single_step import SingleStep

WORKFLOWS = [Article, SingleStep, Chat]
# Workflows take only pure code from these, and the names of activities. Importing them for each run is slow.
_RESTRICTIONS = SandboxRestrictions.default.with_passthrough_modules("activities", "copydesk", "pydantic_core", "regex")
# The tests run and replay every workflow in this one, which refuses a clock, chance and I/O. A worker does without,
# since the workflows keep no state in their modules, and it would be over an eighth of a run's work.
STRICT_SANDBOX = SandboxedWorkflowRunner(_RESTRICTIONS)

_MOST_ACTIVITIES = 1000  # The real limits are each endpoint's: the calls under way, and a short line behind them.
_ROOM_FOR_TOOLS = 8  # Searches and tool calls are activities too, and take no turn at the model.

log = logging.getLogger(__name__)


@asynccontextmanager
async def built_worker(
    copydesk: Copydesk, *, cached_runs: int = 1000, sandbox: WorkflowRunner | None = None
) -> AsyncIterator[Worker]:
    """Not yet polling. On shutdown it lets model calls finish, for `drain_seconds` at most."""
    client, target = await copydesk.dispatcher.connect()
    desk, record = copydesk.desk, copydesk.record
    try:
        searchable = await register_search_attributes(client)
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            raise connection.no_namespace(target) from None
        raise connection.unreachable(target, error) from None

    async with aclosing(Provider()) as provider, aclosing(McpServers(desk)) as servers, AsyncExitStack() as stack:
        interceptors: list[Interceptor] = [WaitForSettings(desk, record)]
        if target.cloud:
            heartbeats = SparseHeartbeats(record)
            stack.callback(asyncio.create_task(heartbeats.watch_for_ended_runs()).cancel)
            interceptors.append(heartbeats)
        gates = GateActivities(desk, record, searchable=searchable)
        calls, drain_seconds = ModelCalls(desk, record, provider), desk.settings().drain_seconds
        stack.push_async_callback(calls.running_calls.drain, drain_seconds)
        agents = AgentActivities(desk, record, calls, servers)
        yield Worker(
            client,
            task_queue=target.task_queue,
            workflows=WORKFLOWS,
            workflow_runner=sandbox or UnsandboxedWorkflowRunner(),
            interceptors=interceptors,
            activities=_activities_of(
                ArticleActivities(desk, record, calls),
                SearchActivities(desk, record),
                PublishingActivities(desk, record),
                gates,
                agents,
            ),
            max_cached_workflows=cached_runs,
            # Few enough that each ends well within its timeout, though all queue for the record's one writer.
            max_concurrent_workflow_tasks=24,
            max_concurrent_activities=_most_activities(target, desk.settings()),
            # How long a dead worker's cached runs wait for it, before another may take them.
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
            max_heartbeat_throttle_interval=timedelta(seconds=2),
            graceful_shutdown_timeout=timedelta(seconds=drain_seconds),
        )


def _activities_of(*groups: object) -> list[Callable[..., object]]:
    """Each public method of these is an activity. The worker refuses one that lacks `@activity.defn`."""
    methods = (member for group in groups for member in inspect.getmembers(group, inspect.ismethod))
    return [method for name, method in methods if not name.startswith("_")]


def _most_activities(target: Target, settings: Settings) -> int:
    """A call that queues in a worker must heartbeat, which Cloud bills. In the task queue it waits for free."""
    if not target.cloud:
        return _MOST_ACTIVITIES
    return min((settings.max_concurrent_calls or REMOTE_CALLS) + _ROOM_FOR_TOOLS, _MOST_ACTIVITIES)


async def register_search_attributes(client: Client) -> bool:
    """Whether runs may set them. Using them takes fewer rights than adding them, so that is tried first."""
    names = (STATUS_ATTRIBUTE, GATE_ATTRIBUTE)
    try:
        await client.count_workflows(" AND ".join(f"{name} = 'x'" for name in names), rpc_timeout=RPC_TIMEOUT)
        return True
    except RPCError as error:
        if error.status not in (RPCStatusCode.INVALID_ARGUMENT, RPCStatusCode.PERMISSION_DENIED):
            raise
    for name in names:
        keyword = {name: IndexedValueType.INDEXED_VALUE_TYPE_KEYWORD}
        request = AddSearchAttributesRequest(namespace=client.namespace, search_attributes=keyword)
        try:
            await client.operator_service.add_search_attributes(request, timeout=RPC_TIMEOUT)
        except RPCError as refusal:
            if refusal.status != RPCStatusCode.ALREADY_EXISTS:
                log.warning(
                    "Temporal's Web UI cannot filter runs by %s and %s, since this worker may not register them (%s). "
                    "All else works; an operator can add both as Keyword search attributes.",
                    *names,
                    refusal.message,
                )
                return False
    return True
