"""The steps that call a model or the web. The workflows put them in order, and gates between them."""

from collections.abc import Sequence

from temporalio import workflow
from temporalio.common import RawValue

from copydesk.editorial.titles import offer_of
from copydesk.models.findings import finding
from copydesk.models.payloads import (
    PLAN_OUTLINE,
    PROPOSE_TITLES,
    REVIEW_DRAFT,
    SEARCH_WEB,
    WRITE_ARTICLE,
    ArticleJob,
    Draft,
    Step,
)
from copydesk.models.titles import TITLES_OFFERED, Offer
from copydesk.models.views import Finding, Halt, Stage
from workflows.gated_run import GatedRun

TITLE_ROUNDS = 3
REVIEWERS = ("facts", "style", "rules")


class Steps:
    def __init__(self, job: ArticleJob, stages: list[Stage]) -> None:
        self._job = job
        self._run = GatedRun(job, stages)

    @workflow.signal(dynamic=True)
    def receive(self, name: str, arguments: Sequence[RawValue]) -> None:
        """Takes every name, and raw values: a typed handler fails for good on a wrong number of arguments."""
        self._run.mailbox.receive(name, arguments)

    async def _search(self) -> None:
        job = self._job
        if job.search:
            (outcome,) = await self._run.attempt(SEARCH_WEB, [self._step(Stage.SEARCH)], "Search the web")
            job.search_findings = [_failure("search", outcome)] if isinstance(outcome, Halt) else outcome.findings
            job.search = False

    async def _gather_titles(self) -> Offer:
        job = self._job
        wanted = 1 if job.auto_title else TITLES_OFFERED
        while not (job.offer or job.candidates) or (self._offer.passing < wanted and job.title_rounds < TITLE_ROUNDS):
            step = self._step(Stage.TITLE, f"titles-{job.title_rounds + 1}", earlier_titles=job.candidates)
            if not job.candidates:
                first = await self._run.step(PROPOSE_TITLES, step, "Propose titles")
                job.candidates, job.offer = first.titles, first.offer
            else:
                (more,) = await self._run.attempt(PROPOSE_TITLES, [step], "Propose more titles")
                if isinstance(more, Halt):
                    job.title_rounds = TITLE_ROUNDS  # There is something to offer, so this is not worth a halt.
                else:
                    job.candidates, job.offer = job.candidates + more.titles, more.offer
            job.title_rounds += 1
        return self._offer

    @property
    def _offer(self) -> Offer:
        """Histories of release 0.1.0 hold only the candidates."""
        return self._job.offer or offer_of(self._job.candidates, self._job.title_rule)

    async def _plan_outline(self) -> str:
        return (await self._run.step(PLAN_OUTLINE, self._step(Stage.OUTLINE), "Plan the outline")).sha256

    async def _write_article(self) -> Draft:
        """One call or, to meet a length, as many as the measurements ask for."""
        job = self._job
        while True:
            step = self._step(Stage.ARTICLE, f"article-{job.article_calls + 1}", manuscript=job.manuscript)
            summary = "Revise the article" if job.revision else "Write on" if job.manuscript else "Write the article"
            progress = await self._run.step(WRITE_ARTICLE, step, summary)
            job.manuscript, job.article_calls = progress.manuscript, job.article_calls + 1
            if job.manuscript is None:
                return progress.draft

    async def _review(self, draft: Draft) -> list[Finding]:
        steps = [
            self._step(Stage.REVIEW, f"review-{self._job.article_calls}-{name}", reviewer=name, draft=draft.sha256)
            for name in REVIEWERS
        ]
        findings: list[Finding] = []
        for name, outcome in zip(REVIEWERS, await self._run.attempt(REVIEW_DRAFT, steps, "Review"), strict=True):
            findings += [_failure(f"reviewer-{name}", outcome)] if isinstance(outcome, Halt) else outcome.findings
        return findings

    def _step(self, stage: Stage, name: str | None = None, **more: object) -> Step:
        job = self._job
        name = f"{name or stage}-after-gate-{job.revision.gate_number}" if job.revision else name or stage
        step = Step(run=job.run, name=name, stage=stage, title=job.title, outline=job.outline, revision=job.revision)
        return step.model_copy(update=more)


def _failure(check: str, halt: Halt) -> Finding:
    return finding("failed", check=check, step=check, detail=halt.message, failed=halt.code)
