"""What every workflow shares: the gate, steps that halt instead of failing, and a clean end.

A run has one thread of control. While it waits for a model, a person or a time, it has each signal judged in turn.
"""

import asyncio
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from activities.gates.activities import GateActivities
from copydesk.common.text import timestamp
from copydesk.models.jobs import Job
from copydesk.models.payloads import (
    Answer,
    CloseRun,
    GateRef,
    OpenedGate,
    OpenGate,
    Question,
    Result,
    RunRef,
    SingleStepReply,
    WriteFile,
    WriteResult,
)
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Halt, Stage, Status
from copydesk.stages import stages_that_can_halt
from workflows.calls import StepCall, cancel_requested, run_local, start_local, until
from workflows.display import Display
from workflows.mailbox import Mailbox
from workflows.policies import TEXT_WORK, TRANSACTION

_GATES_ON_SOURCES = (GateKind.TITLE, GateKind.OUTLINE, GateKind.WRITE, GateKind.TOOL)


class RunEnded(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


class RevisionGivenUp(Exception):
    """A revision or a delivery halted, and a person chose to go back to the gate before it."""


class TurnStopped(Exception):
    """A person stopped what a chat was doing. The chat goes on."""


class UnexpectedAnswer(Exception):
    """An answer that its gate does not take. It fails the workflow task, so the run waits for mended code."""


class GatedRun:
    def __init__(self, job: Job) -> None:
        self.id = job.run
        self.mailbox = Mailbox(job.run)
        self._job = job
        self._gates = job.gates
        self._display = Display()
        self._stopped_turn: int | None = None
        self._is_rescheduled = False
        self._closed_as: Status | None = None

    @property
    def stint(self) -> int:
        return self._gates.stint

    @property
    def _is_stopped(self) -> bool:
        return self._job.is_in_turn(self._stopped_turn)

    async def begin(self) -> None:
        begun = await run_local(GateActivities.begin_run, RunRef(run=self.id), TRANSACTION, "Begin the run")
        self._display.searchable = begun.searchable

    async def ask(self, question: Question) -> Answer:
        """A person's answer, or a revision if the sources changed before any came.

        A gate that expires is opened again, `replans` times. After that, or on a rejection, the run ends.
        """
        gates, plan = self._gates, self._job.plan
        while True:
            this_gate = GateRef(run=self.id, number=gates.gate_number)
            answer = await self.ask_once(question)
            if answer is not None:
                gates.replans_used = 0
                if answer.action is Action.REJECT:
                    raise RunEnded(Status.REJECTED)
                return answer
            if gates.replans_used == plan.replans:
                raise RunEnded(Status.EXPIRED)
            gates.replans_used += 1
            if plan.has_source_files and question.kind in _GATES_ON_SOURCES:
                look = start_local(GateActivities.refresh_sources, this_gate, TEXT_WORK, "Look again at the sources")
                if (await self._unless_cancelled(look)).changed:
                    return Answer(gate_number=this_gate.number, action=Action.REVISE)

    async def ask_once(self, question: Question) -> Answer | None:
        """Opens one gate, and waits at it. None if it expired."""
        asked = OpenGate(
            run=self.id,
            number=self._gates.gate_number,
            question=question,
            expires_in=self._job.plan.expires_in,
            job=self._job.model_dump(mode="json", exclude_defaults=True),
        )
        opening = start_local(GateActivities.open_gate, asked, TEXT_WORK, f"Open a {question.kind} gate")
        gate = await self._unless_cancelled(opening)
        if gate.withdrawn:
            raise RunEnded(Status.CANCELLED)
        if gate.stopped:
            raise TurnStopped
        answer = gate.answer or await self._wait_at(gate, question.kind)
        self._gates.gate_number += 1
        return answer

    def number_next_gate(self, number: int) -> None:
        self._gates.gate_number = number

    async def _unless_cancelled(self, work: asyncio.Task[Result]) -> Result:
        """Work on a text may be slow, so a cancellation ends it, unless a decision came first and needs its gate."""
        await until(lambda: work.done() or (cancel_requested() and not self.mailbox.has_mail))
        if not work.done() and workflow.patched("cancel-slow-work"):
            work.cancel()
            raise RunEnded(Status.CANCELLED)
        await until(work.done)
        return work.result()

    async def _wait_at(self, gate: OpenedGate, kind: GateKind) -> Answer | None:
        status = Status.HALTED if kind is GateKind.RESUME else Status.WAITING
        self._display.show(status, f"Waiting at gate `{gate.id}` until {timestamp(gate.expires_at)}.", kind)
        # A timer is set even if the deadline has passed, since only its firing proves that no signal is on its way.
        time_left = max(gate.expires_at - workflow.now(), timedelta(milliseconds=1))
        timer = asyncio.create_task(workflow.sleep(time_left, summary=f"Gate {gate.id} expires"))
        history_is_long = workflow.info().is_continue_as_new_suggested
        try:
            while True:
                await until(lambda: self.mailbox.has_mail or timer.done() or cancel_requested() or history_is_long())
                if self.mailbox.has_mail:
                    answer = await self._judge_next_signal()
                    # After a lost workflow task the answer can be for the next gate, whose opening will return it.
                    if answer and answer.gate_number == self._gates.gate_number:
                        return answer
                    if self._is_stopped:
                        raise TurnStopped
                elif timer.done():
                    this_gate = GateRef(run=self.id, number=self._gates.gate_number)
                    closed = await run_local(
                        GateActivities.expire_gate, this_gate, TRANSACTION, f"Expire gate {gate.id}"
                    )
                    return closed.answer
                elif cancel_requested():
                    raise RunEnded(Status.CANCELLED)
                else:
                    workflow.continue_as_new(self._job)
        finally:
            timer.cancel()

    async def _judge_next_signal(self) -> Answer | None:
        signal = self.mailbox.take()
        signal.refused_so_far = self._gates.refused_signals
        verdict = await run_local(GateActivities.judge_signal, signal, TRANSACTION, "Judge a decision")
        if verdict.refused:
            self._gates.refused_signals += 1
        if verdict.stopped_turn:
            self._stopped_turn = verdict.stopped_turn
        self._is_rescheduled |= verdict.rescheduled
        return verdict.answer

    async def run_step(self, call: StepCall[Any, Any, Result]) -> Result:
        """The step's result, however often a person has to mend something and resume it."""
        while True:
            await self.resume_if_halted()
            (outcome,) = await self.attempt(call)
            if not isinstance(outcome, Halt):
                return outcome
            self.note_halt(outcome)

    async def attempt(self, *calls: StepCall[Any, Any, Result]) -> list[Result | Halt]:
        """Runs the steps side by side. One that fails gives its reason, and the caller chooses whether to halt."""
        if cancel_requested():
            raise RunEnded(Status.CANCELLED)
        stage: Stage = calls[0].step.stage
        self._display.show(Status.WORKING, f"Stage `{stage}`: {calls[0].summary.lower()}.")
        running = [call.start(round=self._gates.gate_number) for call in calls]
        await self.wait_for(lambda: self._is_stopped or all(task.done() for task in running))
        if self._is_stopped:
            for task in running:
                task.cancel()
            # Each must have ended, so that none streams its text into the next turn.
            await self.wait_for(asyncio.gather(*running, return_exceptions=True).done)
            raise TurnStopped
        return [_outcome_of(task, stage) for task in running]

    def note_halt(self, why: Halt, also_done: Sequence[str] = ()) -> None:
        """Notes the halt, with what is done and what is not. `resume_if_halted` then opens its gate."""
        stages = stages_that_can_halt(self._job)
        reached = stages.index(why.stage)
        done, not_done = [*stages[:reached], *also_done], stages[reached:]
        left = "the reply" if why.stage is Stage.CHAT else ", ".join(not_done)
        why.message += f" Done: {', '.join(done) or 'nothing'}. Not done: {left}."
        why.params |= {"done": done, "not_done": not_done}
        self._gates.halt = why

    async def resume_if_halted(self) -> None:
        if self._gates.halt is None:
            return
        answer = await self.ask(Question(kind=GateKind.RESUME, error=self._gates.halt, back_to=self._job.back_to))
        self._gates.halt = None
        self.begin_stint()
        match answer.action:
            case Action.APPROVE:
                return
            case Action.BACK:
                raise RevisionGivenUp
            case Action.PICK | Action.EDIT | Action.REVISE | Action.REJECT | Action.ARRIVED:
                raise UnexpectedAnswer(answer)

    def note_doubt(self, doubt: Halt) -> None:
        self._gates.doubt = doubt

    async def ask_if_in_doubt(self) -> None:
        """What the answer means for the delivery is stored with the answer itself."""
        if self._gates.doubt is None:
            return
        answer = await self.ask(Question(kind=GateKind.DELIVERY, error=self._gates.doubt, back_to=self._job.back_to))
        self._gates.doubt = None
        if answer.action is Action.BACK:
            raise RevisionGivenUp

    async def sleep_until(self, moment: datetime) -> None:
        """On a durable timer. It ends early if a person moves the time, or cancels the run."""
        self._display.show(Status.SCHEDULED, f"Approved, and to go out at {timestamp(moment)}.")
        # A worker's clock may be behind Temporal's, and then this is called again.
        time_left = max(moment - workflow.now(), timedelta(seconds=1))
        timer = asyncio.create_task(workflow.sleep(time_left, summary="The time to publish"))
        history_is_long = workflow.info().is_continue_as_new_suggested
        self._is_rescheduled = False
        try:
            await self.wait_for(lambda: timer.done() or self._is_rescheduled or history_is_long())
        finally:
            timer.cancel()
        if history_is_long():
            workflow.continue_as_new(self._job)

    async def see_through(self, work: asyncio.Future[Any], shown_as: str) -> None:
        """Waits for work that a cancellation must not cut short, since its effect could then not be known."""
        self._display.show(Status.WORKING, shown_as)
        while not work.done():
            await until(lambda: self.mailbox.has_mail or work.done())
            await self._judge_all_signals()

    def drop_halt(self) -> None:
        """For a chat that goes on, though its halted turn does not."""
        self._gates.halt = None
        self._gates.replans_used = 0

    def begin_stint(self) -> None:
        self._gates.stint += 1

    async def wait_for(self, condition: Callable[[], bool], shown_as: str | None = None) -> None:
        """Waits for anything but a gate. If the run is cancelled first, activities learn of it at a heartbeat."""
        if shown_as:
            self._display.show(Status.WAITING, shown_as)
        while self.mailbox.has_mail or not condition():
            await until(lambda: self.mailbox.has_mail or condition() or cancel_requested())
            if self.mailbox.has_mail:
                await self._judge_next_signal()
            elif not condition():
                raise RunEnded(Status.CANCELLED)

    async def write_file(self, approval: Answer) -> WriteResult:
        # Signals that have arrived are judged before the run closes, so that its audit is then complete.
        asked = WriteFile(run=self.id, number=approval.gate_number, may_close=not self.mailbox.has_mail)
        outcome = await run_local(GateActivities.write_file, asked, TRANSACTION, "Write the file")
        self._closed_as = outcome.closed_as
        return outcome

    async def close(self, status: Status, reply: SingleStepReply | None = None) -> Status:
        await self._judge_all_signals()
        final = self._closed_as
        if final is None:
            asked = CloseRun(run=self.id, status=status, reply=reply)
            final = (await run_local(GateActivities.close_run, asked, TRANSACTION, f"Close the run as {status}")).status
            await self._judge_all_signals()
        self._display.show(final, f"The run is {final}.")
        if final is Status.CANCELLED and cancel_requested():
            raise asyncio.CancelledError  # So that Temporal, too, shows it as cancelled.
        return final

    async def _judge_all_signals(self) -> None:
        while self.mailbox.has_mail:
            await self._judge_next_signal()


def _outcome_of(task: asyncio.Task[Result], stage: Stage) -> Result | Halt:
    try:
        return task.result()
    except ActivityError as error:
        if isinstance(error.cause, ApplicationError) and error.cause.details:
            return Halt.model_validate(error.cause.details[0])
        return Halt(stage=stage, code="step_failed", message=f"Temporal gave up on the step: {error.cause}.")
