"""What every workflow shares: the gate, steps that halt instead of failing, and a clean end.

A run has one thread of control. Whenever it waits, for a model or a person, it has each signal judged in turn.
"""

import asyncio
from collections.abc import Callable, Sequence
from datetime import timedelta

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from copydesk.common.text import timestamp
from copydesk.models.payloads import (
    BEGIN_RUN,
    CLOSE_RUN,
    EXPIRE_GATE,
    OPEN_GATE,
    REFRESH_SOURCES,
    WRITE_FILE,
    Activity,
    Answer,
    Argument,
    CloseRun,
    GateRef,
    Job,
    OpenedGate,
    OpenGate,
    Question,
    Reply,
    Result,
    RunRef,
    Step,
    WriteResult,
)
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Halt, Stage, Status
from workflows.calls import cancel_requested, in_record, start_in_record, start_step, until
from workflows.display import Display
from workflows.mailbox import Mailbox


class RunEnded(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


class RevisionGivenUp(Exception):
    """It halted, and a person chose to go back to what it was to revise."""


class TurnStopped(Exception):
    """A person stopped what a chat was doing. The chat goes on."""


class GatedRun:
    def __init__(self, job: Job, stages: list[Stage]) -> None:
        self._job = job
        self._stages = stages
        self.mailbox = Mailbox(job)
        self._display = Display()

    @property
    def _is_stopped(self) -> bool:
        return self._job.is_at(self.mailbox.stopped_turn)

    async def begin(self) -> None:
        begun = await in_record(BEGIN_RUN, RunRef(run=self._job.run), "Begin the run")
        self._display.searchable = begun.searchable

    async def ask_once(self, question: Question) -> Answer | None:
        """One gate. None if it expired."""
        job = self._job
        asked = OpenGate(run=job.run, number=job.gate_number, question=question, expires_in=job.expires_in)
        asked.job = job.model_dump(mode="json", exclude_defaults=True)
        gate = await self._unless_cancelled(OPEN_GATE, asked, f"Open a {question.kind} gate")
        if gate.withdrawn:
            raise RunEnded(Status.CANCELLED)
        if gate.stopped:
            raise TurnStopped
        answer = gate.answer or await self._wait_at(gate, question.kind)
        job.gate_number += 1
        return answer

    async def ask(self, question: Question) -> Answer:
        """A person's answer, or a revision if the sources changed before any came. Else the run ends."""
        job = self._job
        while True:
            number, answer = job.gate_number, await self.ask_once(question)
            if answer is not None:
                job.replans_used = 0
                if answer.action is Action.REJECT:
                    raise RunEnded(Status.REJECTED)
                return answer
            if job.replans_used == job.replans:
                raise RunEnded(Status.EXPIRED)
            job.replans_used += 1
            if job.has_source_files and question.kind is not GateKind.RESUME:
                expired = GateRef(run=job.run, number=number)
                if (await self._unless_cancelled(REFRESH_SOURCES, expired, "Look again at the sources")).changed:
                    return Answer(gate_number=number, action=Action.REVISE)

    async def _unless_cancelled(self, activity: Activity[Argument, Result], argument: Argument, summary: str) -> Result:
        """For work on a text, which may be slow. A decision that came before the cancellation still has its gate."""
        work = start_in_record(activity, argument, summary, may_be_slow=True)
        await until(lambda: work.done() or (cancel_requested() and not self.mailbox))
        if not work.done() and workflow.patched("cancel-slow-work"):
            work.cancel()
            raise RunEnded(Status.CANCELLED)
        await until(work.done)
        return work.result()

    async def _wait_at(self, gate: OpenedGate, kind: GateKind) -> Answer | None:
        status = Status.HALTED if kind is GateKind.RESUME else Status.WAITING
        self._display.show(status, f"Waiting at gate `{gate.id}` until {timestamp(gate.expires_at)}.", kind)
        # A real timer even if the deadline has passed: only its firing proves that no signal is still on its way.
        time_left = max(gate.expires_at - workflow.now(), timedelta(milliseconds=1))
        timer = asyncio.create_task(workflow.sleep(time_left, summary=f"Gate {gate.id} expires"))
        history_is_long = workflow.info().is_continue_as_new_suggested
        try:
            while True:
                await until(lambda: self.mailbox or timer.done() or cancel_requested() or history_is_long())
                if self.mailbox:
                    answer = await self.mailbox.judge_next()
                    # After a lost workflow task, the record can be a gate ahead. `ask` reads that answer back.
                    if answer and answer.gate_number == self._job.gate_number:
                        return answer
                    if self._is_stopped:
                        raise TurnStopped
                elif timer.done():
                    this_gate = GateRef(run=self._job.run, number=self._job.gate_number)
                    return (await in_record(EXPIRE_GATE, this_gate, f"Expire gate {gate.id}")).answer
                elif cancel_requested():
                    raise RunEnded(Status.CANCELLED)
                else:
                    workflow.continue_as_new(self._job)
        finally:
            timer.cancel()

    async def step(self, activity: Activity[Step, Result], step: Step, summary: str) -> Result:
        """The step's result, however often a person has to mend something and resume it."""
        while True:
            await self.resume_if_halted()
            (outcome,) = await self.attempt(activity, [step], summary)
            if not isinstance(outcome, Halt):
                return outcome
            self.halt(outcome)

    def halt(self, why: Halt, also_done: Sequence[str] = ()) -> None:
        reached = self._stages.index(why.stage)
        done, not_done = [*self._stages[:reached], *also_done], self._stages[reached:]
        left = "the reply" if why.stage is Stage.CHAT else ", ".join(not_done)
        why.message += f" Done: {', '.join(done) or 'nothing'}. Not done: {left}."
        why.params |= {"done": done, "not_done": not_done}
        self._job.halt = why

    async def resume_if_halted(self) -> None:
        job = self._job
        if job.halt:
            answer = await self.ask(Question(kind=GateKind.RESUME, error=job.halt, back_to=job.back_to))
            job.halt, job.stint = None, job.stint + 1
            if answer.action is Action.BACK:
                raise RevisionGivenUp

    async def attempt(self, activity: Activity[Step, Result], steps: list[Step], summary: str) -> list[Result | Halt]:
        named = [(activity, step, f"{summary}: {step.reviewer}" if step.reviewer else summary) for step in steps]
        return await self.side_by_side(named)

    async def side_by_side(self, work: Sequence[tuple[Activity[Step, Result], Step, str]]) -> list[Result | Halt]:
        """Each is an activity, its step and its summary. One that fails gives the reason, and halts nothing."""
        if cancel_requested():
            raise RunEnded(Status.CANCELLED)
        stage, this_round = work[0][1].stage, {"round": self._job.gate_number}
        self._display.show(Status.WORKING, f"Stage `{stage}`: {work[0][2].lower()}.")
        calls = [start_step(activity, step.model_copy(update=this_round), summary) for activity, step, summary in work]
        await self.wait_for(lambda: self._is_stopped or all(call.done() for call in calls))
        if self._is_stopped:
            for call in calls:
                call.cancel()
            # Until each has ended, so that none streams its text into the next turn.
            await self.wait_for(asyncio.gather(*calls, return_exceptions=True).done)
            raise TurnStopped
        return [_outcome_of(call, stage) for call in calls]

    async def wait_for(self, condition: Callable[[], bool], resting: str | None = None) -> None:
        """Anything but a gate. If the run is cancelled first, activities learn of it at their next heartbeat."""
        if resting:
            self._display.show(Status.WAITING, resting)
        while self.mailbox or not condition():
            await until(lambda: self.mailbox or condition() or cancel_requested())
            if self.mailbox:
                await self.mailbox.judge_next()
            elif not condition():
                raise RunEnded(Status.CANCELLED)

    async def write(self, approval: Answer) -> WriteResult:
        return await in_record(WRITE_FILE, GateRef(run=self._job.run, number=approval.gate_number), "Write the file")

    async def close(self, status: Status, reply: Reply | None = None) -> Status:
        await self._drain()
        asked = CloseRun(run=self._job.run, status=status, reply=reply)
        closed = await in_record(CLOSE_RUN, asked, f"Close the run as {status}")
        await self._drain()
        self._display.show(closed.status, f"The run is {closed.status}.")
        if closed.status is Status.CANCELLED and cancel_requested():
            raise asyncio.CancelledError  # So that Temporal, too, shows it as cancelled.
        return closed.status

    async def _drain(self) -> None:
        while self.mailbox:
            await self.mailbox.judge_next()


def _outcome_of(call: asyncio.Task[Result], stage: Stage) -> Result | Halt:
    try:
        return call.result()
    except ActivityError as error:
        if isinstance(error.cause, ApplicationError) and error.cause.details:
            return Halt.model_validate(error.cause.details[0])
        return Halt(stage=stage, code="step_failed", message=f"Temporal gave up on the step: {error.cause}.")
