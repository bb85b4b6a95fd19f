"""Publishes a draft while it is being written. It goes to the record, so watching adds nothing to history."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from sqlalchemy import Connection

from activities.model.task import Reply
from copydesk.errors import Unavailable
from copydesk.record import events
from copydesk.record.database import Record

_INTERVAL_SECONDS = 0.15
_MOST_WRITES_A_SECOND = 50  # This is shared by all of a worker's drafts. With more drafts, each is updated less often.


class LiveText:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._following = 0

    async def follow(self, run: str, reply: Reply, preview: Callable[[str], str], shown: str) -> NoReturn:
        """`shown` is the text that readers already have. It advances only after a commit, since a commit may fail."""
        parts_seen = 0
        self._following += 1
        try:
            while True:
                await asyncio.sleep(max(_INTERVAL_SECONDS, self._following / _MOST_WRITES_A_SECOND))
                if len(reply.parts) == parts_seen:
                    continue
                parts, text = len(reply.parts), preview(reply.text)
                with suppress(Unavailable):
                    if text != shown:
                        await self._record.write(_change, run, shown, text)
                    parts_seen, shown = parts, text
        finally:
            self._following -= 1


def show(db: Connection, run: str, text: str) -> None:
    """Afterwards, the text events since the last reset add up to exactly `text`."""
    _change(db, run, events.text_so_far(db, run), text)


def _change(db: Connection, run: str, shown: str, text: str) -> None:
    if not text.startswith(shown):
        events.add(db, run, "text_reset")
        shown = ""
    if text != shown:
        events.add(db, run, "text", text=text[len(shown) :])
