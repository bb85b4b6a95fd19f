"""Cursors name the last row seen, so that a page never skips or repeats while rows come and go."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from copydesk.errors import Invalid

Item = TypeVar("Item")

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def page_of(rows: Sequence[Item], limit: int, cursor_of: Callable[[Item], str]) -> tuple[list[Item], str | None]:
    """`rows` holds one more than `limit` if there is a next page."""
    return list(rows[:limit]), cursor_of(rows[limit - 1]) if len(rows) > limit else None


def position(cursor: str) -> int:
    if not re.fullmatch("[0-9]{1,17}", cursor):
        raise Invalid("bad_cursor", 'That is not a cursor of this list; pass the "next" of the page before.')
    return int(cursor)


def inbox_cursor(expires_at: datetime, run: str) -> str:
    return f"{(expires_at - _EPOCH) // _TICK}.{run}"


def inbox_position(cursor: str) -> tuple[datetime, str]:
    ticks, _, run = cursor.partition(".")
    return _EPOCH + position(ticks) * _TICK, run
