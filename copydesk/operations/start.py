"""Starting an article: its request is checked before anything is stored or paid for."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from copydesk.common import limits
from copydesk.common.text import excerpt
from copydesk.config.agent import check_priced
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.editorial.length.wanted import length_wanted
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.editorial.sources.source import Source
from copydesk.errors import Forbidden, Invalid
from copydesk.models.jobs import ArticleJob, ArticlePlan, Results
from copydesk.models.requests import Budget, RunRequest, SourceEntry
from copydesk.models.settings import Profile
from copydesk.models.titles import TitleRule
from copydesk.record import events, idempotency, jobs, runs, sources
from copydesk.record.idempotency import Key


@dataclass(frozen=True)
class CheckedRequest:
    request: RunRequest
    profile: Profile
    material: list[Source]

    @classmethod
    async def checked(
        cls,
        desk: Desk,
        request: RunRequest,
        gatherer: SourceGatherer,
        uploads: Sequence[Source] = (),
        *,
        by_a_model: bool,
    ) -> Self:
        profile = await asyncio.to_thread(_checked_profile, desk, request)
        entries = [SourceEntry.of(entry) for entry in request.sources]
        if len(entries) + len(uploads) > limits.SOURCES:
            raise Invalid("invalid_request", f"A run takes {limits.SOURCES} sources; leave some out, or join them.")
        if by_a_model and any(entry.address for entry in entries) and not desk.settings().search.agents_may_give_urls:
            raise Forbidden(
                "address_refused",
                "An address can carry text out of the desk, so a model may not give one as a source; have a person "
                "start the article, or set search.agents_may_give_urls.",
            )
        material = [*uploads, *await gatherer.gather(entries, request.batch)]
        # The sources are stored apart, so the request, which each step reads, keeps only their names.
        names = [entry.name or entry.url or "Pasted text" for entry in entries]
        stored = request.model_copy(update={"format": request.format or profile.format, "sources": names})
        return cls(stored, profile, material)

    def store(self, db: Connection, key: Key | None, parent: str | None = None) -> tuple[ArticleJob, bool]:
        """The job to start, and whether it is new."""
        if key and (earlier := idempotency.run_started_with(db, key)):
            return jobs.of_article(db, earlier.id), False
        job = job_for(db, self.request, self.profile.title, self.material, research=self.profile.research is not None)
        store_article(db, self.request, job, self.material, parent=parent, **(key.columns if key else {}))
        return job, True


def job_for(
    db: Connection, request: RunRequest, title_rule: TitleRule, material: Sequence[Source], *, research: bool = False
) -> ArticleJob:
    asked = request.model_dump(include=set(ArticlePlan.model_fields))
    worked_out = {
        "brief": excerpt(request.brief, 300),
        "research": research and request.only is None,
        "title_rule": title_rule,
        "has_source_files": any(source.is_in_the_folder for source in material),
    }
    plan = ArticlePlan.model_validate(asked | worked_out)
    return ArticleJob(run=runs.unused_id(db, request.brief), plan=plan, results=Results(title=request.title))


def store_article(
    db: Connection, request: RunRequest, job: ArticleJob, material: Sequence[Source], **columns: str | None
) -> None:
    length = length_wanted(request)
    target = length.target if length else None
    runs.insert(db, request, job, batch=request.batch, title=request.title, length=target, **columns)
    if material:
        sources.add(db, job.run, list(material))
    if unread := [finding.model_dump() for source in material for finding in source.findings]:
        events.add(db, job.run, "unread", findings=unread)


def _checked_profile(desk: Desk, request: RunRequest) -> Profile:
    check_priced(desk, request.budget or Budget())
    return HouseStyle.of(desk, request.profile).profile
