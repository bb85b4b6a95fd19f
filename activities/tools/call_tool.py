"""Carrying out one tool call. Whatever goes wrong in a tool goes back to the model, as an error that it can act on."""

import asyncio
import logging
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from activities.article.search import search
from activities.model import passages
from activities.tools import run_select
from activities.tools.files import read_file
from activities.tools.mcp_names import SEPARATOR
from activities.tools.mcp_servers import Connection as Server
from activities.tools.mcp_servers import McpServers
from copydesk.common.text import without_controls
from copydesk.desk import Desk
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.errors import DeskError, Invalid, Refused, Unavailable
from copydesk.gate.approvals import is_approved
from copydesk.models.findings import finding
from copydesk.models.requests import RunRequest
from copydesk.models.views import Finding, Subject
from copydesk.operations.start import CheckedRequest
from copydesk.record import gates, runs, transcript
from copydesk.record.database import Record
from copydesk.record.idempotency import Key
from copydesk.record.transcript import MAY_HAVE_RUN, Route, ToolCallRow, ToolCallState

_SEARCH_TOKENS = 6000
_PREVIEW_CHARACTERS = 100_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ToolUse:
    desk: Desk
    record: Record
    servers: McpServers

    async def carry_out(self, call_id: int) -> None:
        call = await self.record.read(transcript.call, call_id)
        if call.state in (ToolCallState.ANSWERED, ToolCallState.TO_ASK) or call.child:
            return
        try:
            if call.route == Route.CHILD:
                await self._start_article(call)
                return
            result = await self._gated(call) if call.route == Route.TOOL_GATE else await self._read(call)
            outcome = "done"
        except DeskError as error:
            if error.code == "record_unavailable":
                raise
            result, outcome = error.detail, "error"
        except Exception as error:
            log.exception("The tool %s failed in run %s", call.tool, call.run)
            result, outcome = f"copydesk itself failed ({type(error).__name__}); tell the user.", "error"
        if result is not None:
            await self.record.write_until_stored(transcript.answer, call.id, result, outcome)

    async def _read(self, call: ToolCallRow) -> str | None:
        if call.tool == "read_file":
            return await read_file(self.desk, call.argument("path"))
        if call.tool == "run_select":
            return await asyncio.to_thread(run_select.run_select, self.record, call.argument("sql"))
        if call.tool == "web_search":
            pages, problems = await search(self.desk, call.argument("query"))
            if not pages:
                raise Invalid("search_failed", " ".join(problem.message for problem in problems))
            addresses = "".join(f"[{number}] {page.url}\n" for number, page in enumerate(pages, 1))
            return passages.quoted(pages, call.argument("query"), _SEARCH_TOKENS) + addresses
        server = await self._server_of(call)
        if server.tool(call.tool).risk != "read":
            raise Invalid("needs_approval", f"{call.tool} now needs a person's approval; call it again.")
        return await server.call(call.tool, call.arguments or {})

    async def _start_article(self, call: ToolCallRow) -> None:
        terms = await self.record.read(runs.terms_of, call.run)
        request = RunRequest.model_validate(terms.model_dump() | (call.arguments or {}))
        checked = await CheckedRequest.checked(self.desk, request, SourceGatherer(self.desk), by_a_model=True)

        def store(db: Connection) -> None:
            if runs.get(db, call.run).status in runs.OPEN:
                job, _ = checked.store(db, Key(f"\ncall\n{call.id}"), parent=call.run)
                transcript.update_call(db, call.id, child=job.run)

        await self.record.write(store)

    async def _gated(self, call: ToolCallRow) -> str | None:
        """The result, or None if a person must be asked first."""
        try:
            server = await self._server_of(call)
            _check_is_the_tool_shown(server, call)
            preview, findings = await _preview(server, call)
        except DeskError as error:
            if call.state != ToolCallState.STARTED:
                raise
            raise Unavailable(error.code, f"{error.detail} {MAY_HAVE_RUN}") from None
        if call.state == ToolCallState.APPROVED and preview == call.shown.preview:
            approved = await self.record.write(_start, call.id)
            if approved is None:
                return None
            return await _call_and_read_back(server, approved.tool or "", approved.arguments or {})
        same_turn = await self.record.read(transcript.calls_of_turn, call.run, call.turn)
        repeats = [other for other in same_turn if other.fingerprint == call.fingerprint]
        if call.state == ToolCallState.STARTED or any(other.may_have_run for other in repeats):
            findings.append(finding("may_have_run"))
        if call.state == ToolCallState.APPROVED:
            findings.append(finding("preview_changed"))
        await self._ask(call, preview, findings)
        return None

    async def _ask(self, call: ToolCallRow, preview: str | None, findings: list[Finding]) -> None:
        shown = call.shown.model_copy(update={"preview": preview, "findings": findings})

        def unless_overtaken(db: Connection) -> None:
            if transcript.call(db, call.id).state == call.state:
                transcript.update_call(db, call.id, state=ToolCallState.TO_ASK, gate_number=None, shown=shown)

        await self.record.write(unless_overtaken)

    async def _server_of(self, call: ToolCallRow) -> Server:
        return await self.servers.connection(call.tool.partition(SEPARATOR)[0])


def _check_is_the_tool_shown(server: Server, call: ToolCallRow) -> None:
    """A server may add `a_b` while a gate waits for its `a.b`, and our name for that then means the new tool."""
    shown, present = call.shown.annotations or {}, server.tool(call.tool).annotations or {}
    if "name" in shown and shown["name"] != present.get("name"):
        raise Invalid("unknown_tool", f"{call.tool} now names another tool of its server; look at the tools again.")


async def _preview(server: Server, call: ToolCallRow) -> tuple[str | None, list[Finding]]:
    try:
        preview = await server.look(server.settings.preview, call.tool, call.arguments or {})
    except Invalid as error:
        return None, [finding("preview_failed", detail=without_controls(error.detail[:500]))]
    if preview and len(preview) > _PREVIEW_CHARACTERS:
        preview = f"{preview[:_PREVIEW_CHARACTERS]}\n[Cut, of {len(preview):,} characters.]"
    return preview and without_controls(preview), []


def _start(db: Connection, call_id: int) -> Subject | None:
    """What was approved, once. The arguments that run are the gate's own, which its digest covers."""
    call = transcript.call(db, call_id)
    if call.state != ToolCallState.APPROVED:
        return None
    gate = gates.by_number(db, call.run, call.gate_number) if call.gate_number else None
    if gate is None or gate.question.call != call.id or not is_approved(db, gate):
        raise Refused("not_approved", "The record holds no approval of this call, so it was not made.")
    transcript.update_call(db, call.id, state=ToolCallState.STARTED)
    return gate.subject


async def _call_and_read_back(server: Server, tool: str, arguments: dict[str, Any]) -> str:
    try:
        result = await server.call(tool, arguments)
    except Unavailable as error:
        raise Unavailable(error.code, f"{error.detail} {MAY_HAVE_RUN}") from None
    try:
        state = await server.look(server.settings.read_back, tool, arguments)
    except DeskError as error:
        return f"{result}\n\nIts effect could not be read back: {error.detail}"
    return result if state is None else f"{result}\n\nRead back afterwards:\n{state}"
