"""[search] → [research] → titles → check → (title gate) → outline → [outline gate] → article → [reviews]
→ (write gate) → write

A revision goes back from a gate to the step before it. Each step is skipped once the job holds its result. That is
how a given title, a reopened draft and continue-as-new all take the same route.
"""

from contextlib import suppress

from temporalio import workflow

from copydesk.models.payloads import ARTICLE_WORKFLOW, DISK_FULL, Answer, ArticleJob, Draft, Question, Revision
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Halt, Stage, Status
from workflows.agent_turn import AgentTurn
from workflows.gated_run import RevisionGivenUp, RunEnded
from workflows.steps import TITLE_ROUNDS, Steps


@workflow.defn(name=ARTICLE_WORKFLOW)
class Article(Steps):
    @workflow.init
    def __init__(self, job: ArticleJob) -> None:
        super().__init__(
            job, [*[Stage.RESEARCH] * job.research, Stage.TITLE, Stage.OUTLINE, Stage.ARTICLE, Stage.WRITE]
        )

    @workflow.run
    async def run(self, job: ArticleJob) -> Status:
        await self._run.begin()
        try:
            await self._search()
            await self._research()
            job.title = job.title or await self._settle_title()
            if job.draft is None:
                await self._settle_outline()
                job.draft = await self._write_article()
            await self._write_once_approved(job.draft)
        except RunEnded as ended:
            return await self._run.close(ended.status)
        return await self._run.close(Status.DONE)

    async def _research(self) -> None:
        if self._job.research:
            await AgentTurn(self._run, self._job, 1, Stage.RESEARCH).take()
            self._job.research = False

    async def _settle_title(self) -> str:
        job = self._job
        while True:
            try:
                offer = await self._gather_titles()
            except RevisionGivenUp:
                job.offer, job.title_rounds, job.revision = job.revised_offer, TITLE_ROUNDS, None
                continue
            if job.auto_title:
                return offer.titles[0]
            answer = await self._ask(Question(kind=GateKind.TITLE, titles=offer.titles, findings=offer.findings))
            if answer.title:
                return answer.title
            job.candidates, job.title_rounds, job.offer, job.revised_offer = [], 0, None, offer

    async def _settle_outline(self) -> None:
        job = self._job
        while True:
            if job.outline is None or job.revision:
                with suppress(RevisionGivenUp):
                    job.outline = await self._plan_outline()
                job.revision = None
            if not job.review_outline:
                return
            answer = await self._ask(Question(kind=GateKind.OUTLINE, outline=job.outline))
            job.outline = answer.sha256 or job.outline
            job.review_outline = answer.action is not Action.APPROVE

    async def _write_once_approved(self, draft: Draft) -> None:
        job = self._job
        while True:
            with suppress(RevisionGivenUp):
                await self._run.resume_if_halted()
                if job.revision:
                    job.draft = draft = _revised(draft, await self._write_article(), job.revision)
                    job.reviews = None
            job.revision = None
            if job.review and job.reviews is None:
                job.reviews = await self._review(draft)
            findings = [*([job.not_written] if job.not_written else []), *job.search_findings, *(job.reviews or [])]
            answer = await self._ask(Question(kind=GateKind.WRITE, title=job.title, draft=draft, findings=findings))
            job.draft = draft = draft.edited(answer)
            job.not_written = None
            if answer.action is Action.APPROVE:
                job.not_written = (await self._run.write(answer)).not_written
                if job.not_written is None:
                    return
                if job.not_written.params["cause"] == DISK_FULL:  # Another yes would not help, until there is room.
                    advice = f"{job.not_written.params['detail']} Make room, and then resume."
                    self._run.halt(Halt(stage=Stage.WRITE, code=DISK_FULL, message=advice))

    async def _ask(self, question: Question) -> Answer:
        answer = await self._run.ask(question)
        asked_for = Revision(gate_number=answer.gate_number, section=answer.section)
        self._job.revision = asked_for if answer.action is Action.REVISE else None
        return answer


def _revised(draft: Draft, new: Draft, revision: Revision) -> Draft:
    # What was found about the other sections still holds.
    earlier = [] if revision.section is None else [found for found in draft.findings if found not in new.findings]
    return draft.model_copy(update={"sha256": new.sha256, "findings": earlier + new.findings})
