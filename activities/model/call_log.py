"""The opt-in log of raw requests and replies, one JSON object a line."""

import json

from activities.model.diagnosis import redact
from activities.model.faults import Fault
from activities.model.request import Request
from activities.model.task import Reply
from copydesk.common.addresses import public_form
from copydesk.config.agent import Agent
from copydesk.desk import Desk
from copydesk.models.steps import Step
from copydesk.record.tables import now


def log_call(desk: Desk, step: Step, agent: Agent, request: Request, reply: Reply, fault: Fault | None) -> None:
    entry = {
        "at": now().isoformat(),
        "run": step.run,
        "step": step.name,
        "url": public_form(agent.endpoint.base_url),
        "path": request.api.value,
        "request": request.body,
        "reply": reply.text,
        "chunks": reply.raw,
        "fault": fault and {"code": fault.code, "message": fault.message},
    }
    line = redact(json.dumps(entry, ensure_ascii=False, default=str), agent)
    with (desk.folder("logs") / "model-calls.jsonl").open("ab", buffering=0) as file:
        file.write(f"{line}\n".encode(errors="backslashreplace"))
