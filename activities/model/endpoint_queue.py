"""One worker's queue of calls to one endpoint. It limits how many run at once, and decides which goes next."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from activities.model.faults import RATE_LIMITED, Fault
from activities.model.pace import Pace

# Each call that waits here must heartbeat, so only this many do. The others are handed back to Temporal to wait.
_MOST_WAITING = 32
# A request is unconfirmed until the endpoint answers it, or until a refusal would have arrived. Limiting these keeps a
# burst of requests from being refused all at once.
_MOST_UNCONFIRMED = 6
_SECONDS_TO_CONFIRM = 0.5


class Priority(NamedTuple):
    """The lowest goes first: runs outside a batch come before those in one, and older runs before newer ones."""

    in_batch: bool
    run_number: int


@dataclass(eq=False)
class Ticket:
    """One call's place in the queue."""

    priority: Priority
    refusals: int
    woken: asyncio.Event = field(default_factory=asyncio.Event)
    admitted_at: float | None = None  # If it is still None when the call is woken, the queue had no room for it.
    unconfirmed: bool = True
    reported: bool = False


class EndpointQueue:
    def __init__(self) -> None:
        self.pace = Pace()
        self.limit = 1  # The most calls that may run at once. The setting can change while calls wait.
        self._waiting: list[Ticket] = []
        self._running: set[Ticket] = set()
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def holding(self, ticket: Ticket) -> Iterator[None]:
        self._waiting.append(ticket)
        self._waiting.sort(key=lambda each: each.priority)
        self._admit()
        try:
            yield
        finally:
            if ticket in self._waiting:
                self._waiting.remove(ticket)
            self._running.discard(ticket)
            self._admit()

    def set_limit(self, limit: int) -> None:
        self.limit = limit
        self._admit()

    def confirm(self, ticket: Ticket) -> None:
        ticket.unconfirmed = False
        self._admit()

    def sending(self, ticket: Ticket) -> None:
        asyncio.get_running_loop().call_later(_SECONDS_TO_CONFIRM, self.confirm, ticket)

    def report(self, ticket: Ticket, refusal: Fault | None = None) -> None:
        """Tells the pace whether the endpoint accepted the request. Only the first report for a ticket counts."""
        if ticket.reported or ticket.admitted_at is None:
            return
        ticket.reported = True
        if refusal:
            self.pace.refused(refusal, ticket.admitted_at, time.monotonic())
        else:
            self.pace.accepted(ticket.admitted_at)
        self.confirm(ticket)

    def report_answer(self, ticket: Ticket) -> None:
        """An error such as "no credit" shows that an outage is over. It says nothing about a rate limit."""
        if self.pace.cause and self.pace.cause.code != RATE_LIMITED:
            self.report(ticket)

    def _admit(self) -> None:
        self._admit_due_tickets()
        free = 0 if self.pace.cause else max(self.limit - len(self._running), 0)
        while len(self._waiting) > free + _MOST_WAITING:
            self._waiting.pop().woken.set()

    def _admit_due_tickets(self) -> None:
        if self._timer:
            self._timer.cancel()
        while self._waiting and self._has_room():
            now = time.monotonic()
            if now < self.pace.not_before:
                self._timer = asyncio.get_running_loop().call_later(self.pace.not_before - now, self._admit)
                return
            ticket = self._next()
            self._waiting.remove(ticket)
            self._running.add(ticket)
            self.pace.sent(now)
            ticket.admitted_at = now
            ticket.woken.set()

    def _has_room(self) -> bool:
        unconfirmed = sum(ticket.unconfirmed for ticket in self._running)
        confirmed = len(self._running) - unconfirmed
        return len(self._running) < self.limit and unconfirmed < _MOST_UNCONFIRMED + confirmed // 2

    def _next(self) -> Ticket:
        if self.pace.paused_since is None:
            return self._waiting[0]
        # Calls take turns to try a paused endpoint. Otherwise one request that always fails would keep it paused.
        return min(self._waiting, key=lambda ticket: ticket.refusals)
