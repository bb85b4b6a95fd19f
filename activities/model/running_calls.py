"""Keeps a model call going when Temporal gives up on its activity, as it does if heartbeats are late."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from temporalio import activity

from copydesk.errors import Unavailable
from copydesk.models.steps import Step
from copydesk.record import runs
from copydesk.record.database import Record

_Call = asyncio.Task[Any]
_LOOK_SECONDS = 1


class RunningCalls:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._calls: dict[tuple[str, str], _Call] = {}
        self._watchers: set[asyncio.Task[None]] = set()

    def of(self, step: Step) -> _Call | None:
        return self._calls.get((step.run, step.name))

    def start(self, step: Step, work: Coroutine[Any, Any, Any]) -> _Call:
        call = self._calls[step.run, step.name] = asyncio.create_task(work)
        call.add_done_callback(partial(self._forget, (step.run, step.name)))
        return call

    async def join(self, step: Step, call: _Call) -> Any:
        try:
            await asyncio.wait([call])
        except asyncio.CancelledError:
            if _was_given_up():
                watcher = asyncio.create_task(self._end_with_its_run(step.run, call))
                self._watchers.add(watcher)
                watcher.add_done_callback(self._watchers.discard)
            else:
                call.cancel()
                await asyncio.wait([call])
            raise
        return call.result()

    async def drain(self, seconds: float) -> None:
        if calls := list(self._calls.values()):
            await asyncio.wait(calls, timeout=seconds)
            for call in calls:
                call.cancel()
            await asyncio.wait([*calls, *self._watchers])

    def _forget(self, key: tuple[str, str], call: _Call) -> None:
        del self._calls[key]
        if not call.cancelled():
            call.exception()  # Perhaps nobody waits for it. The next attempt finds how it ended in the record.

    async def _end_with_its_run(self, run: str, call: _Call) -> None:
        """Temporal says the same of an activity whose workflow has ended as of one that timed out."""
        while not call.done():
            with suppress(Unavailable):
                if not await self._record.read(runs.open_among, [run]):
                    call.cancel()
                    return
            await asyncio.wait([call], timeout=_LOOK_SECONDS)


def _was_given_up() -> bool:
    why = activity.cancellation_details()
    return why is not None and (why.not_found or why.timed_out) and not (why.cancel_requested or why.worker_shutdown)
