"""Runs a step's model call inside an activity, and tells Temporal whether and when to try again."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from datetime import timedelta
from typing import Any, NoReturn

from sqlalchemy import Connection
from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from activities.model import ledger, quirks
from activities.model.attempt import Attempt, alongside
from activities.model.faults import QUIRK, Fault
from activities.model.provider import Provider
from activities.model.slots import Slots
from activities.model.task import Task
from copydesk.agents.loading import load_agent
from copydesk.desk import Desk
from copydesk.errors import DeskError
from copydesk.house import House
from copydesk.models.messages import Result, Step
from copydesk.models.views import Halt
from copydesk.record import events, runs, usage
from copydesk.record.database import Record

_HEARTBEAT_SECONDS = 1
# Ollama answers one request at a time, so more would only queue there, against their deadlines.
_LOCAL_CALLS = 1
REMOTE_CALLS = 200

log = logging.getLogger(__name__)


class ModelCalls:
    def __init__(self, desk: Desk, record: Record, provider: Provider) -> None:
        self._desk = desk
        self._record = record
        self._provider = provider
        self._slots = Slots()
        self._quirks: defaultdict[tuple[str, str], set[str]] = defaultdict(set)

    async def run(self, step: Step, plan: Callable[[Connection, House, Step], Task[Result]]) -> Result:
        async with heartbeating():
            earlier: list[str] = []
            try:
                task, result, earlier = await self._record.read(self._planned, step, plan)
                if activity.info().attempt > 1:
                    await self._record.write(ledger.write_off_killed_attempt, step, task.shown_before)
                return task.result_type.model_validate(await self._attempt(task, earlier) if result is None else result)
            except Fault as fault:
                raise await self._verdict_on(fault, step, earlier) from None
            except DeskError as error:
                if error.code == "record_unavailable":
                    raise  # A halt could not be recorded either, so Temporal keeps trying.
                # A local model may be restarting. No usage row counts those tries, so Temporal's count does.
                tries = [error.code] * (activity.info().attempt - 1)
                raise await self._verdict_on(Fault(error.code, error.detail, **error.params), step, tries) from None
            except Exception as error:
                log.exception("Step %s of run %s failed", step.name, step.run)
                problem = f"copydesk itself failed ({type(error).__name__}); the worker's log has the details."
                raise await self._verdict_on(Fault("internal_error", problem), step, earlier) from None

    def _planned(
        self, db: Connection, step: Step, plan: Callable[[Connection, House, Step], Task[Result]]
    ) -> tuple[Task[Result], dict[str, Any] | None, list[str]]:
        house = House.of(self._desk, runs.request_of(db, step.run).profile)
        task = plan(db, house, step)
        return replace(task, briefing=task.briefing + house.briefing), *usage.earlier_attempts(db, step)

    async def _attempt(self, task: Task[Result], earlier: list[str]) -> dict[str, Any]:
        agent, settings = load_agent(self._desk, task.agent), self._desk.settings()
        default = _LOCAL_CALLS if agent.endpoint.local else REMOTE_CALLS
        async with self._slots.one_of(settings.max_concurrent_calls or default) as had_to_wait:
            if had_to_wait:  # It may have been long enough for a mended key, or for another attempt's result.
                agent, settings = load_agent(self._desk, task.agent), self._desk.settings()
                if (result := await self._record.read(usage.result_of, task.step)) is not None:
                    return result
            known = self._quirks[agent.endpoint.base_url, agent.endpoint.model]
            refused = known | {code.removeprefix(QUIRK) for code in earlier if code.startswith(QUIRK)}
            attempt = Attempt(self._desk, settings, self._record, self._provider, task, agent, earlier, refused)
            result = await attempt.run()
            # Only now, since a request that succeeds is what shows the guesses were right.
            known |= refused - quirks.NOT_REMEMBERED
            return result

    async def _verdict_on(self, fault: Fault, step: Step, earlier: list[str]) -> ApplicationError:
        halt = Halt(stage=step.stage, code=fault.code, message=fault.message, params=fault.params)
        delay = None if fault.is_last_try(earlier) else fault.delay(earlier)
        if delay is not None:
            await self._record.write(events.add, step.run, "retry", code=fault.code, seconds=round(delay, 2))
        return ApplicationError(
            fault.message,
            halt,
            type=fault.code,
            non_retryable=delay is None,
            next_retry_delay=None if delay is None else timedelta(seconds=delay),
            category=ApplicationErrorCategory.BENIGN,  # It is recorded and shown, and needs no traceback in the log.
        )


def heartbeating() -> AbstractAsyncContextManager[None]:
    return alongside(_keep_beating())


async def _keep_beating() -> NoReturn:
    """On a clock of its own: a model may think for minutes without sending a byte."""
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        activity.heartbeat()
