"""The calls of one worker that wait for one endpoint, and which of them goes next."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from activities.model.faults import Fault
from activities.model.pace import Pace

# A call that waits here must heartbeat. So beyond those that can go at once, only so many do, and the rest in Temporal.
_MOST_WAITING = 32
# Refusals come quickly. Only so many requests are sent before it is known whether the earlier ones were refused.
_MOST_IN_DOUBT = 6
_SECONDS_IN_DOUBT = 0.5


@dataclass(eq=False)
class Ticket:
    """One call's place in the line."""

    rank: tuple[bool, int]  # Whether its run is in a batch, and the run's number. The lowest goes first.
    refusals: int
    called: asyncio.Event = field(default_factory=asyncio.Event)
    admitted_at: float | None = None  # Still None once it is called, if there is no room for it in the line.
    in_doubt: bool = True  # Its request may yet be refused.
    reported: bool = False


class EndpointQueue:
    def __init__(self) -> None:
        self.pace = Pace()
        self.limit = 1  # Of calls under way. The setting can change while calls wait.
        self._waiting: list[Ticket] = []
        self._under_way: set[Ticket] = set()
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def joined(self, ticket: Ticket) -> Iterator[None]:
        self._waiting.append(ticket)
        self._waiting.sort(key=lambda each: each.rank)
        self._admit()
        try:
            yield
        finally:
            if ticket in self._waiting:
                self._waiting.remove(ticket)
            self._under_way.discard(ticket)
            self._admit()

    def set_limit(self, limit: int) -> None:
        self.limit = limit
        self._admit()

    def end_doubt(self, ticket: Ticket) -> None:
        ticket.in_doubt = False
        self._admit()

    def sending(self, ticket: Ticket) -> None:
        asyncio.get_running_loop().call_later(_SECONDS_IN_DOUBT, self.end_doubt, ticket)

    def report(self, ticket: Ticket, refusal: Fault | None = None) -> None:
        """Only the first sign of how the endpoint took the request counts."""
        if ticket.reported or ticket.admitted_at is None:
            return
        ticket.reported = True
        if refusal:
            self.pace.refused(refusal, ticket.admitted_at, time.monotonic())
        else:
            self.pace.accepted(ticket.admitted_at)
        self.end_doubt(ticket)

    def _admit(self) -> None:
        self._call_those_due()
        free = 0 if self.pace.cause else max(self.limit - len(self._under_way), 0)
        while len(self._waiting) > free + _MOST_WAITING:
            self._waiting.pop().called.set()

    def _call_those_due(self) -> None:
        if self._timer:
            self._timer.cancel()
        while self._waiting and self._has_room():
            now = time.monotonic()
            if now < self.pace.not_before:
                self._timer = asyncio.get_running_loop().call_later(self.pace.not_before - now, self._admit)
                return
            ticket = self._next()
            self._waiting.remove(ticket)
            self._under_way.add(ticket)
            self.pace.sent(now)
            ticket.admitted_at = now
            ticket.called.set()

    def _has_room(self) -> bool:
        in_doubt = sum(ticket.in_doubt for ticket in self._under_way)
        served = len(self._under_way) - in_doubt
        return len(self._under_way) < self.limit and in_doubt < _MOST_IN_DOUBT + served // 2

    def _next(self) -> Ticket:
        if self.pace.paused_since is None:
            return self._waiting[0]
        # Calls take turns to try a paused endpoint, or one that it always fails would keep it paused for all.
        return min(self._waiting, key=lambda ticket: ticket.refusals)
