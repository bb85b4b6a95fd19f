"""Publishes a draft while it is being written. It goes to the record, so watching adds nothing to history."""

import asyncio
from collections.abc import Callable
from typing import NoReturn

from sqlalchemy import Connection

from activities.model.task import Reply
from copydesk.record import events
from copydesk.record.database import Record

_INTERVAL_SECONDS = 0.15
_MOST_WRITES_A_SECOND = 50  # For all of a worker's drafts together. Past that, each is shown less often.


class LiveText:
    _following = 0

    def __init__(self, run: str, shown_before: str) -> None:
        self._run = run
        self._shown = self._shown_before = shown_before
        self._ended = False

    async def follow(self, record: Record, reply: Reply, preview: Callable[[str], str]) -> NoReturn:
        seen = 0
        LiveText._following += 1
        try:
            while True:
                await asyncio.sleep(max(_INTERVAL_SECONDS, LiveText._following / _MOST_WRITES_A_SECOND))
                if seen != (seen := len(reply.parts)) and (text := preview(reply.text)) != self._shown:
                    await record.write(self._show, text)
        finally:
            LiveText._following -= 1

    def end(self, db: Connection, text: str) -> None:
        """Afterwards, the text events since the last reset add up to exactly `text`."""
        self._show(db, text)
        self._ended = True

    def take_back(self, db: Connection) -> None:
        self.end(db, self._shown_before)

    def _show(self, db: Connection, text: str) -> None:
        if self._ended:  # A write that `follow` began can reach the record after the end.
            return
        if not text.startswith(self._shown):
            events.add(db, self._run, "text_reset")
            self._shown = ""
        if text != self._shown:
            events.add(db, self._run, "text", text=text[len(self._shown) :])
            self._shown = text
