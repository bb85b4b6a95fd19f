"""Empties the outbox. It runs beside the worker and outside any workflow, so a dead channel holds up no run."""

import asyncio
import logging
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import NoReturn

from sqlalchemy import Connection

from copydesk.common.clock import now
from copydesk.common.periodic import every
from copydesk.common.text import sha256
from copydesk.config import pid_files
from copydesk.desk import Desk
from copydesk.gate.recipients import addresses_of, is_told_of_the_end, person_called
from copydesk.record import gates, notices
from copydesk.record.database import Record
from copydesk.record.notices import DueNotice, NoticeState
from worker.notices import channels
from worker.notices.letters import letter_for

_TRIES = 12  # At doubling intervals, over about half an hour.
_LEASE = timedelta(minutes=2)
_MOST_AT_ONCE = 10  # More than this for one recipient make a digest, batch or not.
_BATCH_SETTLES = timedelta(seconds=2)

_Digest = tuple[str, str | None, bool]  # The recipient, the batch, and whether it tells of ends.

log = logging.getLogger(__name__)


class Notifier:
    def __init__(self, desk: Desk, record: Record) -> None:
        self._desk = desk
        self._record = record
        self._threads = ThreadPoolExecutor(16, "notices")  # Their own: a channel that hangs must not take others'.

    async def keep_sending(self) -> NoReturn:
        async with asyncio.TaskGroup() as sending:
            await every(1, "Sending notices", lambda: self._take_what_is_due(sending))
        raise AssertionError("the loop ends only by an exception")

    async def _take_what_is_due(self, sending: asyncio.TaskGroup) -> None:
        groups, needless = await self._record.read(self._sorted_out)
        if needless:
            await self._record.write(notices.update, needless, state=NoticeState.DROPPED, at=now())
        for (recipient, batch, _), group in groups.items():
            if batch and await self._is_too_soon(recipient, batch, group):
                continue
            claimed = await self._record.write(notices.claim, [notice.id for notice in group], now() + _LEASE)
            group = [notice for notice in group if notice.id in claimed]
            for together in [group] if (batch and group) or len(group) > _MOST_AT_ONCE else ([one] for one in group):
                sending.create_task(self._send(recipient, together))

    def _sorted_out(self, db: Connection) -> tuple[dict[_Digest, list[DueNotice]], list[int]]:
        """What is due and still true, by the digest that it may join; and the ids of the rest."""
        groups, needless = defaultdict[_Digest, list[DueNotice]](list), []
        for notice in notices.due(db):
            if is_end := notice.occasion == notices.ENDED:
                is_wanted = is_told_of_the_end(db, self._desk.settings(), notice.recipient, notice.approver)
            else:
                is_wanted = notice.gate_state == gates.GateState.OPEN
            if is_wanted:
                groups[notice.recipient, notice.batch, is_end].append(notice)
            else:
                needless.append(notice.id)
        return groups, needless

    async def _is_too_soon(self, recipient: str, batch: str, group: list[DueNotice]) -> bool:
        """A digest waits until its batch is at rest, and is never sent twice within `digest_seconds`."""
        since = now() - timedelta(seconds=self._desk.settings().digest_seconds)
        if await self._record.read(notices.was_told_since, recipient, batch, group[0].occasion == notices.ENDED, since):
            return True
        if group[0].at < since or group[0].tries:
            return False
        is_fresh: bool = now() - group[-1].at < _BATCH_SETTLES
        return is_fresh or await self._record.read(notices.is_working, batch)

    async def _send(self, recipient: str, group: list[DueNotice]) -> None:
        try:
            await self._record.write(notices.update, [each.id for each in group], **await self._try(recipient, group))
        except Exception as error:  # The lease ends, and they fall due again. The message may hold an address.
            log.warning("A notice could not be sent (%s), and is tried again.", type(error).__name__)

    async def _try(self, recipient: str, group: list[DueNotice]) -> dict[str, object]:
        settings = self._desk.settings()
        language = (person := person_called(settings, recipient)) and person.language
        letter = letter_for(group, pid_files.inbox_address(self._desk), language or settings.notify_language)
        # A channel that took an earlier try is not told again.
        reached = set.intersection(*(set(notice.reached) for notice in group))
        urls = addresses_of(settings, recipient, desk_is_told=group[0].occasion != notices.ENDED)
        addresses = {sha256(url.encode())[:8]: url for url in urls}
        left = [key for key in addresses if key not in reached]
        run = asyncio.get_running_loop().run_in_executor
        outcomes = await asyncio.gather(
            *(run(self._threads, channels.send, self._desk, addresses[key], letter) for key in left)
        )
        reached |= {key for key, problem in zip(left, outcomes, strict=True) if problem is None}

        tries, problem = 1 + min(notice.tries for notice in group), " ".join(filter(None, outcomes))
        if not problem:
            return {
                "state": NoticeState.SENT if reached else NoticeState.DROPPED,
                "at": now(),
                "reached": sorted(reached),
            }
        if tries == 1:
            log.warning("A notice failed, and is tried again: %s", problem, extra={"run": group[0].run})
        state, wait = (NoticeState.DUE, 2 ** (tries - 1)) if tries < _TRIES else (NoticeState.FAILED, 0)
        return {"state": state, "at": now() + timedelta(seconds=wait), "reached": sorted(reached), "problem": problem}
