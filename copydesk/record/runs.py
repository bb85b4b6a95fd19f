"""Storing, reading and changing runs."""

import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import NoReturn, TypedDict, Unpack

from pydantic import JsonValue
from sqlalchemy import Connection, func, or_, select

from copydesk.common.clock import now
from copydesk.common.text import excerpt, latin_slug
from copydesk.errors import NotFound
from copydesk.models.jobs import ChatJob, Job
from copydesk.models.requests import Budget, RunRequest, Terms
from copydesk.models.views import File, Finding, Halt, Purpose, RunKind, Stage, Status
from copydesk.record import events, search_index
from copydesk.record.rows import Row, to_columns
from copydesk.record.search import search_form
from copydesk.record.tables import gates, given, runs

OPEN = [status for status in Status if status.is_open]
_SLUG_CHARACTERS = 32
_SUFFIX_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"


class RunRow(Row):
    """Without its long columns: `request_of` and `terms_of` read the request, and `jobs` and `packages` the rest."""

    seq: int
    id: str
    kind: RunKind
    parent: str | None
    requester: str | None
    batch: str | None
    length: int | None
    budget: Budget
    status: Status
    stage: Stage
    title: str | None
    draft: str | None
    reply: str | None
    findings: list[Finding] | None
    error: Halt | None
    file: File | None
    turns_asked: int
    turns_answered: int
    turn_event: int
    story: str | None
    reopened_from: str | None
    reopened_by: str | None
    reopen_reason: str | None
    request_sha256: str | None
    created_at: datetime
    closed_at: datetime | None
    erased_at: datetime | None
    publish_at: datetime | None
    purpose: Purpose | None
    based_on: str | None
    piece: str | None

    @property
    def its_piece(self) -> str:
        return self.piece or self.story or self.id

    def changes_to(self, title: str | None, draft: str | None) -> "Changes":
        """A title that stays is left out, since each one that is stored is also indexed."""
        changes = Changes(draft=draft or self.draft)
        if title and title != self.title:
            changes["title"] = title
        return changes


class Changes(TypedDict, total=False):
    budget: Budget
    status: Status
    stage: Stage
    title: str | None
    draft: str | None
    reply: str | None
    findings: list[Finding]
    error: Halt | None
    file: File
    job: dict[str, JsonValue]
    turns_asked: int
    turns_answered: int
    turn_event: int
    story: str
    reopened_by: str | None
    reopen_reason: str | None
    closed_at: datetime
    package: dict[str, JsonValue]
    publish_at: datetime | None
    purpose: Purpose | None
    based_on: str | None
    piece: str


ROWS = select(*RunRow.columns_of(runs))

_IS_OPEN = or_(*(runs.c.status == status for status in OPEN))
_GET = ROWS.where(*given(runs, "id"))
_REQUEST = select(runs.c.request).where(*given(runs, "id"))
_ANY_OPEN = select(runs.c.seq).where(runs.c.status.in_(OPEN)).limit(1)
_INSERT = runs.insert()
_UPDATE = runs.update().where(*given(runs, "id"), _IS_OPEN)


def new_id(brief: str) -> str:
    """`why-city-gardens-are-good-for-k7m2pq`."""
    suffix = "".join(secrets.choice(_SUFFIX_ALPHABET) for _ in range(6))
    return f"{latin_slug(brief, _SLUG_CHARACTERS) or 'run'}-{suffix}"


def unused_id(db: Connection, brief: str) -> str:
    run = new_id(brief)
    while db.scalar(_GET, {"its_id": run}):
        run = new_id(brief)
    return run


def insert(db: Connection, asked: Terms, job: Job, **columns: object) -> None:
    """`asked` is an article's whole request, or a chat's terms."""
    brief = (
        asked.brief if isinstance(asked, RunRequest) else "chat"
    )  # A chat is found by that word, and by its messages.
    row = {
        "id": job.run,
        "kind": "chat" if isinstance(job, ChatJob) else "article",
        "requester": asked.requester,
        "request": asked,
        "job": job,
        "budget": asked.budget or Budget(),
        "status": Status.WORKING,
        "stage": Stage.QUEUED,
        "search_request": search_form(f"{brief}\n{asked.requester or ''}"),
        "created_at": now(),
    }
    db.execute(_INSERT, stored := _with_search_title(row | columns))
    search_index.add(db, job.run, f"{job.run} {stored.get('search_title', '')} {stored['search_request']}")
    events.add(db, job.run, "stage", stage=Stage.QUEUED)


def get(db: Connection, run: str) -> RunRow:
    return RunRow.first(db.execute(_GET, {"its_id": run})) or no_such_run(run)


def no_such_run(run: str) -> NoReturn:
    raise NotFound("run_not_found", f'There is no run "{excerpt(run, 80)}" on this desk; `copydesk runs` lists them.')


def check_not_erased(db: Connection, run: str) -> None:
    if get(db, run).erased_at:
        raise NotFound("erased", f"The texts of run {run} were erased; its audit says by whom.")


def request_of(db: Connection, run: str) -> RunRequest:
    """Of an article. A chat has only terms."""
    return RunRequest.model_validate(db.scalar(_REQUEST, {"its_id": run}) or no_such_run(run))


def terms_of(db: Connection, run: str) -> Terms:
    return Terms.model_validate(db.scalar(_REQUEST, {"its_id": run}) or no_such_run(run), extra="ignore")


def update(db: Connection, run: str, **changes: Unpack[Changes]) -> None:
    """A closed run stays as it is, even if an activity of its terminated workflow is still going."""
    stored = _with_search_title(changes)
    db.execute(_UPDATE, {"its_id": run, **stored})
    if title := stored.get("search_title"):
        search_index.add(db, run, str(title))


def _with_search_title(values: Mapping[str, object]) -> dict[str, object]:
    columns = to_columns(values)
    if isinstance(title := values.get("title"), str):
        columns["search_title"] = search_form(title)
    return columns


def enter_stage(db: Connection, run: RunRow, stage: Stage, /, **changes: Unpack[Changes]) -> None:
    is_new = run.stage != stage and run.status in OPEN
    if is_new or changes:
        update(db, run.id, **changes | Changes(stage=stage))
    if is_new:
        events.add(db, run.id, "stage", stage=stage)


def open_children(db: Connection, parent: str) -> list[RunRow]:
    return RunRow.all(db.execute(ROWS.where(runs.c.parent == parent, runs.c.status.in_(OPEN)).order_by(runs.c.seq)))


def longest_waiting_child(db: Connection, parent: str) -> RunRow | None:
    """Its gate is the one that the chat shows, so a gate that opens later does not take its place."""
    at_a_gate = ROWS.join(gates).where(runs.c.parent == parent, gates.c.state == "open")
    return RunRow.first(db.execute(at_a_gate.order_by(gates.c.opened_at, runs.c.seq).limit(1)))


def mirror_in_parent(db: Connection, child: RunRow) -> None:
    """A chat waits, or is halted, for as long as an article that it started is."""
    if child.parent:
        if waiting := longest_waiting_child(db, child.parent):
            update(db, child.parent, status=waiting.status, error=waiting.error)
        else:
            update(db, child.parent, status=Status.WORKING, error=None)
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
    if db.scalar(select(runs.c.seq).where(runs.c.status.in_(OPEN), busy).limit(1)):
        return now()
    return events.last_time(db)
