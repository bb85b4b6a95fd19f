"""Titles, an outline or a rewrite, alone. It ends with a reply, and opens no write gate, so it can write nothing."""

from temporalio import workflow

from copydesk.models.payloads import SINGLE_STAGES, SINGLE_STEP_WORKFLOW, ArticleJob, Reply, Revision
from copydesk.models.views import Status
from workflows.gated_run import RunEnded
from workflows.steps import Steps


@workflow.defn(name=SINGLE_STEP_WORKFLOW)
class SingleStep(Steps):
    @workflow.init
    def __init__(self, job: ArticleJob) -> None:
        super().__init__(job, [SINGLE_STAGES[job.only or "titles"]])

    @workflow.run
    async def run(self, job: ArticleJob) -> Status:
        await self._run.begin()
        try:
            await self._search()
            findings = job.search_findings
            if job.only == "titles":
                offer = await self._gather_titles()
                return await self._run.close(Status.DONE, Reply(titles=offer.titles, findings=findings))
            if job.only == "outline":
                return await self._run.close(Status.DONE, Reply(text=await self._plan_outline(), findings=findings))
            job.revision = Revision(gate_number=0)
            draft = await self._write_article()
            if job.review and workflow.patched("review-a-rewrite"):
                findings = findings + await self._review(draft)
            return await self._run.close(Status.DONE, Reply(text=draft.sha256, findings=findings + draft.findings))
        except RunEnded as ended:
            return await self._run.close(ended.status)
