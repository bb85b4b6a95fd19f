"""One turn of an agent with tools: ask the model, carry out its calls, and ask again, until it answers.

The transcript is in the record, which says what is to be done next. So a sub-agent's calls need no loop of their own,
and a turn that continues as new has nothing to carry over.
"""

import asyncio
from typing import Any

from temporalio import workflow
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import ChildWorkflowError, WorkflowAlreadyStartedError

from activities.agents.activities import AgentActivities
from copydesk.models.jobs import ArticleJob
from copydesk.models.payloads import TASK_TIMEOUT, GateRef, Nothing, Question, RunRef
from copydesk.models.steps import AgentStep, CallEnded, Move, Moves, ToolStep, TurnRef
from copydesk.models.views import Halt, Stage
from workflows.calls import StepCall, run_local
from workflows.gated_run import GatedRun, TurnStopped
from workflows.policies import MODEL_CALL, POLLING, TOOL_CALL, TRANSACTION


class AgentTurn:
    def __init__(self, run: GatedRun, turn: int, stage: Stage) -> None:
        self._run = run
        self._turn = turn
        self._stage = stage
        self._articles: dict[int, asyncio.Task[None]] = {}  # By the tool call that started each.

    async def take(self) -> None:
        try:
            await self._make_moves()
        except TurnStopped:
            self._run.drop_halt()
            await self._make_moves()  # All that is left is to wait for its articles, which were cancelled.

    async def _make_moves(self) -> None:
        this_turn = TurnRef(run=self._run.id, turn=self._turn)
        while True:
            await self._run.resume_if_halted()
            moves = await run_local(AgentActivities.next_moves, this_turn, TRANSACTION, "See what is next")
            # After a lost workflow task the record may have gates that this workflow does not remember opening.
            # Taking the number from the record keeps one tool call from getting the answer that was meant for another.
            self._run.number_next_gate(moves.gate_number)
            for call, job in moves.children.items():
                if call not in self._articles:
                    self._articles[call] = asyncio.create_task(_run_article(job))
            if moves.steps:
                await self._take_steps(moves)
            elif moves.question:
                await self._ask(moves.question, moves.gate_number)
            elif self._articles:
                await self._wait_for_an_article()
            else:
                return

    async def _take_steps(self, moves: Moves) -> None:
        outcomes = await self._run.attempt(*map(self._call_for, moves.steps))
        for move, outcome in zip(moves.steps, outcomes, strict=True):
            if not isinstance(outcome, Halt):
                continue
            if move.call:  # The agent that made the call is told of the failure, and may go another way.
                await self._end_call(move.call, outcome.message)
            else:
                self._run.note_halt(outcome, moves.done)

    def _call_for(self, move: Move) -> StepCall[AgentActivities, Any, Nothing]:
        run, stage = self._run.id, self._stage
        if move.call and not move.agent:
            use = ToolStep(run=run, name=move.name, stage=stage, call=move.call)
            return StepCall(AgentActivities.use_tool, use, TOOL_CALL, f"Use {move.name}")
        ask = AgentStep(run=run, name=move.name, stage=stage, turn=self._turn, stint=self._run.stint, call=move.call)
        return StepCall(AgentActivities.ask_agent, ask, MODEL_CALL, f"Ask {move.agent}")

    async def _ask(self, question: Question, gate_number: int) -> None:
        await self._run.ask_once(question)
        gate = GateRef(run=self._run.id, number=gate_number)
        await run_local(AgentActivities.settle_gate, gate, TRANSACTION, "Act on the answer")

    async def _wait_for_an_article(self) -> None:
        articles = self._articles
        await self._run.wait_for(lambda: any(task.done() for task in articles.values()), "Waiting for an article.")
        ended = [call for call, task in articles.items() if task.done()]
        for call in ended:
            articles.pop(call).result()
            await self._end_call(call, None)

    async def _end_call(self, call: int, failure: str | None) -> None:
        ended = CallEnded(run=self._run.id, call=call, failure=failure)
        await run_local(AgentActivities.end_call, ended, TRANSACTION, "Answer a call")


async def _run_article(job: ArticleJob) -> None:
    try:
        await workflow.execute_child_workflow(
            job.workflow,
            job,
            id=job.run,
            id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
            task_timeout=TASK_TIMEOUT,
            static_summary=job.summary,
            parent_close_policy=workflow.ParentClosePolicy.REQUEST_CANCEL,  # So that an approved write still happens.
        )
    except ChildWorkflowError:
        pass  # However it ends, the record says how.
    except WorkflowAlreadyStartedError:
        # The chat was reset or recovered. The article goes on, though Temporal no longer tells this chat of its end.
        if workflow.patched("await-a-live-article"):
            await workflow.execute_activity_method(
                AgentActivities.await_article,
                RunRef(run=job.run),
                summary="Wait for an article",
                start_to_close_timeout=POLLING.timeout,
                retry_policy=POLLING.retry,
            )
