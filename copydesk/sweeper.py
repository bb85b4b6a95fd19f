"""Finishes what a killed process left half done, and notices runs that were ended in Temporal itself."""

import asyncio
from datetime import datetime, timedelta
from typing import NoReturn

from copydesk.courier import Courier
from copydesk.record import runs, submissions
from copydesk.record.database import Record
from copydesk.record.tables import now
from copydesk.repeating import every

_INTERVAL = timedelta(seconds=1)
# Temporal's lists lag behind its state, and its clock is not ours.
_LISTING_MARGIN = timedelta(minutes=5)


class Sweeper:
    def __init__(self, record: Record, courier: Courier) -> None:
        self._record = record
        self._courier = courier
        # With no worker, what was delivered stays unjudged. Sending it again each second would fill the history.
        self._started: set[tuple[str, int]] = set()
        self._delivered: set[str] = set()
        self._listed_at: datetime | None = None

    async def keep_sweeping(self) -> NoReturn:
        await every(_INTERVAL.total_seconds(), "The sweep", self.sweep)

    async def sweep(self) -> None:
        settled = now() - _INTERVAL  # Anything newer is still in its sender's hands.
        # Side by side, so that one which keeps failing does not hold up the others.
        duties = self._start_queued(settled), self._deliver_unjudged(settled), self._close_ended()
        for outcome in await asyncio.gather(*duties, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome

    async def _start_queued(self, before: datetime) -> None:
        jobs = await self._record.glance(runs.queued_before, before)
        self._started &= jobs.keys()
        for turn, job in jobs.items():
            if turn not in self._started:
                await self._courier.start(job)
                self._started.add(turn)

    async def _deliver_unjudged(self, before: datetime) -> None:
        waiting = await self._record.glance(submissions.unjudged, before=before)
        self._delivered &= {submission.id for submission in waiting}
        for submission in waiting:
            if submission.id not in self._delivered and await self._courier.deliver(submission):
                self._delivered.add(submission.id)

    async def _close_ended(self) -> None:
        started_at = now()
        if await self._record.glance(runs.any_open):
            since = self._listed_at or await self._record.read(runs.oldest_open) or started_at
            ended = await self._courier.abruptly_ended(since - _LISTING_MARGIN)
            for run in await self._record.read(runs.open_among, ended) if ended else ():
                await self._courier.close_if_ended(run)
        self._listed_at = started_at
