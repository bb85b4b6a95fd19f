"""Finding and reaching the Temporal that a desk uses."""

import asyncio
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from urllib.parse import quote

from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.envconfig import ClientConfig, ClientConnectConfig
from temporalio.runtime import LoggingConfig, PrometheusConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode, TLSConfig

from copydesk.common.addresses import is_loopback
from copydesk.common.text import excerpt
from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.errors import Unavailable
from copydesk.temporal import tracing

RPC_TIMEOUT = timedelta(seconds=5)
_CLOUD_DOMAINS = (".tmprl.cloud", ".api.temporal.io")
_DENIALS = (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED)
# The server is up, and will say the same again.
_REFUSALS = (
    *(RPCStatusCode.INVALID_ARGUMENT, RPCStatusCode.FAILED_PRECONDITION, RPCStatusCode.NOT_FOUND),
    *(RPCStatusCode.OUT_OF_RANGE, RPCStatusCode.UNIMPLEMENTED),
)

metrics_address: str | None = None


@dataclass(frozen=True)
class Target:
    address: str
    namespace: str
    task_queue: str
    embedded: bool
    cloud: bool = False  # Temporal Cloud, which bills by the call.

    @property
    def is_remote(self) -> bool:
        return self.cloud or not is_loopback(_host_of(self.address))


def _host_of(address: str) -> str:
    return address.rsplit(":", 1)[0].lower()


def _is_cloud(configured: ClientConnectConfig) -> bool:
    """Behind a private link or a proxy, only the certificate's name or the API key tells."""
    tls = configured.get("tls")
    names = [_host_of(configured.get("target_host", ""))]
    if isinstance(tls, TLSConfig) and tls.domain:
        names.append(tls.domain)
    return bool(configured.get("api_key")) or any(name.endswith(_CLOUD_DOMAINS) for name in names)


def outside_address(desk: Desk) -> str | None:
    """The cluster that the `TEMPORAL_*` variables name, if they name one."""
    return _configured(desk).get("target_host")


def _configured(desk: Desk) -> ClientConnectConfig:
    variables = {name: value for name, value in desk.variables().items() if name.startswith("TEMPORAL_")}
    if not variables.keys() & {"TEMPORAL_ADDRESS", "TEMPORAL_PROFILE", "TEMPORAL_CONFIG_FILE"}:
        return {}  # A profile that the Temporal CLI saved for other work must not capture this desk.
    try:
        return ClientConfig.load_client_connect_config(override_env_vars=variables)
    except (RuntimeError, OSError) as error:
        raise Unavailable("bad_settings", f"The TEMPORAL_* variables cannot be used: {error}.") from None


def target_of(desk: Desk) -> Target:
    configured, part = _configured(desk), pid_files.first(desk, *pid_files.OWN_PARTS)
    task_queue = desk.variables().get("COPYDESK_TASK_QUEUE") or (part and part.task_queue) or "copydesk"
    if address := configured.get("target_host"):
        namespace = configured.get("namespace", "default")
        target = Target(address, namespace, task_queue, embedded=False, cloud=_is_cloud(configured))
        _check_is_not_the_originals(desk, target)
        return target
    if (server := pid_files.first(desk, "temporal")) and server.address:
        return Target(server.address, "default", task_queue, embedded=True)
    if part and part.temporal:
        return Target(part.temporal, part.namespace or "default", task_queue, embedded=False)
    raise Unavailable("temporal_unavailable", "This desk's Temporal is not running; start it with `copydesk up`.")


def _check_is_not_the_originals(desk: Desk, target: Target) -> None:
    """Two records on one task queue would each be handed the other's runs. With PostgreSQL there is one record."""
    ours = (target.address, target.namespace, target.task_queue)
    for part in pid_files.of_the_original(desk):
        if (part.temporal, part.namespace, part.task_queue) == ours and not desk.database_url:
            raise Unavailable(
                "bad_settings",
                f"This desk is a copy of one that process {part.pid} runs on the same Temporal; stop that one, or "
                "give this one another TEMPORAL_NAMESPACE, or unset TEMPORAL_ADDRESS.",
            )


def page_of(desk: Desk, run: str) -> str | None:
    """The run in Temporal's Web UI, if its address is known."""
    server = None if outside_address(desk) else pid_files.first(desk, "temporal")
    ui = desk.settings().temporal_ui_url or (server and server.ui)
    return f"{ui}/namespaces/{quote(_configured(desk).get('namespace', 'default'))}/workflows/{run}" if ui else None


async def connect(desk: Desk, target: Target) -> Client:
    options = _configured(desk)
    options["target_host"], options["namespace"] = target.address, target.namespace
    traced = tracing.interceptors(desk)
    try:
        async with asyncio.timeout(2 * RPC_TIMEOUT.total_seconds()):
            return await Client.connect(
                **options, data_converter=pydantic_data_converter, runtime=_runtime(), interceptors=traced
            )
    except (RuntimeError, ValueError, TimeoutError) as error:
        raise unreachable(target, error) from None


def serve_metrics_at(address: str) -> None:
    """The SDK's own. It must come before this process first connects."""
    global metrics_address
    metrics_address = address
    try:
        _runtime()
    except (ValueError, RuntimeError):
        raise Unavailable("cannot_listen", f"Cannot serve metrics at {address}; give a free IP:PORT.") from None


@cache
def _runtime() -> Runtime:
    """By default the SDK's core prints a warning at each retry, beside our one message that Temporal is down."""
    errors_only = TelemetryFilter(core_level="ERROR", other_level="ERROR")
    metrics = PrometheusConfig(metrics_address, durations_as_seconds=True) if metrics_address else None
    return Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(filter=errors_only), metrics=metrics))


def no_namespace(target: Target) -> Unavailable:
    problem = f'Temporal at {target.address} has no namespace "{target.namespace}"; check TEMPORAL_NAMESPACE.'
    return _refused(problem)


def _refused(problem: str) -> Unavailable:
    return Unavailable("temporal_unavailable", problem, why="refused")


def is_refusal(error: Unavailable) -> bool:
    """Unlike an outage, it does not pass by itself."""
    return error.params.get("why") == "refused"


def unreachable(target: Target, error: Exception) -> Unavailable:
    if isinstance(error, RPCError) and error.status in _DENIALS:
        fix = f'check TEMPORAL_API_KEY or the TLS certificate, and that it may write to "{target.namespace}"'
        return _refused(f"Temporal at {target.address} denies this desk access; {fix}.")
    text = str(error)
    if isinstance(error, RPCError) and error.status in _REFUSALS:
        fix = f'check its version, and the settings of namespace "{target.namespace}"'
        return _refused(f"Temporal at {target.address} refuses the request ({excerpt(text, 300)}); {fix}.")
    why = "connection refused" if "refused" in text.lower() else excerpt(text, 160) or "no answer"
    fix = "see .copydesk/logs/temporal.log" if target.embedded else "check TEMPORAL_ADDRESS, and that it is running"
    return Unavailable("temporal_unavailable", f"Cannot reach Temporal at {target.address} ({why}); {fix}.")
