"""Titles, an outline or a rewrite, alone. It ends with a reply, and opens no write gate, so it can write nothing."""

from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.models.jobs import ArticleJob
from copydesk.models.payloads import SINGLE_STEP_WORKFLOW, Revision, SingleStepReply
from copydesk.models.views import Status
from workflows.gated_run import GatedRun, RunEnded
from workflows.steps import Steps


@workflow.defn(name=SINGLE_STEP_WORKFLOW)
class SingleStep:
    @workflow.init
    def __init__(self, job: ArticleJob) -> None:
        self._plan = job.plan
        self._results = job.results
        self._run = GatedRun(job)
        self._steps = Steps(self._run, job)

    @workflow.run
    async def run(self, job: ArticleJob) -> Status:
        results = self._results
        await self._run.begin()
        try:
            if self._plan.search and not results.searched:
                results.search_findings = await self._steps.search()
                results.searched = True
            reply = await self._take_the_step()
        except RunEnded as ended:
            return await self._run.close(ended.status)
        reply.findings = results.search_findings + reply.findings
        return await self._run.close(Status.DONE, reply)

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        self._run.mailbox.receive(name, arguments)

    async def _take_the_step(self) -> SingleStepReply:
        match self._plan.only:
            case "titles":
                return SingleStepReply(titles=(await self._steps.propose_titles()).titles)
            case "outline":
                return SingleStepReply(text=await self._steps.plan_outline())
            case "rewrite":
                return await self._rewrite()
            case None:
                raise ValueError("A whole article is the work of the Article workflow.")

    async def _rewrite(self) -> SingleStepReply:
        self._results.revision = Revision(gate_number=0)
        draft = await self._steps.draft_article()
        reviews = []
        if self._plan.review and workflow.patched("review-a-rewrite"):
            reviews = await self._steps.review(draft)
        return SingleStepReply(text=draft.sha256, findings=reviews + draft.findings)
