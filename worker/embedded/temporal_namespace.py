"""Setting up the embedded Temporal's namespace."""

from datetime import timedelta

from temporalio.api.namespace.v1 import NamespaceConfig
from temporalio.api.workflowservice.v1 import UpdateNamespaceRequest
from temporalio.service import RPCError

from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.models.payloads import STATUS_ATTRIBUTE
from copydesk.temporal import connection
from copydesk.temporal.connection import RPC_TIMEOUT, Target

RETENTION = timedelta(days=365)


async def set_retention(desk: Desk, address: str) -> bool:
    """False until the server is ready. The default of one day would soon take a closed run out of the Web UI."""
    config = NamespaceConfig()
    config.workflow_execution_retention_ttl.FromTimedelta(RETENTION)
    try:
        client = await connection.connect(desk, Target(address, "default", task_queue="", embedded=True))
        request = UpdateNamespaceRequest(namespace="default", config=config)
        await client.workflow_service.update_namespace(request, timeout=RPC_TIMEOUT)
        # The server answers before its caches know the namespace and its search attributes.
        await client.count_workflows(f"{STATUS_ATTRIBUTE} = 'x'", rpc_timeout=RPC_TIMEOUT)
    except (Unavailable, RPCError):
        return False
    return True
