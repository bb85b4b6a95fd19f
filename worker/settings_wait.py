"""Holds a step while a change has broken the desk's settings, and lets it go on once they are mended."""

import math
from contextlib import suppress
from typing import Any

from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from activities.model.waits import NO_LOCAL_MODEL, SETTINGS_FAULTS, come_back_later, show_wait, step_error
from copydesk.common.clock import now
from copydesk.desk import SETTINGS_FILE, Desk
from copydesk.errors import DeskError
from copydesk.models.steps import Step
from copydesk.models.views import Halt
from copydesk.record import runs
from copydesk.record.database import Record

_LOCAL_MODEL_RESTART_SECONDS = 10


class WaitForSettings(Interceptor):
    def __init__(self, desk: Desk, record: Record) -> None:
        self._desk = desk
        self._record = record

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _ActivityInbound(next, self._desk, self._record)


class _ActivityInbound(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, desk: Desk, record: Record) -> None:
        super().__init__(next)
        self._desk = desk
        self._record = record

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        step = input.args[0] if input.args else None
        if not isinstance(step, Step):
            return await super().execute_activity(input)
        try:
            self._desk.settings()  # A search or a tool would take broken ones for its own failure, and go on without.
            return await super().execute_activity(input)
        except DeskError as error:
            if error.code not in (NO_LOCAL_MODEL, *SETTINGS_FAULTS):
                raise
            raise await self._wait_or_halt(step, error) from None

    async def _wait_or_halt(self, step: Step, error: DeskError) -> ApplicationError:
        why = Halt(stage=step.stage, code=error.code, message=error.detail, params=error.params)
        if not (seconds := await self._longest_wait(step, error)):
            return step_error(why)
        wait = await show_wait(self._record, step, error.code, error.detail)
        if wait and (now() - wait.since).total_seconds() >= seconds:
            return step_error(why)
        return await come_back_later(self._record, why, may_be_brief=True)

    async def _longest_wait(self, step: Step, error: DeskError) -> float:
        try:
            settings = self._desk.settings()
        except DeskError:
            return math.inf  # Nobody could resume a halted run either.
        if self._last_change() > (await self._record.lookup(runs.get, step.run)).created_at.timestamp():
            return settings.max_wait_seconds
        # The run began with these settings, so nobody is in the middle of changing them.
        return _LOCAL_MODEL_RESTART_SECONDS if error.code == NO_LOCAL_MODEL else 0

    def _last_change(self) -> float:
        latest = 0.0
        for file in (self._desk.home / SETTINGS_FILE, self._desk.env_file):
            with suppress(OSError):
                latest = max(latest, file.stat().st_mtime)
        return latest
