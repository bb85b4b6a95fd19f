"""The one client. The API and the commands are thin layers over it."""

import logging
from collections.abc import Sequence
from functools import partial
from secrets import token_hex

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.config import pid_files
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.editorial.sources.source import Source
from copydesk.errors import Invalid, Refused, Unavailable
from copydesk.gate.close_run import submit_cancel
from copydesk.gate.refusals import Refusal
from copydesk.gate.submit import read_ahead, submit
from copydesk.models.jobs import ArticleJob, ChatJob
from copydesk.models.requests import (
    Cancellation,
    ChatMessage,
    ChatRequest,
    Decision,
    Erasure,
    Reopening,
    Resumption,
    RunRequest,
)
from copydesk.models.views import (
    AuditEntry,
    Erased,
    Health,
    Pending,
    Resumed,
    Run,
    Status,
)
from copydesk.operations import chat as turns
from copydesk.operations.erase import eraser
from copydesk.operations.recover import LostRuns
from copydesk.operations.reopen import reopen_run
from copydesk.operations.resume import submit_resumption
from copydesk.operations.start import CheckedRequest
from copydesk.operations.stop_turn import submit_stop
from copydesk.queries import run_views
from copydesk.queries.reader import Reader
from copydesk.record import facts, gates, hosts, idempotency, runs, submissions, waits
from copydesk.record.idempotency import Key
from copydesk.record.submissions import Submission
from copydesk.temporal import connection
from copydesk.temporal.dispatcher import Dispatcher

VERDICT_SECONDS = 5


log = logging.getLogger(__name__)


class Copydesk(Reader):
    """A change is stored first, and then carried to Temporal."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.dispatcher = Dispatcher(desk, self.record)
        self.gatherer = SourceGatherer(desk)

    async def start(self, request: RunRequest) -> Run:
        run, _ = await self.start_once(request, None)
        return run

    async def start_once(
        self, request: RunRequest, idempotency_key: str | None, uploads: Sequence[Source] = ()
    ) -> tuple[Run, bool]:
        """The run, and whether this call made it."""
        key = Key.of(self.caller, idempotency_key, request, *(upload.text for upload in uploads))
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        if key and (earlier := await self.record.lookup(idempotency.run_started_with, key)):
            return await self.get(earlier.id), False  # Its sources are stored, so none is read or fetched again.
        by_a_model = self.caller.channel == "mcp"
        order = await CheckedRequest.checked(self.desk, request, self.gatherer, uploads, by_a_model=by_a_model)
        await self.dispatcher.connect()
        return await self._launch(*await self.record.write(order.store, key))

    async def started_with(self, idempotency_key: str) -> Run | None:
        """The article that this caller started with that key, if there is one."""
        run = await self.record.lookup(idempotency.run_named, idempotency.own(self.caller, idempotency_key))
        return await self.get(run.id) if run else None

    async def start_chat(self, request: ChatRequest, idempotency_key: str | None = None) -> tuple[Run, bool]:
        key = Key.of(self.caller, idempotency_key, request)
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        HouseStyle.of(self.desk, request.profile)
        await self.dispatcher.connect()
        return await self._launch(*await self.record.write(turns.open_chat, request, key))

    async def say(self, chat: str, message: ChatMessage, idempotency_key: str | None = None) -> tuple[Run, bool]:
        """The chat's next message. It is refused while the last one has no reply."""
        await self.dispatcher.connect()
        job, is_new = await self.record.write(turns.add_message, chat, message.message, self.caller, idempotency_key)
        return await self._launch(job, is_new)

    def _requester(self, declared: str | None) -> str | None:
        if (name := self.caller.declaring(declared).name) is None and self.desk.settings().four_eyes:
            raise Invalid("requester_required", 'This desk has four_eyes on, so say who asks in "requester".')
        return name

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        return (await self.reopen_once(run, reopening))[0]

    async def reopen_once(self, run: str, reopening: Reopening | None = None) -> tuple[Run, bool]:
        """The run that the story goes on in, and whether this call made it."""
        await self.dispatcher.connect()
        return await self._launch(*await self.record.write(reopen_run, run, reopening or Reopening(), self.caller))

    async def _launch(self, job: ArticleJob | ChatJob, is_new: bool) -> tuple[Run, bool]:
        if is_new:
            log.info("The run is queued.", extra={"run": job.run})
            try:
                await self.dispatcher.start(job)
            except Unavailable as error:  # The run is recorded, and a sweeper starts it once Temporal will.
                if connection.is_refusal(error):
                    await self.record.write(waits.begin_in_the_queue, job.run, "temporal_refused", error.detail)
                    stored = f"Run {job.run} is stored, and goes on by itself once that is mended."
                    raise Unavailable(error.code, f"{error.detail} {stored}", **error.params, run=job.run) from None
        return await self.get(job.run), is_new

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        """The entry of a decision that counted. One that was refused raises, and is in the audit too."""

        def to_its_owner(db: Connection) -> AuditEntry | Submission:
            return submit(db, self.desk, gates.owner(db, run, decision.gate), decision, self.caller)

        if decision.section is not None:
            await self.record.read(read_ahead, run, decision)
        outcome = await self.record.write(to_its_owner)
        return _unless_refused(outcome) if isinstance(outcome, AuditEntry) else await self._verdict_on(outcome)

    async def cancel(self, run: str, cancellation: Cancellation | None = None) -> Run | Pending:
        """A cancel waits for a write that was already approved, and is then refused."""
        submission = await self.record.write(submit_cancel, run, cancellation or Cancellation(), self.caller)
        if submission is not None and isinstance(verdict := await self._verdict_on(submission), Pending):
            return verdict
        closed = await self.record.read(run_views.run, self.caller, run)
        if closed.status is not Status.CANCELLED:
            raise Refused("run_closed", f"The run is already {closed.status}, so there is nothing to cancel.")
        return closed

    async def stop(self, chat: str, cancellation: Cancellation | None = None) -> Run | Pending:
        """Ends the chat's turn, and cancels the articles that the turn began. The chat goes on."""
        submission = await self.record.write(submit_stop, chat, cancellation or Cancellation(), self.caller)
        if isinstance(verdict := await self._verdict_on(submission), Pending):
            return verdict
        for article in await self.record.read(runs.open_children, chat):  # Else the answer could show their gates.
            for cancel in await self.record.read(submissions.unjudged, article.id):
                await self._verdict_on(cancel)
        return await self.get(chat)

    async def resume_all(self, resumption: Resumption | None = None) -> Resumed:
        """Approves each matching `resume` gate that this caller may, and no other kind."""
        stored = await self.record.write(submit_resumption, self.desk, resumption or Resumption(), self.caller)
        delivered = [await self._deliver(submission) for submission in stored]
        resumed = Resumed(items=[])
        for submission, was_delivered in zip(stored, delivered, strict=True):
            # With no worker, one wait tells as much as one for each.
            if entry := await self._verdict(submission, wait=was_delivered and not resumed.pending):
                resumed.items.append(entry)
            else:
                resumed.pending.append(_pending(submission, None if was_delivered else _missing(submission).detail))
        return resumed

    async def erase(self, run: str, erasure: Erasure | None = None) -> Erased:
        """Removes the texts of a closed run, and of those linked to it, for good. Only an admin may."""
        return await eraser.erase(self.desk, self.record, self.dispatcher, run, erasure or Erasure(), self.caller)

    async def _verdict_on(self, submission: Submission) -> AuditEntry | Pending:
        delivered = await self._deliver(submission)
        if entry := await self._verdict(submission, wait=delivered):
            return _unless_refused(entry)
        if not delivered:
            raise _missing(submission)
        return _pending(submission)

    async def _deliver(self, submission: Submission) -> bool:
        try:
            return await self.dispatcher.deliver(submission)
        except Unavailable as error:
            when = "once that is mended" if connection.is_refusal(error) else "when Temporal is back"
            stored = f"The decision is stored, and will be delivered and judged {when}."
            raise Unavailable(error.code, f"{error.detail} {stored}", **error.params) from None

    async def _verdict(self, submission: Submission, *, wait: bool) -> AuditEntry | None:
        verdict = partial(self.record.lookup, submissions.verdict, submission.id)
        return await self._watcher.until(submission.run, verdict, VERDICT_SECONDS if wait else 0, ["decision"])

    async def health(self) -> Health:
        """Raises if the settings are broken, the record or Temporal cannot be reached, or runs are lost."""
        self.desk.settings()
        if self.record.write_failure.since:  # A full disk can still be read.
            await self.record.write(facts.put, "probe", token_hex(32 * limits.KIB))
        elsewhere = await self.record.read(hosts.has_a_worker)
        await self.dispatcher.check()
        await LostRuns(self.record, self.dispatcher).check()
        if elsewhere or pid_files.first(self.desk, "desk", "worker"):
            return Health(status="ok", detail="The record, Temporal and a worker are up.")
        return Health(
            status="no_worker", detail="No worker is running, so runs wait; start one with `copydesk worker`."
        )


def _unless_refused(entry: AuditEntry) -> AuditEntry:
    if entry.code is None:
        return entry
    raise Refusal(entry.code, entry.detail["message"]).as_error(audit_seq=entry.seq)


def _pending(submission: Submission, why: str | None = None) -> Pending:
    no_worker = (
        "Temporal holds this, and no worker has judged it yet; start one with `copydesk worker`. "
        "It will be judged by when it was received."
    )
    return Pending(run=submission.run, gate=submission.gate, detail=why or no_worker)


def _missing(submission: Submission) -> Unavailable:
    return Unavailable(
        "workflow_missing",
        f"This Temporal has no workflow for run {submission.run}; check TEMPORAL_ADDRESS or, if it was "
        "deleted, run `copydesk recover`. What you sent is stored, and is judged then.",
    )
