"""Creating and changing runs."""

import re
import secrets
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from anyascii import anyascii
from sqlalchemy import Connection, bindparam, func, or_, select

from copydesk.common.text import excerpt
from copydesk.editorial.length.wanted import length_wanted
from copydesk.editorial.sources.source import Source
from copydesk.errors import NotFound
from copydesk.models.payloads import ArticleJob, ChatJob, Draft, Job
from copydesk.models.requests import Budget, RunRequest
from copydesk.models.titles import TitleRule
from copydesk.models.views import Stage, Status
from copydesk.record import events, idempotency, sources
from copydesk.record.idempotency import Key
from copydesk.record.search import search_form
from copydesk.record.tables import AnyRow, gates, given, now, runs

OPEN = [status for status in Status if status.is_open]
_SLUG_CHARACTERS = 32
_SUFFIX_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"

_IS_OPEN = or_(*(runs.c.status == status for status in OPEN))
_GET = select(runs).where(*given(runs, "id"))
_REQUEST = select(runs.c.request).where(*given(runs, "id"))
_ANY_OPEN = select(runs.c.seq).where(runs.c.status.in_(OPEN)).limit(1)
_QUEUED = select(runs.c.id, runs.c.kind, runs.c.job, runs.c.turns_asked).where(
    runs.c.status == Status.WORKING,
    runs.c.stage == Stage.QUEUED,
    runs.c.created_at < bindparam("before"),
    func.coalesce(runs.c.parent, "") == "",
)
_INSERT = runs.insert()
_UPDATE = runs.update().where(*given(runs, "id"), _IS_OPEN)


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
    key: Key | None = None,
    draft: Draft | None = None,
    reopened_from: str | None = None,
    material: Sequence[Source] = (),
    research: bool = False,
    parent: str | None = None,
) -> tuple[ArticleJob, bool]:
    """The job to start, and whether it is new."""
    if key and (earlier := idempotency.run_started_with(db, key)):
        return ArticleJob.model_validate(earlier.job), False
    job = ArticleJob(
        run=unused_id(db, request.brief),
        brief=excerpt(request.brief, 300),
        title=request.title,
        has_source_files=any(source.is_in_the_folder for source in material),
        only=request.only,
        search=request.search and draft is None,
        research=research and request.only is None,
        review=request.review,
        reviews=[] if draft else None,  # Reopening calls no model.
        auto_title=request.auto_title,
        review_outline=request.review_outline,
        title_rule=title_rule,
        expires_in=request.expires_in,
        replans=request.replans,
        draft=draft,
    )
    origin = {"reopened_from": reopened_from, "parent": parent} | (key.columns if key else {})
    insert(db, "article", request, job, draft=draft.sha256 if draft else None, **origin)
    if material:
        sources.add(db, job.run, list(material))
    if unread := [finding.model_dump() for source in material for finding in source.findings]:
        events.add(db, job.run, "unread", findings=unread)
    return job, True


def unused_id(db: Connection, brief: str) -> str:
    while db.scalar(_GET, {"its_id": (run := new_id(brief))}):
        pass
    return run


def insert(db: Connection, kind: str, request: RunRequest, job: Job, **columns: str | None) -> None:
    row = {
        "id": job.run,
        "kind": kind,
        "requester": request.requester,
        "batch": request.batch,
        "request": request.model_dump(mode="json"),
        "job": job.model_dump(mode="json"),
        "length": length.target if (length := length_wanted(request)) else None,
        "budget": (request.budget or Budget()).model_dump(),
        "status": Status.WORKING,
        "stage": Stage.QUEUED,
        "title": request.title,
        "search_title": request.title and search_form(request.title),
        "search_request": search_form(f"{request.brief}\n{request.requester or ''}"),
        "created_at": now(),
    }
    db.execute(_INSERT, row | columns)
    events.add(db, job.run, "stage", stage=Stage.QUEUED)


def get(db: Connection, run: str) -> AnyRow:
    return db.execute(_GET, {"its_id": run}).first() or no_such_run(run)


def no_such_run(run: str) -> Any:
    raise NotFound("run_not_found", f'There is no run "{excerpt(run, 80)}" on this desk; `copydesk runs` lists them.')


def check_not_erased(db: Connection, run: str) -> None:
    if get(db, run).erased_at:
        raise NotFound("erased", f"The texts of run {run} were erased; its audit says by whom.")


def request_of(db: Connection, run: str) -> RunRequest:
    return RunRequest.model_validate(db.scalar(_REQUEST, {"its_id": run}) or no_such_run(run))


def update(db: Connection, run: str, **values: Any) -> None:
    """A closed run stays as it is, even if an activity of its terminated workflow is still going."""
    if title := values.get("title"):
        values["search_title"] = search_form(title)
    db.execute(_UPDATE, {"its_id": run, **values})


def enter_stage(db: Connection, run: AnyRow, stage: Stage) -> None:
    if run.stage != stage and run.status in OPEN:
        update(db, run.id, stage=stage)
        events.add(db, run.id, "stage", stage=stage)


def queued_before(db: Connection, moment: datetime) -> dict[tuple[str, int], ArticleJob | ChatJob]:
    """Runs and turns that no worker has touched. Their sender may have died before it told Temporal."""
    rows = db.execute(_QUEUED, {"before": moment})
    return {(row.id, row.turns_asked): (ChatJob if row.kind == "chat" else ArticleJob)(**row.job) for row in rows}


def open_children(db: Connection, parent: str) -> Sequence[AnyRow]:
    return db.execute(select(runs).where(runs.c.parent == parent, runs.c.status.in_(OPEN)).order_by(runs.c.seq)).all()


def longest_waiting_child(db: Connection, parent: str) -> AnyRow | None:
    """Its gate is the one that the chat shows, so a gate that opens later does not take its place."""
    at_a_gate = select(runs).join(gates).where(runs.c.parent == parent, gates.c.state == "open")
    return db.execute(at_a_gate.order_by(gates.c.opened_at, runs.c.seq).limit(1)).first()


def mirror_in_parent(db: Connection, child: AnyRow) -> None:
    """A chat waits, or is halted, for as long as an article that it started is."""
    if child.parent:
        resting = longest_waiting_child(db, child.parent)
        update(db, child.parent, status=resting.status if resting else Status.WORKING, error=resting and resting.error)
        events.add(db, child.parent, "child", run=child.id, status=get(db, child.id).status)


def open_among(db: Connection, ids: list[str]) -> set[str]:
    return set(db.scalars(select(runs.c.id).where(runs.c.id.in_(ids), runs.c.status.in_(OPEN))))


def oldest_open(db: Connection) -> datetime | None:
    oldest: datetime | None = db.scalar(select(func.min(runs.c.created_at)).where(_IS_OPEN))
    return oldest


def any_open(db: Connection) -> bool:
    return db.scalar(_ANY_OPEN) is not None


def last_activity(db: Connection) -> datetime | None:
    """Now, if a run is open; else when something last happened. A chat between turns needs no desk."""
    busy = (runs.c.kind != "chat") | (runs.c.turns_asked > runs.c.turns_answered)
    return (
        now() if db.scalar(select(runs.c.seq).where(runs.c.status.in_(OPEN), busy).limit(1)) else events.last_time(db)
    )
