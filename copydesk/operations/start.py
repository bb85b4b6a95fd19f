"""Starting an article: its request is checked before anything is stored or paid for."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlalchemy import Connection

from copydesk.common.text import excerpt
from copydesk.config.agent import check_priced
from copydesk.config.house_style import HouseStyle
from copydesk.desk import Desk
from copydesk.destinations.kinds import check_known
from copydesk.editorial.brought_draft import BroughtDraft, brought_draft, title_of
from copydesk.editorial.length.wanted import length_wanted
from copydesk.editorial.pictures import PictureBytes
from copydesk.editorial.sources.examples import read_examples
from copydesk.editorial.sources.gather import SourceGatherer
from copydesk.editorial.sources.source import Source
from copydesk.models.jobs import ArticleJob, ArticlePlan, Results
from copydesk.models.package import Package
from copydesk.models.payloads import Draft
from copydesk.models.requests import Budget, Meta, RunRequest, SourceEntry
from copydesk.models.settings import Profile
from copydesk.models.titles import TitleRule
from copydesk.package.given_pictures import read_pictures
from copydesk.record import blobs, events, idempotency, jobs, runs, sources
from copydesk.record.idempotency import Key


@dataclass(frozen=True)
class CheckedRequest:
    request: RunRequest
    profile: Profile
    material: list[Source]
    package: Package
    pictures: list[PictureBytes]
    brought: BroughtDraft | None = None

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
        if not request.brings_a_draft:
            await read_examples(desk.sources, profile.examples)  # One that is missing would halt the run halfway.
        entries = [SourceEntry.of(entry) for entry in request.sources]
        material = await gatherer.gather_for(entries, uploads, request.batch, by_a_model=by_a_model)
        pictures = await read_pictures(desk.sources, request.pictures, request.meta, by_a_model=by_a_model)
        package = Package(
            meta=request.meta or Meta(),
            pictures=[each.picture for each in pictures],
            destinations=profile.destinations if request.destinations is None else request.destinations,
            publish_at=request.publish_at,
            is_a_persons_request=not by_a_model,
        )
        # The sources and the package are stored apart. The request, which each step reads, keeps the sources' names.
        names = [entry.name or entry.url or "Pasted text" for entry in entries]
        apart = {"sources": names, "meta": None, "pictures": [], "destinations": None, "publish_at": None}
        stored = request.model_copy(update={"format": request.format or profile.format, **apart})
        if not request.brings_a_draft:
            return cls(stored, profile, material, package, pictures)
        draft = await brought_draft(request.draft, request.draft_file)
        stored = stored.model_copy(update={"draft": draft.text, "draft_file": None})
        return cls(stored, profile, material, package, pictures, draft)

    def store(self, db: Connection, key: Key | None, parent: str | None = None) -> tuple[ArticleJob, bool]:
        """The job to start, and whether it is new."""
        if key and (earlier := idempotency.run_started_with(db, key)):
            return jobs.of_article(db, earlier.id), False
        research = self.profile.research is not None and self.brought is None
        job = job_for(db, self.request, self.profile.title, self.material, research=research)
        if self.brought:
            text = blobs.put(db, self.brought.text.encode())
            job.results.draft = Draft(sha256=text, findings=self.brought.findings)
        for each in self.pictures:
            blobs.put(db, each.content)
        store_article(db, self.request, job, self.material, self.package, parent=parent, **(key.columns if key else {}))
        return job, True


def job_for(
    db: Connection, request: RunRequest, title_rule: TitleRule, material: Sequence[Source], *, research: bool = False
) -> ArticleJob:
    title = request.title or (title_of(request.draft) if request.draft else None)
    about = request.brief or title or ""
    asked = request.model_dump(include=set(ArticlePlan.model_fields))
    worked_out = {
        "brief": excerpt(about, 300),
        "research": research and request.only is None,
        "title_rule": title_rule,
        "has_source_files": any(source.is_in_the_folder for source in material),
    }
    plan = ArticlePlan.model_validate(asked | worked_out)
    return ArticleJob(run=runs.unused_id(db, about), plan=plan, results=Results(title=title))


def store_article(
    db: Connection,
    request: RunRequest,
    job: ArticleJob,
    material: Sequence[Source],
    package: Package,
    **columns: str | None,
) -> None:
    length = length_wanted(request)
    target = length.target if length else None
    title, draft = job.results.title, job.results.draft.sha256 if job.results.draft else None
    stored = package.model_dump(mode="json", exclude_defaults=True)
    runs.insert(
        db, request, job, batch=request.batch, title=title, draft=draft, length=target, package=stored, **columns
    )
    if material:
        sources.add(db, job.run, list(material))
    if unread := [finding.model_dump() for source in material for finding in source.findings]:
        events.add(db, job.run, "unread", findings=unread)


def _checked_profile(desk: Desk, request: RunRequest) -> Profile:
    check_priced(desk, request.budget or Budget())
    check_known(request.destinations or [], desk.settings())
    return HouseStyle.of(desk, request.profile).profile
