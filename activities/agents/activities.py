"""The activities of an agent's turn: a model call, a tool call, and the local ones that keep the transcript."""

from functools import partial

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.agents import next_moves, settle
from activities.agents.ask import agent_task
from activities.model.calls import ModelCalls, heartbeating
from activities.tools.call_tool import ToolUse
from activities.tools.catalogue import Catalogue
from activities.tools.mcp_servers import McpServers
from copydesk.desk import Desk
from copydesk.gate.write_file import write_approved
from copydesk.models.payloads import GateRef, Nothing, RunRef
from copydesk.models.steps import (
    AgentStep,
    CallEnded,
    EndTurn,
    Moves,
    ToolStep,
    TurnBegun,
    TurnRef,
)
from copydesk.operations import chat
from copydesk.record import runs
from copydesk.record.database import Record


class AgentActivities:
    def __init__(self, desk: Desk, record: Record, calls: ModelCalls, servers: McpServers) -> None:
        self._desk = desk
        self._record = record
        self._calls = calls
        self._servers = servers

    @activity.defn
    async def ask_agent(self, step: AgentStep) -> Nothing:
        async with heartbeating():
            outside, absent = await self._servers.tools()
        return await self._calls.run(step, partial(agent_task, Catalogue(self._desk, outside, absent)))

    @activity.defn
    async def use_tool(self, step: ToolStep) -> Nothing:
        async with heartbeating():
            await ToolUse(self._desk, self._record, self._servers).carry_out(step.call)
        return Nothing()

    @activity.defn
    async def begin_turn(self, ref: TurnRef) -> TurnBegun:
        return TurnBegun(begins=await self._record.write(chat.begin, ref))

    @activity.defn
    async def next_moves(self, ref: TurnRef) -> Moves:
        return await self._record.read(next_moves.of_turn, ref)

    @activity.defn
    async def settle_gate(self, ref: GateRef) -> Nothing:
        if await self._record.read(settle.is_to_be_written, ref):
            await write_approved(self._record, self._desk.output, ref)
        await self._record.write(settle.settle_gate, ref)
        return Nothing()

    @activity.defn
    async def await_article(self, ref: RunRef) -> Nothing:
        if await self._record.read(runs.open_among, [ref.run]):
            raise ApplicationError("The article is still open.", category=ApplicationErrorCategory.BENIGN)
        return Nothing()

    @activity.defn
    async def end_call(self, ended: CallEnded) -> Nothing:
        await self._record.write(settle.end_call, self._desk.output, ended)
        return Nothing()

    @activity.defn
    async def end_turn(self, ended: EndTurn) -> Nothing:
        await self._record.write(chat.end, ended)
        return Nothing()
