"""Creating and changing runs."""

import re
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from anyascii import anyascii
from sqlalchemy import Connection, func, select

from copydesk.checks.length import length_wanted
from copydesk.checks.titles import TitleRule
from copydesk.errors import NotFound
from copydesk.models.messages import ArticleJob, Draft
from copydesk.models.requests import Budget, RunRequest
from copydesk.models.views import Stage, Status
from copydesk.record import events, sources
from copydesk.record.tables import AnyRow, now, runs
from copydesk.sources.material import Source
from copydesk.text import excerpt

OPEN = [status for status in Status if status.is_open]
_SLUG_CHARACTERS = 32
_SUFFIX_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


def new_id(brief: str) -> str:
    """`why-city-gardens-are-good-for-k7m2pq`. Chinese becomes pinyin, so that any keyboard can type it."""
    latin = "".join(
        f" {anyascii(character)} " if character >= "\u2e80" else anyascii(character) for character in brief[:100]
    )
    slug = ""
    for word in re.findall("[a-z0-9]+", latin.lower().replace("'", "")):
        if slug and len(slug) + len(word) > _SLUG_CHARACTERS:
            break
        slug += word[:_SLUG_CHARACTERS] + "-"
    return (slug or "run-") + "".join(secrets.choice(_SUFFIX_ALPHABET) for _ in range(6))


def create(
    db: Connection,
    request: RunRequest,
    title_rule: TitleRule,
    idempotency_key: str | None = None,
    draft: Draft | None = None,
    reopened_from: str | None = None,
    material: Sequence[Source] = (),
) -> tuple[ArticleJob, bool]:
    """The job to start, and whether it is new."""
    if idempotency_key and (job := db.scalar(select(runs.c.job).where(runs.c.idempotency_key == idempotency_key))):
        return ArticleJob.model_validate(job), False
    while db.scalar(select(runs.c.seq).where(runs.c.id == (run := new_id(request.brief)))):
        pass
    job = ArticleJob(
        run=run,
        brief=excerpt(request.brief, 300),
        title=request.title,
        has_source_files=bool(request.sources),
        only=request.only,
        search=request.search and draft is None,
        review=request.review,
        reviews=[] if draft else None,  # Reopening calls no model.
        auto_title=request.auto_title,
        review_outline=request.review_outline,
        title_rule=title_rule,
        expires_in=request.expires_in,
        replans=request.replans,
        draft=draft,
    )
    db.execute(
        runs.insert(),
        {
            "id": run,
            "idempotency_key": idempotency_key,
            "requester": request.requester,
            "batch": request.batch,
            "request": request.model_dump(mode="json"),
            "job": job.model_dump(mode="json"),
            "length": length.target if (length := length_wanted(request)) else None,
            "budget": (request.budget or Budget()).model_dump(),
            "status": Status.WORKING,
            "stage": Stage.QUEUED,
            "title": request.title,
            "draft": draft and draft.sha256,
            "reopened_from": reopened_from,
            "created_at": now(),
        },
    )
    sources.add(db, run, list(material))
    events.add(db, run, "stage", stage=Stage.QUEUED)
    return job, True


def get(db: Connection, run: str) -> AnyRow:
    return db.execute(select(runs).where(runs.c.id == run)).first() or no_such_run(run)


def no_such_run(run: str) -> Any:
    raise NotFound("run_not_found", f'There is no run "{excerpt(run, 80)}" on this desk; `copydesk runs` lists them.')


def request_of(db: Connection, run: str) -> RunRequest:
    return RunRequest.model_validate(get(db, run).request)


def update(db: Connection, run: str, **values: Any) -> None:
    """A closed run stays as it is, even if an activity of its terminated workflow is still going."""
    db.execute(runs.update().where(runs.c.id == run, runs.c.status.in_(OPEN)).values(values))


def enter_stage(db: Connection, run: AnyRow, stage: Stage) -> None:
    if run.stage != stage and run.status in OPEN:
        update(db, run.id, stage=stage)
        events.add(db, run.id, "stage", stage=stage)


def queued_before(db: Connection, moment: datetime) -> list[ArticleJob]:
    """Runs that no worker has touched. Their starter may have died before it told Temporal."""
    queued = (runs.c.status == Status.WORKING, runs.c.stage == Stage.QUEUED, runs.c.created_at < moment)
    return [ArticleJob.model_validate(job) for job in db.scalars(select(runs.c.job).where(*queued))]


def open_among(db: Connection, ids: list[str]) -> set[str]:
    return set(db.scalars(select(runs.c.id).where(runs.c.id.in_(ids), runs.c.status.in_(OPEN))))


def oldest_open(db: Connection) -> datetime | None:
    oldest: datetime | None = db.scalar(select(func.min(runs.c.created_at)).where(runs.c.status.in_(OPEN)))
    return oldest


def last_activity(db: Connection) -> datetime | None:
    """Now, if a run is open; else when the last one closed."""
    if db.scalar(select(runs.c.seq).where(runs.c.status.in_(OPEN)).limit(1)):
        return now()
    closed: datetime | None = db.scalar(select(func.max(runs.c.closed_at)))
    return closed
