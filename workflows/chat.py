"""A chat with the coordinator: wait for a message, take a turn, and wait again, for as long as anyone likes."""

from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.models.payloads import BEGIN_TURN, CHAT_WORKFLOW, END_TURN, MESSAGE_SIGNAL, ChatJob, EndTurn, TurnRef
from copydesk.models.views import Stage, Status
from workflows.agent_turn import AgentTurn
from workflows.calls import cancel_requested, in_record
from workflows.gated_run import GatedRun, RunEnded

# Far below Temporal's own suggestion, so that a chat which wakes on another worker has little to replay.
_MOST_EVENTS = 400


@workflow.defn(name=CHAT_WORKFLOW)
class Chat:
    @workflow.init
    def __init__(self, job: ChatJob) -> None:
        self._job = job
        self._run = GatedRun(job, [Stage.CHAT])
        self._may_have_a_message = False

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        if name == MESSAGE_SIGNAL and not arguments:
            self._may_have_a_message = True
            self._run.mailbox.pass_over()
        else:
            self._run.mailbox.receive(name, arguments)

    @workflow.run
    async def run(self, job: ChatJob) -> Status:
        await self._run.begin()
        try:
            while True:
                await self._wait_for_a_message()
                await self._take_turn()
        except RunEnded as ended:
            return await self._run.close(ended.status)

    async def _wait_for_a_message(self) -> None:
        def is_long() -> bool:
            return workflow.info().get_current_history_length() > _MOST_EVENTS

        while True:
            self._may_have_a_message = False
            begun = await in_record(BEGIN_TURN, TurnRef(run=self._job.run, turn=self._job.turn), "Look for a message")
            if cancel_requested():  # A new execution would not know of it.
                raise RunEnded(Status.CANCELLED)
            if is_long() and not self._run.mailbox:
                workflow.continue_as_new(self._job)
            if begun.begins:
                return
            await self._run.wait_for(lambda: self._may_have_a_message or is_long(), "Waiting for a message.")

    async def _take_turn(self) -> None:
        job, stopped = self._job, False
        try:
            await AgentTurn(self._run, job, job.turn, Stage.CHAT).take()
        except RunEnded as ended:
            if ended.status is Status.CANCELLED:
                raise
            stopped, job.halt, job.replans_used = True, None, 0  # A halt that nobody resumes ends only its turn.
        await in_record(END_TURN, EndTurn(run=job.run, turn=job.turn, stopped=stopped), "End the turn")
        job.turn, job.stint = job.turn + 1, job.stint + 1
