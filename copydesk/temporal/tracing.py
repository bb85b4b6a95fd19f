"""OpenTelemetry, if the usual variables name a collector. One trace runs from a request to each model call."""

from functools import cache

from temporalio.client import Interceptor

from copydesk.common.extras import from_extra
from copydesk.desk import Desk


def interceptors(desk: Desk) -> list[Interceptor]:
    """The first call turns tracing on, for the whole process."""
    variables = desk.variables()
    base, own = variables.get("OTEL_EXPORTER_OTLP_ENDPOINT"), variables.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
    if not (endpoint := own or (base and f"{base.rstrip('/')}/v1/traces")):
        return []
    service, headers = variables.get("OTEL_SERVICE_NAME", "copydesk"), variables.get("OTEL_EXPORTER_OTLP_HEADERS", "")
    return [_started(endpoint, service, headers)]


@cache
def _started(endpoint: str, service: str, headers: str) -> Interceptor:
    with from_extra("tracing", "OTEL_EXPORTER_OTLP_ENDPOINT"):
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry import trace
    from opentelemetry.util.re import parse_env_headers
    from temporalio.contrib.opentelemetry import TracingInterceptor

    provider = TracerProvider(resource=Resource.create({"service.name": service}))
    exporter = OTLPSpanExporter(endpoint, headers=dict(parse_env_headers(headers, liberal=True)))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    trace.set_tracer_provider(provider)
    return TracingInterceptor()
