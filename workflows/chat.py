"""A chat with the coordinator: wait for a message, take a turn, and wait again, for as long as anyone likes."""

from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from activities.agents.activities import AgentActivities
from copydesk.models.jobs import ChatJob
from copydesk.models.payloads import CHAT_WORKFLOW, MESSAGE_SIGNAL
from copydesk.models.steps import EndTurn, TurnRef
from copydesk.models.views import Stage, Status
from workflows.agent_turn import AgentTurn
from workflows.calls import cancel_requested, run_local
from workflows.gated_run import GatedRun, RunEnded
from workflows.policies import TRANSACTION

# Far below Temporal's own suggestion, so that a chat which wakes on another worker has little to replay.
_MOST_EVENTS = 400


@workflow.defn(name=CHAT_WORKFLOW)
class Chat:
    @workflow.init
    def __init__(self, job: ChatJob) -> None:
        self._job = job
        self._run = GatedRun(job)
        self._may_have_a_message = False

    @workflow.run
    async def run(self, job: ChatJob) -> Status:
        await self._run.begin()
        try:
            while True:
                await self._wait_for_a_message()
                await self._take_turn()
        except RunEnded as ended:
            return await self._run.close(ended.status)

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        if name == MESSAGE_SIGNAL and not arguments:
            self._may_have_a_message = True
            self._run.mailbox.count_other_signal()
        else:
            self._run.mailbox.receive(name, arguments)

    async def _wait_for_a_message(self) -> None:
        while True:
            self._may_have_a_message = False
            this_turn = TurnRef(run=self._run.id, turn=self._job.turn)
            turn = await run_local(AgentActivities.begin_turn, this_turn, TRANSACTION, "Look for a message")
            if cancel_requested():  # This comes before continue-as-new, which would forget the cancellation.
                raise RunEnded(Status.CANCELLED)
            if _history_is_long() and not self._run.mailbox.has_mail:
                workflow.continue_as_new(self._job)
            if turn.begins:
                return
            await self._run.wait_for(lambda: self._may_have_a_message or _history_is_long(), "Waiting for a message.")

    async def _take_turn(self) -> None:
        end = EndTurn(run=self._run.id, turn=self._job.turn)
        try:
            await AgentTurn(self._run, self._job.turn, Stage.CHAT).take()
        except RunEnded as ended:
            if ended.status is Status.CANCELLED:
                raise
            end.stopped = True  # A halt that nobody resumes ends only its turn.
            self._run.drop_halt()
        await run_local(AgentActivities.end_turn, end, TRANSACTION, "End the turn")
        self._job.turn += 1
        self._run.begin_stint()


def _history_is_long() -> bool:
    return workflow.info().get_current_history_length() > _MOST_EVENTS
