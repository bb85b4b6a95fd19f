"""Runs a step's model call inside an activity, and tells Temporal whether and when to try again."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from dataclasses import replace
from typing import NoReturn, TypeVar

from sqlalchemy import Connection
from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.model import ledger, quirks
from activities.model.attempt import Attempt, alongside
from activities.model.diagnosis import place_of
from activities.model.endpoint_queue import EndpointQueue, Ticket
from activities.model.faults import QUIRK, REFUSALS, Fault
from activities.model.live_text import LiveText
from activities.model.provider import Provider
from activities.model.retry_limits import RetryLimits
from activities.model.running_calls import RunningCalls
from activities.model.task import Task
from activities.model.waits import (
    NO_LOCAL_MODEL,
    SETTINGS_FAULTS,
    come_back_later,
    seconds_in_step,
    show_wait,
    step_error,
)
from copydesk.common.addresses import public_form
from copydesk.config.agent import Agent, load_agent
from copydesk.config.endpoints import Endpoint
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.errors import DeskError, Unavailable
from copydesk.models.payloads import Result
from copydesk.models.steps import Step
from copydesk.models.views import Halt
from copydesk.record import events, facts, runs, usage
from copydesk.record.database import Record

_HEARTBEAT_SECONDS = 1
_LOOK_SECONDS = 1  # A call in the line looks this often at its settings, and at why it waits.
# Ollama answers one request at a time, so more would only queue there, against their deadlines.
_LOCAL_CALLS = 1
REMOTE_CALLS = 200

StepInput = TypeVar("StepInput", bound=Step)
Plan = Callable[[Connection, HouseStyle, StepInput], Task[Result]]

log = logging.getLogger(__name__)


class ModelCalls:
    def __init__(self, desk: Desk, record: Record, provider: Provider) -> None:
        self._desk = desk
        self._record = record
        self._provider = provider
        self._live_text = LiveText(record)
        self._lines: defaultdict[tuple[str, str | None], EndpointQueue] = defaultdict(EndpointQueue)
        self._quirks: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self.under_way = RunningCalls(record)

    async def run(self, step: StepInput, plan: Plan[StepInput, Result]) -> Result:
        async with heartbeating():
            try:
                return await self._result_of(step, plan)
            except ApplicationError:
                raise
            except Fault as fault:
                if fault.code in SETTINGS_FAULTS:
                    raise Unavailable(fault.code, fault.message) from None
                raise step_error(fault.as_halt(step.stage)) from None
            except DeskError as error:
                # With no record, a halt could not be recorded either, so Temporal keeps trying.
                if error.code in ("record_unavailable", NO_LOCAL_MODEL, *SETTINGS_FAULTS):
                    raise
                raise step_error(Fault(error.code, error.detail, **error.params).as_halt(step.stage)) from None
            except Exception as error:
                log.exception("Step %s of run %s failed", step.name, step.run)
                problem = f"copydesk itself failed ({type(error).__name__}); the worker's log has the details."
                raise step_error(Halt(stage=step.stage, code="internal_error", message=problem)) from None

    async def _result_of(self, step: StepInput, plan: Plan[StepInput, Result]) -> Result:
        task, attempts, rank = await self._record.read(self._planned, step, plan)
        if (result := _settled(task, attempts)) is not None:
            return result
        if attempts.any_running and not self.under_way.of(step):
            await self._record.write(ledger.write_off_killed_attempt, step, task.shown_before)
        while (call := self.under_way.of(step)) is None:
            ticket = Ticket(rank, refusals=sum(code in REFUSALS for code in attempts.faults))
            await self._start_in_turn(task, ticket)
        return task.result_type.model_validate(await self.under_way.join(step, call))

    def _planned(
        self, db: Connection, step: StepInput, plan: Plan[StepInput, Result]
    ) -> tuple[Task[Result], usage.Attempts, tuple[bool, int]]:
        run = runs.get(db, step.run)
        house = HouseStyle.of(self._desk, runs.terms_of(db, run.id).profile)
        task = plan(db, house, step)
        task = replace(task, briefing=task.briefing + house.briefing)
        return task, usage.earlier_attempts(db, step), (run.batch is not None, run.seq)

    async def _start_in_turn(self, task: Task[Result], ticket: Ticket) -> None:
        """Starts no call if the agent is given another endpoint meanwhile, since that has another line."""
        agent = load_agent(self._desk, task.agent)
        line = self._line_for(agent.endpoint)
        with ExitStack() as place:
            place.enter_context(line.joined(ticket))
            while ticket.admitted_at is None:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_SECONDS):
                        await ticket.called.wait()
                agent = load_agent(self._desk, task.agent)
                if self._line_for(agent.endpoint) is not line:
                    return
                if ticket.admitted_at is None:
                    await self._go_on_waiting(task.step, agent, line, ticket)
            if not self.under_way.of(task.step):
                # The call keeps its place until it ends, which may be after this activity has.
                held = place.pop_all()
                call = self.under_way.start(task.step, self._call(task, agent, line, ticket))
                call.add_done_callback(lambda _: held.close())

    def _line_for(self, endpoint: Endpoint) -> EndpointQueue:
        line = self._lines[endpoint.base_url, endpoint.key]
        line.set_limit(self._desk.settings().max_concurrent_calls or (_LOCAL_CALLS if endpoint.local else REMOTE_CALLS))
        return line

    async def _go_on_waiting(self, step: Step, agent: Agent, line: EndpointQueue, ticket: Ticket) -> None:
        """Shows why the call waits. Raises if it has waited too long, or is to wait in Temporal."""
        why = line.pace.cause or Fault("model_busy", f"Other calls to {place_of(agent)} go first.")
        if _seconds_unserved(line) > self._desk.settings().max_wait_seconds:
            raise step_error(why.as_halt(step.stage))
        await show_wait(self._record, step, why.code, why.cause)
        if ticket.admitted_at is None and (ticket.called.is_set() or activity.is_worker_shutdown()):
            raise await come_back_later(self._record, why.as_halt(step.stage), may_be_brief=not line.pace.cause)

    async def _call(self, task: Task[Result], agent: Agent, line: EndpointQueue, ticket: Ticket) -> Result:
        step, settings, endpoint = task.step, self._desk.settings(), agent.endpoint
        # Another attempt may have ended while this one waited.
        attempts, has_answered = await self._record.lookup(_before_a_call, step, endpoint)
        if (result := _settled(task, attempts)) is not None:
            return result
        known = self._quirks[endpoint.base_url, endpoint.model]
        refused = known | {code.removeprefix(QUIRK) for code in attempts.faults if code.startswith(QUIRK)}
        patience = RetryLimits(attempts.faults, settings.max_wait_seconds, _seconds_unserved(line), has_answered)
        services = (self._desk, settings, self._record, self._provider, self._live_text)
        attempt = Attempt(*services, task, agent, line, ticket, patience, refused)
        try:
            kept = await attempt.run()
        except Fault as fault:
            raise await self._verdict_on(fault, step, patience) from None
        finally:
            if attempt.reply.answered and not has_answered:
                await self._record.write(facts.put, _answered_fact(endpoint), "yes")
        # Only now, since a request that succeeds is what shows the guesses were right.
        known |= refused - quirks.NOT_REMEMBERED
        return task.result_type.model_validate(kept)

    async def _verdict_on(self, fault: Fault, step: Step, patience: RetryLimits) -> ApplicationError:
        if patience.ends_with(fault):
            return step_error(fault.as_halt(step.stage))
        if patience.waits_out(fault):
            await show_wait(self._record, step, fault.code, fault.cause)
        delay = fault.delay(patience.earlier)
        await self._record.write(events.add, step.run, "retry", code=fault.code, seconds=round(delay, 2))
        return step_error(fault.as_halt(step.stage), retry_in=delay)


def _settled(task: Task[Result], attempts: usage.Attempts) -> Result | None:
    """What an earlier attempt came to, if Temporal missed it. A halt is raised."""
    if attempts.result is not None:
        return task.result_type.model_validate(attempts.result)
    if attempts.last_word is not None:
        raise step_error(Halt.model_validate(attempts.last_word))
    return None


def _seconds_unserved(line: EndpointQueue) -> float:
    """Since the endpoint last took a request or, if that is later, since this step was begun or resumed."""
    if line.pace.paused_since is None:
        return 0
    return min(time.monotonic() - line.pace.paused_since, seconds_in_step())


def _before_a_call(db: Connection, step: Step, endpoint: Endpoint) -> tuple[usage.Attempts, bool]:
    return usage.earlier_attempts(db, step), facts.get(db, _answered_fact(endpoint)) is not None


def _answered_fact(endpoint: Endpoint) -> str:
    """Without any password that the address holds."""
    return f"answered:{public_form(endpoint.base_url)}"


def heartbeating() -> AbstractAsyncContextManager[None]:
    return alongside(_keep_beating())


async def _keep_beating() -> NoReturn:
    """On a clock of its own: a model may think for minutes without sending a byte."""
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        activity.heartbeat()
