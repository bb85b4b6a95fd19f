"""The client of a desk on this host. The API and the commands are thin layers over it."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from secrets import token_hex
from typing import TypeVar

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.config import pid_files
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial.pictures import PictureBytes
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.editorial.sources.source import Source
from copydesk.errors import Invalid, Refused, Unavailable
from copydesk.gate.answers import read_ahead
from copydesk.gate.close_run import submit_cancel
from copydesk.gate.dismiss import dismiss
from copydesk.gate.refusals import Refusal
from copydesk.gate.schedule import submit_rescheduling
from copydesk.gate.submit import submit
from copydesk.models.jobs import ArticleJob, ChatJob
from copydesk.models.requests import (
    Adaptation,
    Caller,
    Cancellation,
    ChatMessage,
    ChatRequest,
    CheckRequest,
    Correction,
    Decision,
    Dismissal,
    Erasure,
    Reopening,
    Rescheduling,
    Resumption,
    Retraction,
    RunRequest,
)
from copydesk.models.rules import Rule, RuleDecision, RuleProposal, RuleState
from copydesk.models.views import (
    AuditEntry,
    Checked,
    Erased,
    Health,
    Pending,
    Resumed,
    Run,
    Status,
)
from copydesk.operations import chat as turns
from copydesk.operations import follow_ups
from copydesk.operations.check import check_text
from copydesk.operations.erase import eraser
from copydesk.operations.recover import LostRuns
from copydesk.operations.reopen import reopen_run
from copydesk.operations.resume import submit_resumption
from copydesk.operations.start import CheckedRequest
from copydesk.operations.stop_turn import submit_stop
from copydesk.package.given_pictures import read_pictures
from copydesk.protocol import DeskClient
from copydesk.queries import run_views
from copydesk.queries.reader import Reader
from copydesk.record import facts, gates, hosts, idempotency, packages, rules, runs, sessions, submissions, waits
from copydesk.record.idempotency import Key
from copydesk.record.submissions import Submission
from copydesk.rules import proposals, waiting_drafts
from copydesk.temporal import connection
from copydesk.temporal.dispatcher import Dispatcher

VERDICT_SECONDS = 5

Asked = TypeVar("Asked")
_FollowUp = Callable[[Connection, Desk, str, Asked, Caller], tuple[ArticleJob, bool]]


log = logging.getLogger(__name__)


class Copydesk(Reader, DeskClient):
    """`DeskClient` documents the methods. Each change is stored in the record first, and then sent to Temporal."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.dispatcher = Dispatcher(desk, self.record)
        self.gatherer = SourceGatherer(desk)

    @property
    def _is_a_model(self) -> bool:
        return self.caller.channel == "mcp"

    async def start(self, request: RunRequest) -> Run:
        run, _ = await self.start_once(request, None)
        return run

    async def start_once(
        self, request: RunRequest, idempotency_key: str | None, uploads: Sequence[Source] = ()
    ) -> tuple[Run, bool]:
        """`uploads` are files that the caller has already read. They join the request's own sources."""
        key = Key.of(self.caller, idempotency_key, request, *(upload.text for upload in uploads))
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        if key and (earlier := await self.record.lookup(idempotency.run_started_with, key)):
            return await self.get(earlier.id), False  # Its sources are stored, so none is read or fetched again.
        checked = await CheckedRequest.checked(self.desk, request, self.gatherer, uploads, by_a_model=self._is_a_model)
        await self.dispatcher.connect()
        job, is_new = await self.record.write(checked.store, key)
        return await self._launch(job, is_new)

    async def started_with(self, idempotency_key: str) -> Run | None:
        run = await self.record.lookup(idempotency.run_named, idempotency.own(self.caller, idempotency_key))
        return await self.get(run.id) if run else None

    async def start_chat(self, request: ChatRequest, idempotency_key: str | None = None) -> tuple[Run, bool]:
        key = Key.of(self.caller, idempotency_key, request)
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        HouseStyle.of(self.desk, request.profile)  # Raises for an unknown profile, before anything is stored.
        await self.dispatcher.connect()
        job, is_new = await self.record.write(turns.open_chat, request, key)
        return await self._launch(job, is_new)

    async def say(self, chat: str, message: ChatMessage, idempotency_key: str | None = None) -> tuple[Run, bool]:
        await self.dispatcher.connect()
        job, is_new = await self.record.write(turns.add_message, chat, message.message, self.caller, idempotency_key)
        return await self._launch(job, is_new)

    def _requester(self, declared: str | None) -> str | None:
        name = self.caller.declaring(declared).name
        if name is None and self.desk.settings().four_eyes:
            raise Invalid("requester_required", 'This desk has four_eyes on, so say who asks in "requester".')
        return name

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        return (await self.reopen_once(run, reopening))[0]

    async def reopen_once(self, run: str, reopening: Reopening | None = None) -> tuple[Run, bool]:
        await self.dispatcher.connect()
        job, is_new = await self.record.write(reopen_run, run, reopening or Reopening(), self.caller)
        return await self._launch(job, is_new)

    async def correct(self, run: str, correction: Correction) -> Run:
        return await self._follow_up(follow_ups.correct, run, correction)

    async def retract(self, run: str, retraction: Retraction) -> Run:
        return await self._follow_up(follow_ups.retract, run, retraction)

    async def adapt(self, run: str, adaptation: Adaptation) -> Run:
        return await self._follow_up(follow_ups.adapt, run, adaptation)

    async def _follow_up(self, store: _FollowUp[Asked], run: str, asked: Asked) -> Run:
        await self.dispatcher.connect()
        job, is_new = await self.record.write(store, self.desk, run, asked, self.caller)
        return (await self._launch(job, is_new))[0]

    async def reschedule(self, run: str, rescheduling: Rescheduling) -> Run | Pending:
        submission = await self.record.write(submit_rescheduling, self.desk.settings(), run, rescheduling, self.caller)
        verdict = await self._await_verdict(submission)
        return verdict if isinstance(verdict, Pending) else await self.get(run, VERDICT_SECONDS)

    async def _launch(self, job: ArticleJob | ChatJob, is_new: bool) -> tuple[Run, bool]:
        if is_new:
            log.info("The run is queued.", extra={"run": job.run})
            try:
                await self.dispatcher.start(job)
            except Unavailable as error:  # The run is stored, so the sweeper starts it once Temporal accepts it.
                if connection.is_refusal(error):
                    await self.record.write(waits.begin_with_no_step, job.run, "temporal_refused", error.detail)
                    stored = f"Run {job.run} is stored, and goes on by itself once that is mended."
                    raise Unavailable(error.code, f"{error.detail} {stored}", **error.params, run=job.run) from None
        return await self.get(job.run), is_new

    async def decide(self, run: str, decision: Decision, uploads: Sequence[Source] = ()) -> AuditEntry | Pending:
        """`uploads` are files that the caller has already read. They join the sources that an edit adds."""
        added = await self.gatherer.gather_for(decision.sources or [], uploads, by_a_model=self._is_a_model)
        if uploads:
            decision = decision.model_copy(update={"sources": [source.name for source in added]})
        pictures = await self._pictures_of(run, decision)

        def submit_to_owner(db: Connection) -> AuditEntry | Submission:
            owner = gates.owner(db, run, decision.gate)
            return submit(db, self.desk, owner, decision, self.caller, added=added, pictures=pictures)

        if decision.section is not None:
            await self.record.read(read_ahead, run, decision)
        outcome = await self.record.write(submit_to_owner)
        if isinstance(outcome, AuditEntry):
            return _raise_if_refused(outcome)
        return await self._await_verdict(outcome)

    async def _pictures_of(self, run: str, decision: Decision) -> list[PictureBytes]:
        if not (decision.pictures or decision.meta):
            return []
        package = await self.record.read(lambda db: packages.of(db, gates.owner(db, run, decision.gate)))
        known, entries = [picture.name for picture in package.pictures], decision.pictures or []
        return await read_pictures(self.desk.sources, entries, decision.meta, known, by_a_model=self._is_a_model)

    async def dismiss(self, run: str, dismissal: Dismissal) -> AuditEntry:
        return await self.record.write(dismiss, run, dismissal, self.caller)

    async def check(self, request: CheckRequest, uploads: Sequence[Source] = ()) -> Checked:
        in_force = await self.record.read(rules.in_force, request.profile)
        return await check_text(self.desk, request, self.gatherer, uploads, by_a_model=self._is_a_model, rules=in_force)

    async def propose_rule(self, proposal: RuleProposal) -> Rule:
        return await self.record.write(proposals.propose, self.desk.settings(), proposal, self.caller)

    async def accept_rule(self, rule: str, decision: RuleDecision | None = None) -> Rule:
        return await self._decide_rule(rule, "accepted", decision or RuleDecision())

    async def decline_rule(self, rule: str, decision: RuleDecision | None = None) -> Rule:
        return await self._decide_rule(rule, "declined", decision or RuleDecision())

    async def _decide_rule(self, rule: str, state: RuleState, decision: RuleDecision) -> Rule:
        decided = await self.record.write(proposals.decide, self.desk.settings(), rule, state, decision, self.caller)
        with suppress(TimeoutError):  # With very many drafts waiting, the sweeper sees to the rest.
            await asyncio.wait_for(waiting_drafts.bring_up_to_date(self.record), VERDICT_SECONDS)
        return decided

    async def cancel(self, run: str, cancellation: Cancellation | None = None) -> Run | Pending:
        submission = await self.record.write(submit_cancel, run, cancellation or Cancellation(), self.caller)
        if submission is not None:
            verdict = await self._await_verdict(submission)
            if isinstance(verdict, Pending):
                return verdict
        closed = await self.record.read(run_views.run, self.caller, run)
        if closed.status is not Status.CANCELLED:
            raise Refused("run_closed", f"The run is already {closed.status}, so there is nothing to cancel.")
        return closed

    async def stop(self, chat: str, cancellation: Cancellation | None = None) -> Run | Pending:
        submission = await self.record.write(submit_stop, chat, cancellation or Cancellation(), self.caller)
        verdict = await self._await_verdict(submission)
        if isinstance(verdict, Pending):
            return verdict
        # Wait until its articles are cancelled too, or the chat that is returned could still show one of their gates.
        for article in await self.record.read(runs.open_children, chat):
            for cancel in await self.record.read(submissions.unjudged, article.id):
                await self._await_verdict(cancel)
        return await self.get(chat)

    async def resume_all(self, resumption: Resumption | None = None) -> Resumed:
        stored = await self.record.write(submit_resumption, self.desk, resumption or Resumption(), self.caller)
        delivered = [await self._deliver(submission) for submission in stored]
        resumed = Resumed(items=[])
        for submission, was_delivered in zip(stored, delivered, strict=True):
            # Once one verdict is late, there is probably no worker, so waiting for each of the rest would not help.
            if entry := await self._read_verdict(submission, wait=was_delivered and not resumed.pending):
                resumed.items.append(entry)
            else:
                resumed.pending.append(
                    _pending(submission, None if was_delivered else _workflow_missing(submission).detail)
                )
        return resumed

    async def erase(self, run: str, erasure: Erasure | None = None) -> Erased:
        return await eraser.erase(self.desk, self.record, self.dispatcher, run, erasure or Erasure(), self.caller)

    async def _await_verdict(self, submission: Submission) -> AuditEntry | Pending:
        delivered = await self._deliver(submission)
        if entry := await self._read_verdict(submission, wait=delivered):
            return _raise_if_refused(entry)
        if not delivered:
            raise _workflow_missing(submission)
        return _pending(submission)

    async def _deliver(self, submission: Submission) -> bool:
        try:
            return await self.dispatcher.deliver(submission)
        except Unavailable as error:
            when = "once that is mended" if connection.is_refusal(error) else "when Temporal is back"
            stored = f"The decision is stored, and will be delivered and judged {when}."
            raise Unavailable(error.code, f"{error.detail} {stored}", **error.params) from None

    async def _read_verdict(self, submission: Submission, *, wait: bool) -> AuditEntry | None:
        verdict = partial(self.record.lookup, submissions.verdict, submission.id)
        return await self._watcher.until(submission.run, verdict, VERDICT_SECONDS if wait else 0, ["decision"])

    async def begin_session(self, token: str) -> str:
        """Signs the token's owner in to the pages. Returns the secret that their browser keeps."""
        return await self.record.write(sessions.begin, token)

    async def end_session(self, secret: str) -> None:
        await self.record.write(sessions.end, secret)

    async def health(self) -> Health:
        self.desk.settings()
        if self.record.write_failure.since:  # A full disk can still be read, so only a write shows that it has room.
            await self.record.write(facts.put, "probe", token_hex(32 * limits.KIB))
        has_remote_worker = await self.record.read(hosts.has_a_worker)
        await self.dispatcher.check()
        await LostRuns(self.record, self.dispatcher).check()
        if has_remote_worker or pid_files.first(self.desk, "desk", "worker"):
            return Health(status="ok", detail="The record, Temporal and a worker are up.")
        return Health(
            status="no_worker", detail="No worker is running, so runs wait; start one with `copydesk worker`."
        )


def _raise_if_refused(entry: AuditEntry) -> AuditEntry:
    if entry.code is None:
        return entry
    raise Refusal(entry.code, entry.detail["message"]).as_error(audit_seq=entry.seq)


def _pending(submission: Submission, why: str | None = None) -> Pending:
    no_worker = (
        "Temporal holds this, and no worker has judged it yet; start one with `copydesk worker`. "
        "It will be judged by when it was received."
    )
    return Pending(run=submission.run, gate=submission.gate, detail=why or no_worker)


def _workflow_missing(submission: Submission) -> Unavailable:
    return Unavailable(
        "workflow_missing",
        f"This Temporal has no workflow for run {submission.run}; check TEMPORAL_ADDRESS or, if it was "
        "deleted, run `copydesk recover`. What you sent is stored, and is judged then.",
    )
