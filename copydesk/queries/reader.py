"""The half of the client that reads. It needs only the record, so it works with no worker and no Temporal."""

import copy
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection
from datetime import date, datetime
from functools import partial
from typing import Self, TypeVar

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.desk import Desk
from copydesk.editorial.sources.source import Source
from copydesk.gate import actions
from copydesk.models.requests import (
    Action,
    Caller,
    Channel,
)
from copydesk.models.rules import Rule, RuleState
from copydesk.models.titles import TitleRule
from copydesk.models.views import (
    AuditEntry,
    Delivery,
    Event,
    Exchange,
    File,
    Gate,
    History,
    Message,
    Outcome,
    Page,
    Receipt,
    Run,
    RunKind,
    Snapshot,
    Status,
    Tally,
    UsageReport,
    Version,
    Wait,
)
from copydesk.protocol import PAGE_SIZE
from copydesk.queries import chat_views, history, package_views, run_views
from copydesk.queries.filters import EntryFilter, RunFilter
from copydesk.queries.metrics import Totals
from copydesk.queries.watcher import Watcher
from copydesk.record import events, privacy, rules, runs, sessions, usage, users
from copydesk.record.cursors import inbox_cursor
from copydesk.record.database import Record

_EVENTS_THAT_END_WORK = ("gate", "child", "reply", "scheduled", "end")

T = TypeVar("T")


class Reader:
    """`DeskClient` documents the methods that it shares with the remote client. The others serve the pages."""

    def __init__(self, desk: Desk) -> None:
        self.desk = desk
        self.caller = Caller(channel="api")
        self.record = Record.open(desk)
        self._watcher = Watcher(self.record)

    async def signed_in(self, token: str | None, channel: Channel = "api") -> Self:
        """Returns a copy of this client that acts as the token's owner. A desk with no users needs no token."""
        client = copy.copy(self)
        client.caller = await self.record.lookup(users.authenticate, token, channel)
        return client

    async def in_session(self, secret: str) -> Self:
        """Returns a copy of this client that acts as whoever signed in with the browser that holds this secret."""
        client = copy.copy(self)
        client.caller = await self.record.read(sessions.caller_of, secret)
        return client

    async def aclose(self) -> None:
        self.record.close()

    async def _read_run(
        self, run: str, query: Callable[[Connection], T], *, needs_texts: bool = False, is_small: bool = False
    ) -> T:
        """Runs a query about one run, if this caller may see that run.

        With `needs_texts`, the caller must also be allowed to read what was said in it, which in a chat is private.
        """
        check_access = privacy.check_may_read if needs_texts else privacy.check_may_see

        def if_allowed(db: Connection) -> T:
            check_access(db, self.caller, run)
            return query(db)

        if is_small:
            return await self.record.lookup(if_allowed)
        return await self.record.read(if_allowed)

    async def get(self, run: str, wait: float = 0) -> Run:
        def unless_working(db: Connection) -> Run | None:
            return None if run_views.status(db, run) is Status.WORKING else run_views.run(db, self.caller, run)

        found = None
        if wait:
            check = partial(self._read_run, run, unless_working, is_small=True)
            found = await self._watcher.until(run, check, min(wait, limits.WAIT_SECONDS), _EVENTS_THAT_END_WORK)
        if found is None:
            found = await self._read_run(run, lambda db: run_views.run(db, self.caller, run), is_small=True)
        self._mark_if_record_is_unwritable(found)
        return found

    def _mark_if_record_is_unwritable(self, *found: Run) -> None:
        """While the record takes no writes, every working run is stuck. That cannot be stored, so it is added here."""
        if since := self.record.write_failure.since:
            problem = f"Nothing can be stored in the record at {self.record.backend.place}; its disk may be full."
            for run in found:
                if run.status is Status.WORKING:
                    run.wait = Wait(code="record_unavailable", message=problem, since=since)

    async def snapshot(self, run: str, after: int = 0, wait: float = 0) -> Snapshot:
        """With `wait`, answers once the run has an event after that one, or after that many seconds."""

        def has_news(db: Connection) -> bool | None:
            if events.after(db, run, after, 1) or not run_views.status(db, run).is_open:
                return True
            return None  # The watcher goes on waiting.

        if wait:
            await self._watcher.until(run, partial(self._read_run, run, has_news), min(wait, limits.WAIT_SECONDS))
        found = await self._read_run(run, lambda db: run_views.snapshot(db, self.caller, run))
        self._mark_if_record_is_unwritable(found.run)
        return found

    async def messages(self, chat: str, cursor: str | None = None, limit: int = PAGE_SIZE) -> Page[Message]:
        return await self._read_run(
            chat, lambda db: chat_views.page(db, runs.get(db, chat).id, cursor, limit), needs_texts=True
        )

    def may_take(self, run: Run) -> list[Action]:
        """The actions of the run's gate that this caller is allowed."""
        return actions.allowed(self.caller, run.gate, run.requester, self.desk.settings()) if run.gate else []

    async def has_users(self) -> bool:
        return await self.record.read(users.exist)

    async def needs_a_worker(self) -> bool:
        """Whether some run would move on if a worker were running."""
        return await self.record.read(run_views.needs_a_worker)

    async def metrics(self, totals: Totals) -> Counter[tuple[str, ...]]:
        """Brings `totals` up to date with the record, and returns its figures."""
        return await self.record.read(totals.read)

    async def runs(
        self,
        status: Status | None = None,
        match: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
        search: str | None = None,
        requester: str | None = None,
        approver: str | None = None,
        kind: RunKind | None = None,
    ) -> Page[Run]:
        wanted = RunFilter(status, match, search, requester, approver, kind)
        page = await self.record.read(run_views.all_runs, self.caller, wanted, cursor, limit)
        self._mark_if_record_is_unwritable(*page.items)
        return page

    async def chats(self, limit: int = 30) -> list[Run]:
        """This caller's latest chats."""
        return (await self.runs(limit=limit, kind="chat", requester=self.caller.name)).items

    async def source(self, run: str, number: int) -> Source:
        return await self._read_run(run, lambda db: run_views.source(db, run, number))

    async def inbox(self, cursor: str | None = None, limit: int = PAGE_SIZE, requester: str | None = None) -> Page[Run]:
        return await self.record.read(run_views.inbox, self.caller, cursor, limit, requester)

    def inbox_cursor_after(self, gate: Gate) -> str:
        """The cursor of the inbox page that begins after this gate."""
        return inbox_cursor(gate.expires_at, gate.run)

    async def lately_ended(self, requester: str) -> list[tuple[Run, AuditEntry]]:
        return await self.record.read(run_views.lately_ended, self.caller, requester)

    async def hidden(self, runs: Collection[str | None]) -> set[str]:
        """Those of the runs that this caller may not see."""
        return await self.record.read(privacy.hidden_among, self.caller, list(filter(None, runs)))

    async def may_read(self, run: str) -> bool:
        """Whether this caller may read what was said in the run."""
        return not await self.unreadable([run])

    async def unreadable(self, runs: Collection[str]) -> set[str]:
        """Those of the runs whose texts this caller may not read."""
        return await self.record.read(privacy.unreadable_among, self.caller, runs)

    async def gate(self, run: str, gate: str) -> Gate | None:
        """A gate as it was shown, whether or not it is still open."""
        return await self._read_run(run, lambda db: run_views.gate(db, run, gate))

    async def versions(self, run: str, cursor: str | None = None, limit: int = PAGE_SIZE) -> Page[Version]:
        return await self._read_run(run, lambda db: run_views.version_page(db, run, cursor, limit))

    async def title_rule(self, run: str) -> TitleRule:
        return await self.record.read(run_views.title_rule, run)

    async def titles(self, runs: Collection[str]) -> dict[str, str]:
        return await self.record.read(run_views.titles_of, self.caller, runs)

    async def tally(self) -> Tally:
        return await self.record.read(run_views.tally)

    async def audit(
        self,
        run: str | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
        newest_first: bool = False,
        story: bool = False,
        requester: str | None = None,
        approver: str | None = None,
        action: str | None = None,
        outcome: Outcome | None = None,
    ) -> Page[AuditEntry]:
        wanted = EntryFilter(run, story, requester, approver, action, outcome)
        return await self.record.read(history.entries, self.caller, wanted, cursor, limit, newest_first)

    async def history(self, run: str, story: bool = True) -> History:
        return await self._read_run(run, lambda db: history.of(db, self.caller, run, story), needs_texts=True)

    async def exchange(self, run: str, call: int) -> Exchange:
        return await self._read_run(run, lambda db: history.exchange(db, self.caller, run, call), needs_texts=True)

    async def file(self, run: str, call: int | None = None) -> tuple[File, bytes]:
        return await self._read_run(run, lambda db: run_views.approved_file(db, run, call))

    async def replaced(self, run: str, gate: str) -> bytes:
        return await self._read_run(run, lambda db: run_views.replaced_file(db, run, gate))

    async def receipt(self, run: str) -> Receipt:
        return await self._read_run(
            run, lambda db: privacy.entry_as_seen_by(db, self.caller, run_views.receipt(db, run))
        )

    async def content(self, run: str, gate: str, sha256: str) -> bytes:
        return await self._read_run(run, lambda db: package_views.content_shown_at(db, run, gate, sha256))

    async def approved_gate(self, run: str) -> Gate | None:
        """The gate whose files the run wrote."""
        return await self._read_run(run, lambda db: package_views.approved_gate(db, run))

    async def deliveries(
        self,
        since: datetime | None = None,
        until: datetime | None = None,
        cursor: str | None = None,
        limit: int = PAGE_SIZE,
    ) -> Page[Delivery]:
        return await self.record.read(package_views.delivery_page, since, until, cursor, limit)

    async def rules(self, state: RuleState | None = None) -> Page[Rule]:
        return await self.record.read(rules.page, state)

    async def usage(self, since: date = date.min, requester: str | None = None) -> UsageReport:
        return await self.record.read(usage.report, since.isoformat(), requester)

    async def events(self, run: str, after: int = 0) -> AsyncIterator[Event]:
        def new_events(db: Connection) -> list[Event] | None:
            """None while there may be more to wait for, and an empty list once the run is closed."""
            is_open = run_views.status(db, run).is_open
            found = events.after(db, run, after, limits.PAGE_ITEMS)
            return None if is_open and not found else found

        read = partial(self._read_run, run, new_events, needs_texts=True)
        while True:
            batch = await self._watcher.until(run, read, limits.WAIT_SECONDS)
            if batch == []:
                return
            for event in batch or []:
                after = event.id
                yield event
