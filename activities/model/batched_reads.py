"""Reads a slow stream a few chunks at a time. Waking for a chunk costs several times as much as decoding it."""

import asyncio
import time
from collections.abc import AsyncIterable, Callable
from typing import TypeVar

_LONGEST_PAUSE_SECONDS = 0.1  # Less than lies between two updates of a draft that is watched.
_SHARE_OF_THE_TIME_SO_FAR = 0.05  # So a quick reply is not held up.
_FROM_THE_BUFFER_SECONDS = 0.0002

Chunk = TypeVar("Chunk")


async def read_in_batches(chunks: AsyncIterable[Chunk], read: Callable[[Chunk], None]) -> None:
    """After a chunk that it had to wait for, it pauses, and the next ones gather in the socket."""
    began = asked_at = time.monotonic()
    async for chunk in chunks:
        arrived_at = time.monotonic()
        read(chunk)
        if arrived_at - asked_at > _FROM_THE_BUFFER_SECONDS:
            await asyncio.sleep(min((arrived_at - began) * _SHARE_OF_THE_TIME_SO_FAR, _LONGEST_PAUSE_SECONDS))
        asked_at = time.monotonic()
