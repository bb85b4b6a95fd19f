"""What operators can see of a model call: a trace, a line in the log, and the opt-in log of raw requests."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from opentelemetry import trace

from activities.model.diagnosis import redact
from activities.model.faults import Fault
from activities.model.request import Request
from activities.model.task import Reply
from copydesk.common.addresses import public_form
from copydesk.common.clock import now
from copydesk.config.agent import Agent
from copydesk.desk import Desk
from copydesk.models.steps import Step

log = logging.getLogger(__name__)
_TRACER = trace.get_tracer("copydesk")


@contextmanager
def traced(step: Step, agent: Agent, max_tokens: int, reply: Reply) -> Iterator[None]:
    """Records a span with OpenTelemetry's GenAI attributes, and a line in the log. Neither holds any text."""
    model, failure = agent.endpoint.model, None
    with _TRACER.start_as_current_span(f"chat {model}", kind=trace.SpanKind.CLIENT, record_exception=False) as span:
        try:
            yield
        except BaseException as error:
            failure = error.code if isinstance(error, Fault) else type(error).__name__
            raise
        finally:
            attributes: dict[str, Any] = {
                "gen_ai.operation.name": "chat",
                "gen_ai.provider.name": "openai",  # This names the protocol. `server.address` names the provider.
                "gen_ai.agent.name": agent.name,
                "gen_ai.conversation.id": step.run,
                "gen_ai.request.model": model,
                "gen_ai.request.max_tokens": max_tokens,
                "gen_ai.request.temperature": agent.settings.temperature,
                "gen_ai.response.finish_reasons": reply.finish_reason and [str(reply.finish_reason)],
                "gen_ai.usage.input_tokens": reply.input_tokens,
                "gen_ai.usage.cache_read.input_tokens": reply.cached_tokens,
                "gen_ai.usage.output_tokens": reply.output_tokens,
                "server.address": urlsplit(agent.endpoint.base_url).hostname,
                "error.type": failure,
            }
            span.set_attributes({name: value for name, value in attributes.items() if value is not None})
            log.info("The %s call to %s ended: %s.", step.name, model, failure or reply.finish_reason)


def log_call(desk: Desk, step: Step, agent: Agent, request: Request, reply: Reply, fault: Fault | None) -> None:
    """Appends the raw request and reply to the log of model calls, as one line of JSON."""
    entry = {
        "at": now().isoformat(),
        "run": step.run,
        "step": step.name,
        "url": public_form(agent.endpoint.base_url),
        "path": request.api.value,
        "request": request.body,
        "reply": reply.text,
        "chunks": reply.raw,
        "fault": {"code": fault.code, "message": fault.message} if fault else None,
    }
    line = redact(json.dumps(entry, ensure_ascii=False, default=str), agent)
    with (desk.folder("logs") / "model-calls.jsonl").open("ab", buffering=0) as file:
        file.write(f"{line}\n".encode(errors="backslashreplace"))
