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
from activities.model.diagnosis import describe_address
from activities.model.endpoint_queue import EndpointQueue, Priority, Ticket
from activities.model.examples import examples_for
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
from copydesk.record import events, facts, rules, runs, usage
from copydesk.record.database import Record

_HEARTBEAT_SECONDS = 1
_POLL_SECONDS = 1  # How often a queued call rereads its settings and updates the reason for its wait.
# Ollama answers one request at a time. Further requests would use up their timeouts in its own queue.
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
        self._queues: defaultdict[tuple[str, str | None], EndpointQueue] = defaultdict(EndpointQueue)
        self._quirks: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        self.running_calls = RunningCalls(record)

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
                # A halt cannot be stored while the record is down, and the other faults can pass, so these are raised
                # for a retry.
                if error.code in ("record_unavailable", NO_LOCAL_MODEL, *SETTINGS_FAULTS):
                    raise
                raise step_error(Fault(error.code, error.detail, **error.params).as_halt(step.stage)) from None
            except Exception as error:
                log.exception("Step %s of run %s failed", step.name, step.run)
                problem = f"copydesk itself failed ({type(error).__name__}); the worker's log has the details."
                raise step_error(Halt(stage=step.stage, code="internal_error", message=problem)) from None

    async def _result_of(self, step: StepInput, plan: Plan[StepInput, Result]) -> Result:
        task, attempts, priority, house = await self._record.read(self._plan_task, step, plan)
        if (result := _earlier_result(task, attempts)) is not None:
            return result
        if task.takes_examples:
            task = replace(task, examples=await examples_for(self._desk, house, task))
        if attempts.any_running and not self.running_calls.of(step):
            await self._record.write(ledger.write_off_killed_attempt, step, task.shown_before)
        while (call := self.running_calls.of(step)) is None:
            ticket = Ticket(priority, refusals=sum(code in REFUSALS for code in attempts.faults))
            await self._start_in_turn(task, ticket)
        return task.result_type.model_validate(await self.running_calls.join(step, call))

    def _plan_task(
        self, db: Connection, step: StepInput, plan: Plan[StepInput, Result]
    ) -> tuple[Task[Result], usage.Attempts, Priority, HouseStyle]:
        run = runs.get(db, step.run)
        profile = runs.terms_of(db, run.id).profile
        house = replace(HouseStyle.of(self._desk, profile), rules=rules.in_force(db, profile))
        task = plan(db, house, step)
        task = replace(task, briefing=task.briefing + house.briefing)
        return task, usage.earlier_attempts(db, step), Priority(run.batch is not None, run.seq), house

    async def _start_in_turn(self, task: Task[Result], ticket: Ticket) -> None:
        """Waits in the endpoint's queue, then starts the call.

        If the agent's endpoint is changed meanwhile, it returns without starting one, and the caller joins the new
        queue.
        """
        agent = load_agent(self._desk, task.agent)
        queue = self._queue_for(agent.endpoint)
        with ExitStack() as stack:
            stack.enter_context(queue.holding(ticket))
            while ticket.admitted_at is None:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_POLL_SECONDS):
                        await ticket.woken.wait()
                agent = load_agent(self._desk, task.agent)
                if self._queue_for(agent.endpoint) is not queue:
                    return
                if ticket.admitted_at is None:
                    await self._keep_waiting(task.step, agent, queue, ticket)
            if not self.running_calls.of(task.step):
                # The call keeps its place until it ends, which may be after this activity has.
                queue_place = stack.pop_all()
                call = self.running_calls.start(task.step, self._call(task, agent, queue, ticket))
                call.add_done_callback(lambda _: queue_place.close())

    def _queue_for(self, endpoint: Endpoint) -> EndpointQueue:
        queue = self._queues[endpoint.base_url, endpoint.key]
        default_limit = _LOCAL_CALLS if endpoint.local else REMOTE_CALLS
        queue.set_limit(self._desk.settings().max_concurrent_calls or default_limit)
        return queue

    async def _keep_waiting(self, step: Step, agent: Agent, queue: EndpointQueue, ticket: Ticket) -> None:
        """Shows why the call waits. Raises if it has waited too long, or if it should wait in Temporal instead."""
        why = queue.pace.cause or Fault("model_busy", f"Other calls to {describe_address(agent)} go first.")
        if _seconds_paused(queue) > self._desk.settings().max_wait_seconds:
            raise step_error(why.as_halt(step.stage))
        await show_wait(self._record, step, why.code, why.cause)
        if ticket.admitted_at is None and (ticket.woken.is_set() or activity.is_worker_shutdown()):
            raise await come_back_later(self._record, why.as_halt(step.stage), may_be_brief=not queue.pace.cause)

    async def _call(self, task: Task[Result], agent: Agent, queue: EndpointQueue, ticket: Ticket) -> Result:
        step, settings, endpoint = task.step, self._desk.settings(), agent.endpoint
        # Another attempt may have ended while this one waited.
        attempts, has_answered = await self._record.lookup(_attempts_and_has_answered, step, endpoint)
        if (result := _earlier_result(task, attempts)) is not None:
            return result
        known = self._quirks[endpoint.base_url, endpoint.model]
        refused = known | {code.removeprefix(QUIRK) for code in attempts.faults if code.startswith(QUIRK)}
        retry_limits = RetryLimits(attempts.faults, settings.max_wait_seconds, _seconds_paused(queue), has_answered)
        attempt = Attempt(
            desk=self._desk,
            settings=settings,
            record=self._record,
            provider=self._provider,
            live_text=self._live_text,
            task=task,
            agent=agent,
            queue=queue,
            ticket=ticket,
            retry_limits=retry_limits,
            known_quirks=refused,
        )
        try:
            stored = await attempt.run()
        except Fault as fault:
            raise await self._retry_or_halt(fault, step, retry_limits) from None
        finally:
            if attempt.reply.answered and not has_answered:
                await self._record.write(facts.put, _answered_fact(endpoint), "yes")
        # The quirks are remembered only now, because a successful request is what confirms them.
        known |= refused - quirks.NOT_REMEMBERED
        return task.result_type.model_validate(stored)

    async def _retry_or_halt(self, fault: Fault, step: Step, retry_limits: RetryLimits) -> ApplicationError:
        if retry_limits.gives_up_on(fault):
            return step_error(fault.as_halt(step.stage))
        if retry_limits.waits_out(fault):
            await show_wait(self._record, step, fault.code, fault.cause)
        delay = retry_limits.delay_after(fault)
        await self._record.write(events.add, step.run, "retry", code=fault.code, seconds=round(delay, 2))
        return step_error(fault.as_halt(step.stage), retry_in=delay)


def _earlier_result(task: Task[Result], attempts: usage.Attempts) -> Result | None:
    """Returns the result of an earlier attempt that Temporal missed, or raises that attempt's halt."""
    if attempts.result is not None:
        return task.result_type.model_validate(attempts.result)
    if attempts.last_word is not None:
        raise step_error(Halt.model_validate(attempts.last_word))
    return None


def _seconds_paused(queue: EndpointQueue) -> float:
    """How long the endpoint has been paused, counting only the time since this step was begun or resumed."""
    if queue.pace.paused_since is None:
        return 0
    return min(time.monotonic() - queue.pace.paused_since, seconds_in_step())


def _attempts_and_has_answered(db: Connection, step: Step, endpoint: Endpoint) -> tuple[usage.Attempts, bool]:
    return usage.earlier_attempts(db, step), facts.get(db, _answered_fact(endpoint)) is not None


def _answered_fact(endpoint: Endpoint) -> str:
    """The key under which the record notes that this endpoint has answered. It holds no password."""
    return f"answered:{public_form(endpoint.base_url)}"


def heartbeating() -> AbstractAsyncContextManager[None]:
    return alongside(_keep_beating())


async def _keep_beating() -> NoReturn:
    """Heartbeats run on a timer, because a model may think for minutes without sending a byte."""
    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        activity.heartbeat()
