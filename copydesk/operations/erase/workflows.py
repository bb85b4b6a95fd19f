"""Erasing runs from Temporal, whose history holds the start of each brief, and findings with their quotes."""

import asyncio
import sqlite3
import time
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.client import Client
from temporalio.service import RPCError, RPCStatusCode

from copydesk.errors import Unavailable
from copydesk.record.sqlite import compact
from copydesk.temporal.connection import RPC_TIMEOUT

# By default, a cluster deletes a workflow only once its queues have passed the close, which they note each 30 s.
_PATIENCE_SECONDS = 90
_POLL_SECONDS = 0.1


async def delete(client: Client, runs: Collection[str], database: Path | None) -> None:
    """`database` is the embedded server's, in which deleted rows would otherwise stay as free pages."""
    executions = [(run, execution) for run in runs for execution in await _executions_of(client, run)]
    for run, execution in executions:
        named = WorkflowExecution(workflow_id=run, run_id=execution)
        request = DeleteWorkflowExecutionRequest(namespace=client.namespace, workflow_execution=named)
        try:
            await client.workflow_service.delete_workflow_execution(request, retry=True, timeout=RPC_TIMEOUT)
        except RPCError as error:
            if error.status != RPCStatusCode.NOT_FOUND:
                raise

    deadline = time.monotonic() + _PATIENCE_SECONDS

    async def wait_a_moment() -> None:
        if time.monotonic() > deadline:
            raise Unavailable("erasure_unfinished", "Temporal was told to delete their histories, and has not yet.")
        await asyncio.sleep(_POLL_SECONDS)

    for run, execution in executions:
        while await _found(client, run, execution):
            await wait_a_moment()
    if database:
        while await asyncio.to_thread(_has_a_history, database, runs):
            await wait_a_moment()
        await asyncio.to_thread(compact, database)


async def _executions_of(client: Client, run: str) -> set[str]:
    """A run that continued as new has several. The list lags, so the latest is also asked for by name."""
    listed = {each.run_id async for each in client.list_workflows(f"WorkflowId = '{run}'", rpc_timeout=RPC_TIMEOUT)}
    return listed | {latest} if (latest := await _found(client, run, None)) else listed


async def _found(client: Client, run: str, execution: str | None) -> str | None:
    try:
        return (await client.get_workflow_handle(run, run_id=execution).describe(rpc_timeout=RPC_TIMEOUT)).run_id
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return None


def _has_a_history(database: Path, runs: Collection[str]) -> bool:
    """The events go last, a moment after the API stops finding their workflow."""
    query = "SELECT 1 FROM history_tree WHERE instr(data, ?) LIMIT 1"
    try:
        with closing(sqlite3.connect(database, timeout=30)) as db:
            return any(db.execute(query, [f":{run}:".encode()]).fetchone() for run in runs)
    except sqlite3.Error as error:
        raise Unavailable("erasure_unfinished", f"Cannot read {database}: {error}.") from None
