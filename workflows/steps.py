"""An article's steps, each with its activity, input and policy. The workflows put them in order, with gates between."""

from typing import TypedDict

from activities.article.activities import ArticleActivities
from activities.article.search import SearchActivities
from copydesk.editorial.titles import offer_of
from copydesk.models.findings import finding
from copydesk.models.jobs import ArticleJob
from copydesk.models.payloads import Draft, Revision
from copydesk.models.steps import DraftStep, Findings, OutlineStep, ReviewStep, SearchStep, TitlesStep
from copydesk.models.titles import TITLES_OFFERED, Offer
from copydesk.models.views import Finding, Halt, Stage
from workflows.calls import StepCall
from workflows.gated_run import GatedRun
from workflows.policies import MODEL_CALL, WEB_SEARCH

TITLE_ROUNDS = 3
REVIEWERS = ("facts", "style", "rules")


class _CommonFields(TypedDict):
    run: str
    name: str
    stage: Stage
    title: str | None
    outline: str | None
    revision: Revision | None


class Steps:
    def __init__(self, run: GatedRun, job: ArticleJob) -> None:
        self._run = run
        self._plan = job.plan
        self._results = job.results  # It is only read here.
        self._progress = job.steps

    async def search(self) -> list[Finding]:
        step = SearchStep(run=self._run.id, name="search", stage=Stage.SEARCH)
        (outcome,) = await self._run.attempt(StepCall(SearchActivities.search_web, step, WEB_SEARCH, "Search the web"))
        return _findings_of("search", outcome)

    async def propose_titles(self) -> Offer:
        """Asks again while too few titles pass the check, for a few rounds."""
        progress = self._progress
        while self._needs_more_titles():
            fields = self._fields(Stage.TITLE, f"titles-{progress.title_rounds + 1}")
            step = TitlesStep(**fields, earlier_titles=progress.candidates)
            summary = "Propose more titles" if progress.candidates else "Propose titles"
            call = StepCall(ArticleActivities.propose_titles, step, MODEL_CALL, summary)
            # Once there is something to offer, a failure is not worth a halt.
            outcome = (await self._run.attempt(call))[0] if progress.candidates else await self._run.run_step(call)
            if isinstance(outcome, Halt):
                progress.title_rounds = TITLE_ROUNDS
            else:
                progress.candidates = progress.candidates + outcome.titles
                progress.offer = outcome.offer
                progress.title_rounds += 1
        return self._offer()

    def _needs_more_titles(self) -> bool:
        if not (self._progress.offer or self._progress.candidates):
            return True
        wanted = 1 if self._plan.auto_title else TITLES_OFFERED
        return self._offer().passing < wanted and self._progress.title_rounds < TITLE_ROUNDS

    def _offer(self) -> Offer:
        """Histories of release 0.1.0 hold only the candidates, so their offer is made here."""
        return self._progress.offer or offer_of(self._progress.candidates, self._plan.title_rule)

    def discard_titles(self) -> None:
        """A person asked for others."""
        progress = self._progress
        progress.revised_offer = self._offer()
        progress.candidates, progress.offer, progress.title_rounds = [], None, 0

    def restore_titles(self) -> None:
        """No others came, and a person went back to those that were discarded."""
        self._progress.offer = self._progress.revised_offer
        self._progress.title_rounds = TITLE_ROUNDS

    async def plan_outline(self) -> str:
        """The outline's hash."""
        step = OutlineStep(**self._fields(Stage.OUTLINE, "outline"))
        call = StepCall(ArticleActivities.plan_outline, step, MODEL_CALL, "Plan the outline")
        return (await self._run.run_step(call)).sha256

    async def draft_article(self) -> Draft:
        """One call or, to meet a length, as many as the measurements ask for."""
        progress = self._progress
        while True:
            fields = self._fields(Stage.ARTICLE, f"article-{progress.article_calls + 1}")
            step = DraftStep(**fields, manuscript=progress.manuscript)
            call = StepCall(ArticleActivities.write_article, step, MODEL_CALL, _summary_of(step))
            written = await self._run.run_step(call)
            progress.manuscript = written.manuscript
            progress.article_calls += 1
            if written.manuscript is None:
                return written.draft

    async def review(self, draft: Draft) -> list[Finding]:
        """The reviewers work side by side. If one has more to read than a call can take, the rest follows."""
        findings, other_parts = [], []
        first_parts = [self._review_call(draft, reviewer) for reviewer in REVIEWERS]
        for reviewer, outcome in zip(REVIEWERS, await self._run.attempt(*first_parts), strict=True):
            findings += _findings_of(f"reviewer-{reviewer}", outcome)
            if isinstance(outcome, Findings):
                other_parts += [self._review_call(draft, reviewer, part) for part in range(1, outcome.calls)]
        if other_parts:
            for call, outcome in zip(other_parts, await self._run.attempt(*other_parts), strict=True):
                findings += _findings_of(f"reviewer-{call.step.reviewer}", outcome)
        return findings

    def _review_call(
        self, draft: Draft, reviewer: str, part: int = 0
    ) -> StepCall[ArticleActivities, ReviewStep, Findings]:
        name = f"review-{self._progress.article_calls}-{reviewer}"
        fields = self._fields(Stage.REVIEW, f"{name}-{part + 1}" if part else name)
        step = ReviewStep(**fields, reviewer=reviewer, draft=draft.sha256, part=part)
        return StepCall(ArticleActivities.review_draft, step, MODEL_CALL, f"Review: {reviewer}")

    def _fields(self, stage: Stage, name: str) -> _CommonFields:
        """A step's result is stored under its name, so the step of each revision has a name of its own."""
        results = self._results
        return _CommonFields(
            run=self._run.id,
            name=f"{name}-after-gate-{results.revision.gate_number}" if results.revision else name,
            stage=stage,
            title=results.title,
            outline=results.outline,
            revision=results.revision,
        )


def _summary_of(step: DraftStep) -> str:
    if step.revision:
        return "Revise the article"
    return "Write on" if step.manuscript else "Write the article"


def _findings_of(check: str, outcome: Findings | Halt) -> list[Finding]:
    """An article can do without a search or a review, so the failure of one is a finding."""
    if isinstance(outcome, Halt):
        return [finding("failed", check=check, step=check, detail=outcome.message, failed=outcome.code)]
    return outcome.findings
