"""A limit on the calls that one worker has under way, first come, first served."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Slots:
    """A semaphore whose size comes with each request, since the setting can change while calls wait."""

    def __init__(self) -> None:
        self._line: deque[asyncio.Event] = deque()

    @asynccontextmanager
    async def one_of(self, size: int) -> AsyncIterator[bool]:
        """Gives whether there was a wait."""
        turn = asyncio.Event()
        self._line.append(turn)
        try:
            self._admit(size)
            had_to_wait = not turn.is_set()
            await turn.wait()
            yield had_to_wait
        finally:
            self._line.remove(turn)
            self._admit(size)

    def _admit(self, size: int) -> None:
        for _, turn in zip(range(size), self._line, strict=False):
            turn.set()
