"""The local activities: each is one transaction on the record, and gives the same answer if it runs again."""

import asyncio
import logging

from sqlalchemy import Connection
from temporalio import activity
from temporalio.api.enums.v1 import EventType

from activities.gates import gate_text, lifecycle, prepare, signals
from activities.gates.changed_sources import changed_sources
from copydesk.checks.report import report_on
from copydesk.claims.judgements import findings_of_verdicts, judged
from copydesk.common.fence import Fence
from copydesk.desk import Desk
from copydesk.editorial.places import placed
from copydesk.gate.close_run import close_run
from copydesk.gate.refusals import Arrival
from copydesk.gate.write_file import write_approved
from copydesk.models.payloads import (
    Begun,
    CloseRun,
    GateRef,
    OpenedGate,
    OpenGate,
    Refreshed,
    RunRef,
    Signal,
    SingleStepReply,
    Verdict,
    WriteFile,
    WriteResult,
)
from copydesk.models.views import Finding, Stage, Status
from copydesk.record import blobs, jobs, judgements, runs, sources
from copydesk.record.database import Record
from copydesk.rules.learning import learn_from
from copydesk.rules.waiting_drafts import ToCheck
from copydesk.stages import stages_ahead
from copydesk.temporal.connection import RPC_TIMEOUT

log = logging.getLogger(__name__)


class GateActivities:
    def __init__(self, desk: Desk, record: Record, *, searchable: bool) -> None:
        self._desk = desk
        self._record = record
        self._searchable = searchable

    @activity.defn
    async def begin_run(self, ref: RunRef) -> Begun:
        await self._record.write(_leave_the_queue, ref.run)
        return Begun(searchable=self._searchable)

    @activity.defn
    async def open_gate(self, asked: OpenGate) -> OpenedGate:
        prepared = await prepare.prepare(self._record, self._desk, asked)
        gate = await self._record.write(lifecycle.open_gate, self._desk, asked, prepared)
        log.info("Gate %s is open.", gate.id)
        return gate

    @activity.defn
    async def judge_signal(self, signal: Signal) -> Verdict:
        key = f"signal:{activity.info().workflow_run_id}:{signal.ordinal}"
        arrival = Arrival(signal.handled_at)
        if await self._record.lookup(signals.needs_exact_arrival, signal):
            arrival = await _arrival_in_history(signal)
        verdict = await self._record.write(signals.judge_signal, self._desk, signal, key, arrival)
        log.info("A decision was judged: %s.", verdict.answer.action if verdict.answer else verdict.refused)
        return verdict

    @activity.defn
    async def expire_gate(self, ref: GateRef) -> OpenedGate:
        return await self._record.write(lifecycle.expire_gate, ref)

    @activity.defn
    async def refresh_sources(self, ref: GateRef) -> Refreshed:
        stored, run = await self._record.read(sources.of, ref.run), await self._record.read(runs.get, ref.run)
        changed = await changed_sources(self._desk.sources, stored, since=run.created_at)
        return Refreshed(changed=await self._record.write(sources.refresh, ref.run, ref.number, changed))

    @activity.defn
    async def write_file(self, asked: WriteFile) -> WriteResult:
        outcome = await write_approved(self._record, self._desk.output, asked)
        if outcome.not_written is None:
            await self._learn_from(asked.run)
            if asked.may_close and not outcome.to_publish:
                outcome.closed_as = (await self.close_run(CloseRun(run=asked.run, status=Status.DONE))).status
        return outcome

    async def _learn_from(self, run: str) -> None:
        try:
            await learn_from(self._record, run, self._desk)
        except Exception:  # The file is written, and a lesson is not worth holding up its run.
            log.exception("Nothing was learnt from the edits of this run.")

    @activity.defn
    async def close_run(self, asked: CloseRun) -> CloseRun:
        if asked.reply:
            asked.reply.findings = await self._about_a_single_step(asked.run, asked.reply)
        status = await self._record.write(_close, self._desk.output, asked)
        log.info("The run is %s.", status)
        return CloseRun(run=asked.run, status=status)

    async def _about_a_single_step(self, run: str, reply: SingleStepReply) -> list[Finding]:
        if reply.text is None or (await self._record.read(runs.request_of, run)).only != "rewrite":
            material = await self._record.read(sources.of, run)
            return [*reply.findings, *(finding for source in material for finding in source.findings)]
        text = (await self._record.read(blobs.get, reply.text)).decode()
        copy, about_the_settings = await self._record.read(gate_text.copy_to_check, self._desk, run, text)
        report, standing = await report_on(copy), await self._record.read(judgements.standing, run)
        about_claims = findings_of_verdicts([judged(claim, standing.of(claim)) for claim in report.claims or []])
        remarks = (placed(found, text) for found in reply.findings)
        of_rules = await asyncio.to_thread((await self._record.read(ToCheck.of, run, text)).checked)
        return [*remarks, *about_the_settings, *report.findings, *(of_rules.findings or []), *about_claims]


def _close(db: Connection, fence: Fence, asked: CloseRun) -> Status:
    if reply := asked.reply:
        text = blobs.get(db, reply.text).decode() if reply.text else "".join(f"{title}\n" for title in reply.titles)
        runs.update(db, asked.run, reply=text, findings=reply.findings)
    return close_run(db, fence, asked.run, asked.status)


def _leave_the_queue(db: Connection, run_id: str) -> None:
    run = runs.get(db, run_id)
    if run.stage == Stage.QUEUED and run.kind == "article":
        runs.enter_stage(db, run, stages_ahead(jobs.first_of(db, run))[0])


async def _arrival_in_history(signal: Signal) -> Arrival:
    """A handler sees the time at which a worker took the signal. Only history has the time it was received."""
    handle = activity.client().get_workflow_handle(signal.run, run_id=activity.info().workflow_run_id)
    seen, after_cancel = 0, False
    async for event in handle.fetch_history_events(rpc_timeout=RPC_TIMEOUT):
        if event.event_type == EventType.EVENT_TYPE_WORKFLOW_EXECUTION_CANCEL_REQUESTED:
            after_cancel = True
        elif event.event_type == EventType.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
            seen += 1
            if seen == signal.ordinal:
                return Arrival(event.event_time.ToDatetime(signal.handled_at.tzinfo), after_cancel)
    raise LookupError(f"Signal {signal.ordinal} is not in the history of {signal.run} yet.")
