"""Keeps a model call going when Temporal gives up on its activity, as it does if heartbeats are late."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial

from temporalio import activity

from copydesk.errors import Unavailable
from copydesk.models.steps import Step
from copydesk.record import runs
from copydesk.record.database import Record

_Call = asyncio.Task[object]
_POLL_SECONDS = 1


class RunningCalls:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._calls: dict[tuple[str, str], _Call] = {}
        self._watchers: set[asyncio.Task[None]] = set()

    def of(self, step: Step) -> _Call | None:
        return self._calls.get((step.run, step.name))

    def start(self, step: Step, work: Coroutine[object, object, object]) -> _Call:
        key = (step.run, step.name)
        call = self._calls[key] = asyncio.create_task(work)
        call.add_done_callback(partial(self._forget, key))
        return call

    async def join(self, step: Step, call: _Call) -> object:
        try:
            await asyncio.wait([call])
        except asyncio.CancelledError:
            if _temporal_gave_up():
                watcher = asyncio.create_task(self._cancel_when_run_ends(step.run, call))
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
            # Reading the exception silences asyncio's warning. The next attempt finds it in the record.
            call.exception()

    async def _cancel_when_run_ends(self, run: str, call: _Call) -> None:
        """Watches the record, because Temporal reports an ended workflow and a timed-out activity in the same way."""
        while not call.done():
            with suppress(Unavailable):
                if not await self._record.read(runs.open_among, [run]):
                    call.cancel()
                    return
            await asyncio.wait([call], timeout=_POLL_SECONDS)


def _temporal_gave_up() -> bool:
    why = activity.cancellation_details()
    return why is not None and (why.not_found or why.timed_out) and not (why.cancel_requested or why.worker_shutdown)
