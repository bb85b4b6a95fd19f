"""From the calls in a model's reply to rows of work. One that cannot be made is answered at once, with why not."""

import json
import re
from contextlib import suppress
from typing import Any

from pydantic_core import from_json
from sqlalchemy import Connection

from activities.agents.settle import refuse_what_is_settled
from activities.model.task import Reply
from activities.tools.catalogue import Catalogue
from copydesk.common.fence import Fence
from copydesk.common.text import excerpt, fingerprint
from copydesk.errors import DeskError, Invalid, ascii_if_broken
from copydesk.gate.on_disk import current_bytes
from copydesk.models.payloads import Draft
from copydesk.record import blobs, transcript
from copydesk.record.transcript import CallChanges, Place, Route, SentCall, SentFunction, Shown, ToolCallState

_MOST_AT_ONCE = 16
_MOST_KEPT = 64


def take_calls(db: Connection, tools: Catalogue, reply: Reply, place: Place) -> None:
    ids = [call["id"] for call in reply.tool_calls]
    for number, call in enumerate(reply.tool_calls[:_MOST_KEPT]):
        name = excerpt(call["name"], 100) or "unnamed"
        text = ascii_if_broken(call["arguments"]) or "{}"
        if (arguments := _parsed(text)) is not None:
            text = json.dumps(arguments, ensure_ascii=False)  # Chinese that was sent as escapes is kept readable.
        own_id = excerpt(str(call["id"]), 200) if call["id"] and ids.count(call["id"]) == 1 else None
        function = SentFunction(name=re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:64], arguments=text)
        sent = SentCall(id=own_id or f"call_{place.message}_{number}", function=function, extra_content=call["extra"])
        same = None if arguments is None else fingerprint([name, arguments])
        row = transcript.add_call(db, place, name, sent, same)
        try:
            if number >= _MOST_AT_ONCE:
                raise Invalid("too_many_calls", f"Make at most {_MOST_AT_ONCE} calls at once; this one was not made.")
            transcript.update_call(db, row.id, **_work_for(db, tools, name, arguments, reply.truncated))
        except DeskError as error:
            transcript.answer(db, row.id, error.detail, "error")
    refuse_what_is_settled(db, place.run, place.turn)


def _parsed(text: str) -> dict[str, Any] | None:
    """It is never repaired: a file that was cut off would pass for a whole one."""
    with suppress(ValueError):
        if isinstance(value := from_json(text, allow_inf_nan=False), dict) and "\\u0000" not in text:
            return value
    return None


def _work_for(
    db: Connection, tools: Catalogue, name: str, arguments: dict[str, Any] | None, truncated: bool
) -> CallChanges:
    tool = tools.named(name)
    if arguments is None:
        why = "were cut off at your token cap; send less" if truncated else "are not one JSON object; send them again"
        raise Invalid("bad_arguments", f"The arguments {why}.")
    arguments = tool.checked(arguments)
    if tool.route is Route.WRITE_GATE:
        return _file_to_ask_about(db, tools.desk.output, name, arguments["path"], arguments["content"])
    shown = Shown(risk=tool.risk, annotations=tool.annotations) if tool.route is Route.TOOL_GATE else Shown()
    return CallChanges(route=tool.route, arguments=arguments, shown=shown)


def _file_to_ask_about(db: Connection, output: Fence, tool: str, named: str, content: str) -> CallChanges:
    path = output.admit(named)
    if path.lower().endswith((".docx", ".doc", ".pdf")):
        raise Invalid(
            "path_refused", "write_file writes text, so it would ruin such a file; name one that ends in .md."
        )
    exists = current_bytes(output.locate(path)) is not None
    draft = Draft(sha256=blobs.put(db, content.encode()), path=path, replace=exists)
    return CallChanges(
        route=Route.WRITE_GATE,
        state=ToolCallState.TO_ASK,
        arguments={"path": path, "sha256": draft.sha256},
        fingerprint=fingerprint([tool, path, draft.sha256]),  # It is the same however the path was spelled.
        shown=Shown(draft=draft),
    )
