"""Finishes what a killed process left half done, and notices runs that Temporal itself has ended or lost."""

import asyncio
from datetime import datetime, timedelta
from typing import NoReturn

from sqlalchemy import Connection

from copydesk.common.clock import now
from copydesk.common.periodic import every
from copydesk.operations.recover import LostRuns
from copydesk.record import facts, jobs, rules, runs, submissions
from copydesk.record.database import Record
from copydesk.rules import waiting_drafts
from copydesk.temporal.dispatcher import Dispatcher

_INTERVAL = timedelta(seconds=1)
# A cluster limits the rate of lists for a whole namespace, so a desk's processes take turns, this far apart.
_REMOTE_LISTING_INTERVAL = timedelta(seconds=30)
_LAST_LISTING = "workflows listed"
# Temporal's lists lag behind its state, and its clock is not ours.
_LISTING_MARGIN = timedelta(minutes=5)


class Sweeper:
    def __init__(self, record: Record, dispatcher: Dispatcher) -> None:
        self._record = record
        self._dispatcher = dispatcher
        # With no worker, what was delivered stays unjudged. Sending it again each second would fill the history.
        self._started: set[tuple[str, int]] = set()
        self._delivered: set[str] = set()
        self._listed_at: datetime | None = None
        self._rules_as_of = 0
        self._lost = LostRuns(record, dispatcher)

    async def keep_sweeping(self) -> NoReturn:
        await every(_INTERVAL.total_seconds(), "The sweep", self.sweep)

    async def sweep(self) -> None:
        settled = now() - _INTERVAL  # Anything newer is still in its sender's hands.
        # Side by side, so that one which keeps failing does not hold up the others.
        duties = (
            self._start_queued(settled),
            self._deliver_unjudged(settled),
            self._look_in_temporal(),
            self._apply_rules(),
        )
        for outcome in await asyncio.gather(*duties, return_exceptions=True):
            if isinstance(outcome, BaseException):
                raise outcome

    async def _start_queued(self, before: datetime) -> None:
        queued = await self._record.lookup(jobs.queued_before, before)
        self._started &= queued.keys()
        for turn, job in queued.items():
            if turn not in self._started:
                await self._dispatcher.start(job)
                self._started.add(turn)

    async def _deliver_unjudged(self, before: datetime) -> None:
        waiting = await self._record.lookup(submissions.unjudged, before=before)
        self._delivered &= {submission.id for submission in waiting}
        for submission in waiting:
            if submission.id not in self._delivered and await self._dispatcher.deliver(submission):
                self._delivered.add(submission.id)

    async def _apply_rules(self) -> None:
        if (as_of := await self._record.lookup(rules.as_of)) > self._rules_as_of:
            await waiting_drafts.bring_up_to_date(self._record)
            if not await self._record.read(waiting_drafts.is_any_stale):
                self._rules_as_of = as_of

    async def _look_in_temporal(self) -> None:
        started_at = now()
        if await self._record.lookup(runs.any_open):
            if not await self._is_our_turn_to_list():
                return
            # From this process's own last list, since another may have died before it acted on a later one.
            since = self._listed_at or await self._record.read(runs.oldest_open) or started_at
            ended = await self._dispatcher.abruptly_ended(since - _LISTING_MARGIN)
            for run in await self._record.read(runs.open_among, ended) if ended else ():
                await self._dispatcher.close_if_ended(run)
            await self._lost.look_for_a_few()
        self._listed_at = started_at

    async def _is_our_turn_to_list(self) -> bool:
        _, target = await self._dispatcher.connect()
        if not target.is_remote:
            return True
        return await self._record.lookup(_is_listing_due) and await self._record.write(_claim_listing)


def _is_listing_due(db: Connection) -> bool:
    last = facts.get(db, _LAST_LISTING)
    # A time in the future, from a clock that was wrong, must not stop the lists.
    return last is None or abs(now() - datetime.fromisoformat(last)) >= _REMOTE_LISTING_INTERVAL


def _claim_listing(db: Connection) -> bool:
    if is_due := _is_listing_due(db):
        facts.put(db, _LAST_LISTING, now().isoformat())
    return is_due
