"""The one client. The API and the commands are thin layers over it."""

import asyncio
import copy
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Self, TypeVar

from sqlalchemy import Connection

from copydesk import limits, running, sharing
from copydesk.chat import privacy, turns
from copydesk.checks.titles import TitleRule
from copydesk.courier import Courier
from copydesk.desk import Desk
from copydesk.errors import Forbidden, Invalid, Refused, Unavailable
from copydesk.gate import rules
from copydesk.gate.closing import submit_cancel
from copydesk.gate.judging import submit
from copydesk.gate.reopening import reopen_run
from copydesk.house import House
from copydesk.models.messages import ArticleJob, ChatJob
from copydesk.models.requests import (
    Action,
    Caller,
    Cancellation,
    Channel,
    ChatMessage,
    ChatRequest,
    Decision,
    Reopening,
    RunRequest,
)
from copydesk.models.views import (
    AuditEntry,
    Event,
    Exchange,
    File,
    Gate,
    Health,
    History,
    Message,
    Page,
    Pending,
    Receipt,
    Run,
    Snapshot,
    Status,
    Tally,
    UsageLine,
)
from copydesk.ordering import Order
from copydesk.record import (
    audit,
    events,
    gates,
    history,
    reading,
    runs,
    sessions,
    sources,
    submissions,
    transcript,
    usage,
    users,
)
from copydesk.record.database import Record
from copydesk.record.tables import AnyRow
from copydesk.record.watcher import Watcher
from copydesk.sources.material import Source

VERDICT_SECONDS = 5
PAGE = 100
_COMES_TO_REST = ("gate", "child", "reply", "end")

T = TypeVar("T")

log = logging.getLogger(__name__)


class Copydesk:
    """Reads need only the record. Changes are stored first, and then carried to Temporal."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.caller = Caller(channel="api")
        self.record = Record.open(desk)
        self.courier = Courier(desk, self.record)
        self._watcher = Watcher(self.record)

    async def signed_in(self, token: str | None, channel: Channel = "api") -> Self:
        """This client, acting as the token's owner. A desk with no users needs no token."""
        client = copy.copy(self)
        client.caller = await self.record.glance(users.authenticate, token, channel)
        return client

    async def in_session(self, secret: str) -> Self:
        """This client, acting as whoever signed in with the browser that holds this secret."""
        client = copy.copy(self)
        client.caller = await self.record.read(sessions.caller_of, secret)
        return client

    async def aclose(self) -> None:
        self.record.close()

    async def start(self, request: RunRequest) -> Run:
        run, _ = await self.start_once(request, None)
        return run

    async def start_once(
        self, request: RunRequest, idempotency_key: str | None, uploads: Sequence[Source] = ()
    ) -> tuple[Run, bool]:
        """The run, and whether this call made it."""
        request = request.model_copy(update={"requester": self._requester(request.requester)})
        order = await asyncio.to_thread(Order.checked, self.desk, request, uploads)
        await self.courier.connect()
        job, is_new = await self.record.write(order.place, self._own(idempotency_key))
        return await (self._launch(job) if is_new else self.get(job.run)), is_new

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

    async def _about(
        self, run: str, query: Callable[[Connection], T], *, words: bool = False, small: bool = False
    ) -> T:
        """A read of one run, if this caller may see it or, with `words`, may read what was said in it."""

        def if_allowed(db: Connection) -> T:
            (privacy.check_may_read if words else privacy.check_may_see)(db, self.caller, run)
            return query(db)

        return await (self.record.glance if small else self.record.read)(if_allowed)

    async def get(self, run: str, wait: float = 0) -> Run:
        """With `wait`, answers once the run is no longer working, or after that many seconds."""

        def at_rest(db: Connection) -> Run | None:
            return None if reading.status(db, run) is Status.WORKING else reading.run(db, self.caller, run)

        seconds, check = min(wait, limits.WAIT_SECONDS), partial(self._about, run, at_rest, small=True)
        rested = await self._watcher.until(run, check, seconds, _COMES_TO_REST) if wait else None
        return rested or await self._about(run, lambda db: reading.run(db, self.caller, run), small=True)

    async def snapshot(self, run: str, after: int = 0, wait: float = 0) -> Snapshot:
        """With `wait`, answers once the run has an event after that one, or after that many seconds."""

        def has_news(db: Connection) -> bool | None:
            return bool(events.after(db, run, after, 1)) or not reading.status(db, run).is_open or None

        if wait:
            await self._watcher.until(run, partial(self._about, run, has_news), min(wait, limits.WAIT_SECONDS))
        return await self._about(run, lambda db: reading.snapshot(db, self.caller, run))

    async def messages(self, chat: str, cursor: str | None = None, limit: int = PAGE) -> Page[Message]:
        return await self._about(chat, lambda db: transcript.page(db, runs.get(db, chat).id, cursor, limit), words=True)

    def may_take(self, run: Run) -> list[Action]:
        """The actions of the run's gate that this caller is allowed."""
        return rules.allowed(self.caller, run.gate, run.requester, self.desk.settings()) if run.gate else []

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        """The entry of a decision that counted. One that was refused raises, and is in the audit too."""

        def to_its_owner(db: Connection) -> AuditEntry | AnyRow:
            return submit(db, self.desk, gates.owner(db, run, decision.gate), decision, self.caller)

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

    async def runs(
        self,
        status: Status | None = None,
        match: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE,
        search: str | None = None,
    ) -> Page[Run]:
        return await self.record.read(reading.all_runs, self.caller, status, match, search, cursor, limit)

    async def chats(self, limit: int = 30) -> list[Run]:
        """This caller's latest."""
        return await self.record.read(reading.chats, self.caller, limit)

    async def source(self, run: str, number: int) -> Source:
        return await self._about(run, lambda db: sources.numbered(db, run, number))

    async def inbox(self, cursor: str | None = None, limit: int = PAGE, requester: str | None = None) -> Page[Run]:
        return await self.record.read(reading.inbox, self.caller, cursor, limit, requester)

    async def gate(self, run: str, gate: str) -> Gate | None:
        """As it was shown, whether or not it is still open."""
        return await self._about(run, lambda db: reading.gate(db, run, gate))

    async def title_rule(self, run: str) -> TitleRule:
        return await self.record.read(reading.title_rule, run)

    async def tally(self) -> Tally:
        return await self.record.read(reading.tally)

    async def audit(
        self, run: str | None = None, cursor: str | None = None, limit: int = PAGE, newest_first: bool = False
    ) -> Page[AuditEntry]:
        return await self.record.read(audit.page, run, cursor, limit, newest_first)

    async def history(self, run: str) -> History:
        return await self._about(run, lambda db: history.of(db, run), words=True)

    async def exchange(self, run: str, call: int) -> Exchange:
        return await self._about(run, lambda db: history.exchange(db, run, call), words=True)

    async def file(self, run: str) -> tuple[File, bytes]:
        """The bytes that were approved and written. Before that, there are none."""
        return await self._about(run, lambda db: reading.approved_file(db, run))

    async def replaced(self, run: str, gate: str) -> bytes:
        return await self._about(run, lambda db: reading.replaced_file(db, run, gate))

    async def receipt(self, run: str) -> Receipt:
        return await self._about(run, lambda db: reading.receipt(db, run))

    async def usage(self, since: date = date.min) -> Page[UsageLine]:
        return Page(items=await self.record.read(usage.report, since.isoformat()))

    async def events(self, run: str, after: int = 0) -> AsyncIterator[Event]:
        """Every event after the given id, and then each new one, until the run is closed."""

        def news(db: Connection) -> list[Event] | None:
            is_open = reading.status(db, run).is_open
            return events.after(db, run, after, limits.PAGE_ITEMS) or (None if is_open else [])

        read = partial(self._about, run, news, words=True)
        while (batch := await self._watcher.until(run, read, limits.WAIT_SECONDS)) != []:
            for event in batch or []:
                after = event.id
                yield event

    async def health(self) -> Health:
        """Raises if the settings are broken, or the record or Temporal cannot be reached."""
        self.desk.settings()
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
