"""titles → check → (title gate) → outline → article → (write gate) → write

Each step is skipped once the job holds its result. That is how a given title, a reopened draft and
continue-as-new all take the same route.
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
            if job.title is None:
                await self._gather_titles()
                job.title = await self._choose_title(titles.offer(job.candidates))
            if job.draft is None:
                job.outline = job.outline or await self._plan_outline()
                job.draft = await self._write_article()
            await self._write_once_approved(job.draft)
        except RunEnded as ended:
            return await self._run.close(ended.status)
        return await self._run.close(Status.DONE)

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        """Takes every name, and raw values: a typed handler fails for good on a wrong number of arguments."""
        self._run.mailbox.receive(name, arguments)

    async def _gather_titles(self) -> None:
        job = self._job
        wanted = 1 if job.auto_title else titles.TITLES_OFFERED
        while len(titles.passing(job.candidates)) < wanted and job.title_rounds < TITLE_ROUNDS:
            step = self._step(Stage.TITLE, f"titles-{job.title_rounds + 1}")
            step.earlier_titles = job.candidates
            if not job.candidates:
                job.candidates = (await self._run.step(PROPOSE_TITLES, step, "Propose titles")).titles
            elif isinstance(more := await self._run.attempt(PROPOSE_TITLES, step, "Propose more titles"), Halt):
                job.title_rounds = TITLE_ROUNDS  # There is something to offer, so this is not worth a halt.
            else:
                job.candidates = job.candidates + more.titles
            job.title_rounds += 1

    async def _choose_title(self, offered: list[str]) -> str:
        if self._job.auto_title:
            return offered[0]
        question = Question(kind=GateKind.TITLE, titles=offered, findings=titles.findings_for(offered[0]))
        answer = await self._run.ask(question)
        assert answer.title is not None, "a pick counts only with a title"
        return answer.title

    async def _plan_outline(self) -> str:
        return (await self._run.step(PLAN_OUTLINE, self._step(Stage.OUTLINE), "Plan the outline")).sha256

    async def _write_article(self) -> Draft:
        return await self._run.step(WRITE_ARTICLE, self._step(Stage.ARTICLE), "Write the article")

    async def _write_once_approved(self, draft: Draft) -> None:
        job = self._job
        while True:
            findings = [job.not_written] if job.not_written else []
            answer = await self._run.ask(Question(kind=GateKind.WRITE, title=job.title, draft=draft, findings=findings))
            if answer.action is Action.APPROVE:
                job.not_written = (await self._run.write(answer)).not_written
                if job.not_written is None:
                    return
            else:
                job.not_written = None
                job.draft = draft = _edited(draft, answer)

    def _step(self, stage: Stage, name: str | None = None) -> Step:
        job = self._job
        return Step(run=job.run, name=name or stage, stage=stage, title=job.title, outline=job.outline)


def _edited(draft: Draft, edit: Answer) -> Draft:
    if edit.sha256 not in (None, draft.sha256):
        # What was found about the model's reply no longer holds for a person's text.
        draft = draft.model_copy(update={"sha256": edit.sha256, "findings": []})
    if edit.path is not None:
        draft = draft.model_copy(update={"path": edit.path, "replace": edit.replace})
    return draft
