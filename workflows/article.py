"""titles → check → (title gate) → outline → [outline gate] → article → (write gate) → write

A revision goes back from a gate to the step before it. Each step is skipped once the job holds its result. That is
how a given title, a reopened draft and continue-as-new all take the same route.
"""

from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.checks import titles
from copydesk.models.messages import (
    ARTICLE_WORKFLOW,
    PLAN_OUTLINE,
    PROPOSE_TITLES,
    WRITE_ARTICLE,
    Answer,
    ArticleJob,
    Draft,
    Question,
    Revision,
    Step,
)
from copydesk.models.requests import Action
from copydesk.models.views import GateKind, Halt, Stage, Status
from workflows.gated_run import GatedRun, RunEnded

TITLE_ROUNDS = 3


@workflow.defn(name=ARTICLE_WORKFLOW)
class Article:
    @workflow.init
    def __init__(self, job: ArticleJob) -> None:
        self._job = job
        self._run = GatedRun(job, stages=[Stage.TITLE, Stage.OUTLINE, Stage.ARTICLE, Stage.WRITE])

    @workflow.run
    async def run(self, job: ArticleJob) -> Status:
        await self._run.begin()
        try:
            job.title = job.title or await self._settle_title()
            if job.draft is None:
                await self._settle_outline()
                job.draft = await self._write_article()
            await self._write_once_approved(job.draft)
        except RunEnded as ended:
            return await self._run.close(ended.status)
        return await self._run.close(Status.DONE)

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        """Takes every name, and raw values: a typed handler fails for good on a wrong number of arguments."""
        self._run.mailbox.receive(name, arguments)

    async def _settle_title(self) -> str:
        job = self._job
        while True:
            await self._gather_titles()
            offered = titles.offer(job.candidates, job.title_rule)
            if job.auto_title:
                return offered[0]
            findings = titles.findings_for(offered[0], job.title_rule)
            if title := (await self._ask(Question(kind=GateKind.TITLE, titles=offered, findings=findings))).title:
                return title
            job.candidates, job.title_rounds = [], 0

    async def _gather_titles(self) -> None:
        job = self._job
        wanted = 1 if job.auto_title else titles.TITLES_OFFERED
        while len(titles.passing(job.candidates, job.title_rule)) < wanted and job.title_rounds < TITLE_ROUNDS:
            step = self._step(Stage.TITLE, f"titles-{job.title_rounds + 1}")
            step.earlier_titles = job.candidates
            if not job.candidates:
                job.candidates = (await self._run.step(PROPOSE_TITLES, step, "Propose titles")).titles
            elif isinstance(more := await self._run.attempt(PROPOSE_TITLES, step, "Propose more titles"), Halt):
                job.title_rounds = TITLE_ROUNDS  # There is something to offer, so this is not worth a halt.
            else:
                job.candidates = job.candidates + more.titles
            job.title_rounds += 1

    async def _settle_outline(self) -> None:
        job = self._job
        while True:
            if job.outline is None or job.revision:
                job.outline = (await self._run.step(PLAN_OUTLINE, self._step(Stage.OUTLINE), "Plan the outline")).sha256
                job.revision = None
            if not job.review_outline:
                return
            answer = await self._ask(Question(kind=GateKind.OUTLINE, outline=job.outline))
            job.outline = answer.sha256 or job.outline
            job.review_outline = answer.action is not Action.APPROVE

    async def _write_article(self) -> Draft:
        """One call or, to meet a length, as many as the measurements ask for."""
        job = self._job
        while True:
            step = self._step(Stage.ARTICLE, f"article-{job.article_calls + 1}")
            step.manuscript = job.manuscript
            summary = "Revise the article" if job.revision else "Write on" if job.manuscript else "Write the article"
            progress = await self._run.step(WRITE_ARTICLE, step, summary)
            job.manuscript, job.article_calls = progress.manuscript, job.article_calls + 1
            if job.manuscript is None:
                return progress.draft

    async def _write_once_approved(self, draft: Draft) -> None:
        job = self._job
        while True:
            if job.revision:
                job.draft = draft = _revised(draft, await self._write_article(), job.revision)
                job.revision = None
            findings = [job.not_written] if job.not_written else []
            answer = await self._ask(Question(kind=GateKind.WRITE, title=job.title, draft=draft, findings=findings))
            job.draft = draft = _edited(draft, answer)
            job.not_written = None
            if answer.action is Action.APPROVE:
                job.not_written = (await self._run.write(answer)).not_written
                if job.not_written is None:
                    return

    async def _ask(self, question: Question) -> Answer:
        answer = await self._run.ask(question)
        asked_for = Revision(gate_number=answer.gate_number, section=answer.section)
        self._job.revision = asked_for if answer.action is Action.REVISE else None
        return answer

    def _step(self, stage: Stage, name: str | None = None) -> Step:
        job = self._job
        name = f"{name or stage}-after-gate-{job.revision.gate_number}" if job.revision else name or stage
        return Step(run=job.run, name=name, stage=stage, title=job.title, outline=job.outline, revision=job.revision)


def _revised(draft: Draft, new: Draft, revision: Revision) -> Draft:
    # What was found about the other sections still holds.
    earlier = [] if revision.section is None else [found for found in draft.findings if found not in new.findings]
    return draft.model_copy(update={"sha256": new.sha256, "findings": earlier + new.findings})


def _edited(draft: Draft, edit: Answer) -> Draft:
    if edit.sha256 not in (None, draft.sha256):
        # What was found about the model's reply no longer holds for a person's text.
        draft = draft.model_copy(update={"sha256": edit.sha256, "findings": []})
    if edit.path is not None:
        draft = draft.model_copy(update={"path": edit.path, "replace": edit.replace})
    return draft
