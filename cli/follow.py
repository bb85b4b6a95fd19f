"""Follows a run while it works, and shows its events."""

import asyncio
import time
from contextlib import suppress

from cli.session import Session
from cli.ui.progress import Progress, progress_on
from copydesk.config import pid_files
from copydesk.errors import DeskError, Unavailable
from copydesk.models.views import Run, Status

# How long the desk may be away before the command gives up. It is long enough for a restart.
_OUTAGE_SECONDS = 20


class Follower:
    def __init__(self, session: Session, run: str) -> None:
        self._session = session
        self._run = run
        self._last_event = 0

    async def wait_while_working(self) -> Run:
        """Returns the run once it is no longer working, or as it stands if the desk was stopped."""
        run = await (await self._session.clients.full()).get(self._run)
        if run.status is not Status.WORKING:
            return run
        self._last_event = self._last_event or run.turn_event
        with progress_on(self._session.terminal, run.stage) as progress:
            return await self._watch(run, progress)

    async def _watch(self, run: Run, progress: Progress) -> Run:
        client = await self._session.clients.full()
        event_task = asyncio.create_task(self._show_events(progress))
        last_seen, health = time.monotonic(), "ok"
        try:
            while run.status is Status.WORKING:
                try:
                    run = await client.get(self._run, wait=2)
                    progress.on_wait(run.wait)
                    if run.status is Status.WORKING:
                        health = await self._warn_if_health_changed(progress, health)
                    if self._session.remote_url or pid_files.first(self._session.desk, *pid_files.OWN_PARTS):
                        last_seen = time.monotonic()
                except Unavailable:
                    if time.monotonic() - last_seen > _OUTAGE_SECONDS:
                        raise
                    await asyncio.sleep(1)
                if time.monotonic() - last_seen > _OUTAGE_SECONDS and not self._session.remote_url:
                    progress.warn("The desk was stopped.")
                    break
            return run
        finally:
            event_task.cancel()

    async def _warn_if_health_changed(self, progress: Progress, health_before: str) -> str:
        try:
            health = await (await self._session.clients.full()).health()
            status, detail = str(health.status), health.detail
        except Unavailable as error:
            status, detail = error.code, error.detail
        if status not in ("ok", health_before):
            progress.warn(detail)
        return status

    async def _show_events(self, progress: Progress) -> None:
        client = await self._session.clients.full()
        while True:
            with suppress(DeskError):  # `_watch` meets the same fault, and reports it.
                async for event in client.events(self._run, self._last_event):
                    self._last_event = event.id
                    progress.on_event(event)
            await asyncio.sleep(1)
