"""The one client. The API and the commands are thin layers over it."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from secrets import token_hex

from sqlalchemy import Connection

from copydesk import limits, running, sharing
from copydesk.chat import turns
from copydesk.courier import Courier
from copydesk.desk import Desk
from copydesk.errors import Forbidden, Invalid, Refused, Unavailable
from copydesk.gate.closing import submit_cancel
from copydesk.gate.judging import read_ahead, submit
from copydesk.gate.reopening import reopen_run
from copydesk.house import House
from copydesk.models.messages import ArticleJob, ChatJob
from copydesk.models.requests import (
    Cancellation,
    ChatMessage,
    ChatRequest,
    Decision,
    Reopening,
    RunRequest,
)
from copydesk.models.views import (
    AuditEntry,
    Health,
    Pending,
    Run,
    Status,
)
from copydesk.ordering import Order
from copydesk.reader import Reader
from copydesk.record import (
    facts,
    gates,
    reading,
    runs,
    submissions,
)
from copydesk.record.tables import AnyRow
from copydesk.sources.gathering import SourceGatherer
from copydesk.sources.material import Source

VERDICT_SECONDS = 5


log = logging.getLogger(__name__)


class Copydesk(Reader):
    """A change is stored first, and then carried to Temporal."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.courier = Courier(desk, self.record)
        self.gatherer = SourceGatherer(desk)

    async def start(self, request: RunRequest) -> Run:
        run, _ = await self.start_once(request, None)
        return run

    async def start_once(
        self, request: RunRequest, idempotency_key: str | None, uploads: Sequence[Source] = ()
    ) -> tuple[Run, bool]:
        """The run, and whether this call made it."""
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        if idempotency_key and (earlier := await self.started_with(idempotency_key)):
            return earlier, False  # Its sources are stored, so none is read or fetched again.
        by_a_model = self.caller.channel == "mcp"
        order = await Order.checked(self.desk, request, self.gatherer, uploads, by_a_model=by_a_model)
        await self.courier.connect()
        job, is_new = await self.record.write(order.place, self._own(idempotency_key))
        return await (self._launch(job) if is_new else self.get(job.run)), is_new

    async def started_with(self, idempotency_key: str) -> Run | None:
        """The article that this caller started with that key, if there is one."""
        run = await self.record.glance(runs.with_key, self._own(idempotency_key) or "")
        return await self.get(run) if run else None

    async def start_chat(self, request: ChatRequest, idempotency_key: str | None = None) -> tuple[Run, bool]:
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        House.of(self.desk, request.profile)
        await self.courier.connect()
        job, is_new = await self.record.write(turns.open_chat, request, self._own(idempotency_key, "chat\n"))
        return await (self._launch(job) if is_new else self.get(job.run)), is_new

    async def say(self, chat: str, message: ChatMessage, idempotency_key: str | None = None) -> tuple[Run, bool]:
        """The chat's next message. It is refused while the last one has no reply."""
        await self.courier.connect()
        job, is_new = await self.record.write(turns.add_message, chat, message.message, self.caller, idempotency_key)
        return await (self._launch(job) if is_new else self.get(chat)), is_new

    def _requester(self, declared: str | None) -> str | None:
        if (name := self.caller.declaring(declared).name) is None and self.desk.settings().four_eyes:
            raise Invalid("requester_required", 'This desk has four_eyes on, so say who asks in "requester".')
        return name

    def _own(self, idempotency_key: str | None, kind: str = "") -> str | None:
        """Keys are kept apart by user, so that nobody is handed another's run."""
        return f"{self.caller.name or ''}\n{kind}{idempotency_key}" if idempotency_key else None

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        await self.courier.connect()
        return await self._launch(await self.record.write(reopen_run, run, reopening or Reopening(), self.caller))

    async def _launch(self, job: ArticleJob | ChatJob) -> Run:
        log.info("The run is queued.", extra={"run": job.run})
        with suppress(Unavailable):  # The run is recorded, and a sweeper starts it once Temporal is back.
            await self.courier.start(job)
        return await self.get(job.run)

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        """The entry of a decision that counted. One that was refused raises, and is in the audit too."""

        def to_its_owner(db: Connection) -> AuditEntry | AnyRow:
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
        closed = await self.record.read(reading.run, self.caller, run)
        if closed.status is not Status.CANCELLED:
            raise Refused("run_closed", f"The run is already {closed.status}, so there is nothing to cancel.")
        return closed

    async def _verdict_on(self, submission: AnyRow) -> AuditEntry | Pending:
        try:
            delivered = await self.courier.deliver(submission)
        except Unavailable as error:
            stored = "The decision is stored, and will be delivered and judged when Temporal is back."
            raise Unavailable(error.code, f"{error.detail} {stored}") from None
        verdict = partial(self.record.glance, submissions.verdict, submission.id)
        if entry := await self._watcher.until(
            submission.run, verdict, VERDICT_SECONDS if delivered else 0, ["decision"]
        ):
            return _unless_refused(entry)
        if not delivered:
            raise Unavailable(
                "workflow_missing",
                f"This Temporal has no workflow for run {submission.run}; check TEMPORAL_ADDRESS or, if it was "
                "deleted, cancel the run and reopen it.",
            )
        return Pending(
            run=submission.run,
            gate=submission.gate,
            detail="Temporal holds this, and no worker has judged it yet; start one with `copydesk worker`. "
            "It will be judged by when it was received.",
        )

    async def health(self) -> Health:
        """Raises if the settings are broken, or the record or Temporal cannot be reached."""
        self.desk.settings()
        if self.record.write_failure.since:  # A full disk can still be read.
            await self.record.write(facts.put, "probe", token_hex(32 * limits.KIB))
        elsewhere = await self.record.read(sharing.has_a_worker)
        await self.courier.check()
        if elsewhere or running.first(self.desk, "desk", "worker"):
            return Health(status="ok", detail="The record, Temporal and a worker are up.")
        return Health(
            status="no_worker", detail="No worker is running, so runs wait; start one with `copydesk worker`."
        )


def _unless_refused(entry: AuditEntry) -> AuditEntry:
    if entry.code is None:
        return entry
    refusal = Forbidden if entry.code in ("forbidden", "four_eyes") else Refused
    raise refusal(entry.code, entry.detail["message"], audit_seq=entry.seq)
