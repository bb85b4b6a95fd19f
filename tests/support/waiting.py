"""Tests wait for a state, never for a length of time."""

import asyncio
import inspect
import time


async def until(check, seconds=45):
    """The first true answer of `check`, which may be async."""
    deadline = time.monotonic() + seconds
    while True:
        answer = check()
        if answer := await answer if inspect.isawaitable(answer) else answer:
            return answer
        assert time.monotonic() < deadline, f"Still not so after {seconds} s: {inspect.getsource(check).strip()}"
        await asyncio.sleep(0.02)
