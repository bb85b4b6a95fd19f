"""The stages of a run, in order. Progress and halts are told from this list, and `workflows/` carries it out."""

from copydesk.models.jobs import ArticleJob, Job
from copydesk.models.requests import SingleStep
from copydesk.models.views import Stage

_SINGLE_STEPS: dict[SingleStep, Stage] = {"titles": Stage.TITLE, "outline": Stage.OUTLINE, "rewrite": Stage.ARTICLE}
_OPTIONAL = (Stage.SEARCH, Stage.REVIEW)  # If one of these fails, that is a finding, and the run goes on.


def stages_of(job: Job) -> list[Stage]:
    if not isinstance(job, ArticleJob):
        return [Stage.CHAT]
    plan = job.plan
    if plan.retracts:
        return [Stage.PUBLISH]
    is_wanted = {
        Stage.SEARCH: plan.search,
        Stage.RESEARCH: plan.research,
        Stage.TITLE: True,
        Stage.OUTLINE: True,
        Stage.ARTICLE: True,
        Stage.REVIEW: plan.review and plan.only in (None, "rewrite"),
        Stage.WRITE: True,
        Stage.PUBLISH: job.results.is_publishing,
    }
    stages = [stage for stage, wanted in is_wanted.items() if wanted]
    if plan.only:
        return [stage for stage in stages if stage in (_SINGLE_STEPS[plan.only], *_OPTIONAL)]
    return stages


def stages_ahead(first: Job) -> list[Stage]:
    """For a job as it began: its stages, less those whose result came with it."""
    stages = stages_of(first)
    if isinstance(first, ArticleJob) and not (first.plan.only or first.plan.retracts):
        if first.results.draft:
            is_ahead = {Stage.SEARCH: not first.results.searched, Stage.REVIEW: first.results.reviews is None}
            return [*(stage for stage in stages if is_ahead.get(stage)), Stage.WRITE]
        if first.results.title:
            stages.remove(Stage.TITLE)
    return stages


def stages_that_can_halt(job: Job) -> list[Stage]:
    return [stage for stage in stages_of(job) if stage not in _OPTIONAL]
