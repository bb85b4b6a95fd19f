"""One turn of an agent with tools: ask the model, carry out its calls, and ask again, until it answers.

The transcript is in the record, which says what is to do next. So a sub-agent's calls need no loop of their own, and
a turn that continues as new has nothing to carry over.
"""

import asyncio

from temporalio import workflow
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import ChildWorkflowError, WorkflowAlreadyStartedError

from copydesk.models.payloads import (
    ASK_AGENT,
    AWAIT_ARTICLE,
    END_CALL,
    NEXT_MOVES,
    SETTLE_GATE,
    TASK_TIMEOUT,
    USE_TOOL,
    Activity,
    ArticleJob,
    CallEnded,
    GateRef,
    Job,
    Move,
    Moves,
    Nothing,
    Question,
    RunRef,
    Step,
    TurnRef,
)
from copydesk.models.views import Halt, Stage
from workflows.calls import in_record, poll
from workflows.gated_run import GatedRun, TurnStopped


class AgentTurn:
    def __init__(self, run: GatedRun, job: Job, turn: int, stage: Stage) -> None:
        self._run = run
        self._job = job
        self._turn = turn
        self._stage = stage
        self._children: dict[int, asyncio.Task[None]] = {}

    async def take(self) -> None:
        try:
            await self._make_moves()
        except TurnStopped:
            self._job.halt = None
            await self._make_moves()  # All that is left is to wait for its articles, which were cancelled.

    async def _make_moves(self) -> None:
        while True:
            await self._run.resume_if_halted()
            moves = await in_record(NEXT_MOVES, TurnRef(run=self._job.run, turn=self._turn), "See what is next")
            # After a lost workflow task the record can be ahead, and a number must never be another call's gate.
            self._job.gate_number = moves.gate_number
            for call, child in moves.children.items():
                if call not in self._children:
                    self._children[call] = asyncio.create_task(_run_article(child))
            if moves.steps:
                await self._take_steps(moves)
            elif moves.question:
                await self._ask(moves.question)
            elif self._children:
                await self._wait_for_a_child()
            else:
                return

    async def _take_steps(self, moves: Moves) -> None:
        outcomes = await self._run.side_by_side([self._work_for(move) for move in moves.steps])
        for move, outcome in zip(moves.steps, outcomes, strict=True):
            if isinstance(outcome, Halt) and move.call:  # Whoever made the call is told, and may go another way.
                await self._end(move.call, outcome.message)
            elif isinstance(outcome, Halt):
                self._run.halt(outcome, moves.done)

    def _work_for(self, move: Move) -> tuple[Activity[Step, Nothing], Step, str]:
        job = self._job
        step = Step(run=job.run, name=move.name, stage=self._stage, turn=self._turn, stint=job.stint, call=move.call)
        return (ASK_AGENT, step, f"Ask {move.agent}") if move.agent else (USE_TOOL, step, f"Use {move.name}")

    async def _ask(self, question: Question) -> None:
        gate = GateRef(run=self._job.run, number=self._job.gate_number)
        await self._run.ask_once(question)
        await in_record(SETTLE_GATE, gate, "Act on the answer")

    async def _wait_for_a_child(self) -> None:
        children = self._children
        await self._run.wait_for(lambda: any(child.done() for child in children.values()), "Waiting for an article.")
        for call in [call for call, child in children.items() if child.done()]:
            children.pop(call).result()
            await self._end(call, None)

    async def _end(self, call: int, failure: str | None) -> None:
        await in_record(END_CALL, CallEnded(run=self._job.run, call=call, failure=failure), "Answer a call")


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
            await poll(AWAIT_ARTICLE, RunRef(run=job.run), "Wait for an article")
