"""The one client. The API and the commands are thin layers over it."""

import asyncio
import copy
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Self

from sqlalchemy import Connection

from copydesk import limits, running
from copydesk.agents.loading import check_priced
from copydesk.checks.titles import TitleRule
from copydesk.courier import Courier
from copydesk.desk import Desk
from copydesk.errors import Forbidden, Invalid, Refused, Unavailable
from copydesk.gate import rules
from copydesk.gate.closing import submit_cancel
from copydesk.gate.judging import submit
from copydesk.gate.reopening import reopen_run
from copydesk.house import House
from copydesk.models.messages import ArticleJob
from copydesk.models.requests import Action, Budget, Caller, Cancellation, Channel, Decision, Reopening, RunRequest
from copydesk.models.views import (
    AuditEntry,
    Event,
    Exchange,
    File,
    Gate,
    Health,
    History,
    Page,
    Pending,
    Receipt,
    Run,
    Snapshot,
    Status,
    Tally,
    UsageLine,
)
from copydesk.record import audit, events, history, reading, runs, sessions, submissions, usage, users
from copydesk.record.database import Record
from copydesk.record.tables import AnyRow
from copydesk.record.watcher import Watcher
from copydesk.sources.material import Source, read_sources

VERDICT_SECONDS = 5
PAGE = 100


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
        client.caller = await self.record.read(users.authenticate, token, channel)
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
        check_priced(self.desk, request.budget or Budget())
        profile, requester = House.of(self.desk, request.profile).profile, self.caller.declaring(request.requester).name
        request = request.model_copy(update={"requester": requester, "format": request.format or profile.format})
        if request.requester is None and self.desk.settings().four_eyes:
            raise Invalid("requester_required", 'This desk has four_eyes on, so say who asks in "requester".')
        material = await asyncio.to_thread(read_sources, self.desk.sources, request.sources) if request.sources else []
        await self.courier.connect()
        # Keys are kept apart by user, so that nobody is handed another's run.
        key = idempotency_key and f"{self.caller.name or ''}\n{idempotency_key}"
        job, is_new = await self.record.write(runs.create, request, profile.title, key, material=[*uploads, *material])
        return await (self._launch(job) if is_new else self.get(job.run)), is_new

    async def reopen(self, run: str, reopening: Reopening | None = None) -> Run:
        await self.courier.connect()
        return await self._launch(await self.record.write(reopen_run, run, reopening or Reopening(), self.caller))

    async def _launch(self, job: ArticleJob) -> Run:
        with suppress(Unavailable):  # The run is recorded, and a sweeper starts it once Temporal is back.
            await self.courier.start(job)
        return await self.get(job.run)

    async def get(self, run: str, wait: float = 0) -> Run:
        """With `wait`, answers once the run is no longer working, or after that many seconds."""

        def at_rest(db: Connection) -> Run | None:
            return None if reading.status(db, run) is Status.WORKING else reading.run(db, run)

        seconds = min(wait, limits.WAIT_SECONDS)
        rested = await self._watcher.until(run, partial(self.record.read, at_rest), seconds) if wait else None
        return rested or await self.record.read(reading.run, run)

    async def snapshot(self, run: str, after: int = 0, wait: float = 0) -> Snapshot:
        """With `wait`, answers once the run has an event after that one, or after that many seconds."""

        def has_news(db: Connection) -> bool | None:
            return bool(events.after(db, run, after, 1)) or not reading.status(db, run).is_open or None

        if wait:
            await self._watcher.until(run, partial(self.record.read, has_news), min(wait, limits.WAIT_SECONDS))
        return await self.record.read(reading.snapshot, run)

    def may_take(self, run: Run) -> list[Action]:
        """The actions of the run's gate that this caller is allowed."""
        return rules.allowed(self.caller, run.gate, run.requester, self.desk.settings()) if run.gate else []

    async def decide(self, run: str, decision: Decision) -> AuditEntry | Pending:
        """The entry of a decision that counted. One that was refused raises, and is in the audit too."""
        outcome = await self.record.write(submit, self.desk, run, decision, self.caller)
        return _unless_refused(outcome) if isinstance(outcome, AuditEntry) else await self._verdict_on(outcome)

    async def cancel(self, run: str, cancellation: Cancellation | None = None) -> Run | Pending:
        """A cancel waits for a write that was already approved, and is then refused."""
        submission = await self.record.write(submit_cancel, run, cancellation or Cancellation(), self.caller)
        if submission is not None and isinstance(verdict := await self._verdict_on(submission), Pending):
            return verdict
        closed = await self.get(run)
        if closed.status is not Status.CANCELLED:
            raise Refused("run_closed", f"The run is already {closed.status}, so there is nothing to cancel.")
        return closed

    async def _verdict_on(self, submission: AnyRow) -> AuditEntry | Pending:
        try:
            delivered = await self.courier.deliver(submission)
        except Unavailable as error:
            stored = "The decision is stored, and will be delivered and judged when Temporal is back."
            raise Unavailable(error.code, f"{error.detail} {stored}") from None
        verdict = partial(self.record.read, submissions.verdict, submission.id)
        if entry := await self._watcher.until(submission.run, verdict, VERDICT_SECONDS if delivered else 0):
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
        return await self.record.read(reading.all_runs, status, match, search, cursor, limit)

    async def inbox(self, cursor: str | None = None, limit: int = PAGE, requester: str | None = None) -> Page[Run]:
        return await self.record.read(reading.inbox, cursor, limit, requester)

    async def gate(self, run: str, gate: str) -> Gate | None:
        """As it was shown, whether or not it is still open."""
        return await self.record.read(reading.gate, run, gate)

    async def title_rule(self, run: str) -> TitleRule:
        return await self.record.read(reading.title_rule, run)

    async def tally(self) -> Tally:
        return await self.record.read(reading.tally)

    async def audit(
        self, run: str | None = None, cursor: str | None = None, limit: int = PAGE, newest_first: bool = False
    ) -> Page[AuditEntry]:
        return await self.record.read(audit.page, run, cursor, limit, newest_first)

    async def history(self, run: str) -> History:
        return await self.record.read(history.of, run)

    async def exchange(self, run: str, call: int) -> Exchange:
        return await self.record.read(history.exchange, run, call)

    async def file(self, run: str) -> tuple[File, bytes]:
        """The bytes that were approved and written. Before that, there are none."""
        return await self.record.read(reading.approved_file, run)

    async def replaced(self, run: str, gate: str) -> bytes:
        return await self.record.read(reading.replaced_file, run, gate)

    async def receipt(self, run: str) -> Receipt:
        return await self.record.read(reading.receipt, run)

    async def usage(self, since: date = date.min) -> Page[UsageLine]:
        return Page(items=await self.record.read(usage.report, since.isoformat()))

    async def events(self, run: str, after: int = 0) -> AsyncIterator[Event]:
        """Every event after the given id, and then each new one, until the run is closed."""

        def news(db: Connection) -> list[Event] | None:
            is_open = reading.status(db, run).is_open
            return events.after(db, run, after, limits.PAGE_ITEMS) or (None if is_open else [])

        while (batch := await self._watcher.until(run, partial(self.record.read, news), limits.WAIT_SECONDS)) != []:
            for event in batch or []:
                after = event.id
                yield event

    async def health(self) -> Health:
        """Raises if the settings are broken, or the record or Temporal cannot be reached."""
        self.desk.settings()
        await self.record.read(events.latest)
        await self.courier.check()
        if running.first(self.desk, "desk", "worker"):
            return Health(status="ok", detail="The record, Temporal and a worker are up.")
        return Health(
            status="no_worker", detail="No worker is running, so runs wait; start one with `copydesk worker`."
        )


def _unless_refused(entry: AuditEntry) -> AuditEntry:
    if entry.code is None:
        return entry
    refusal = Forbidden if entry.code in ("forbidden", "four_eyes") else Refused
    raise refusal(entry.code, entry.detail["message"], audit_seq=entry.seq)
