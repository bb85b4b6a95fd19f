"""A run's `job` column: the input that its workflow began with, and the one from which a new workflow can go on.

A job is all that continue-as-new carries over, so the one that is stored with a gate is enough to go on from there.
"""

from datetime import datetime

from pydantic import JsonValue
from sqlalchemy import Connection, bindparam, func, select

from copydesk.models.jobs import ArticleJob, ChatJob
from copydesk.models.views import RunKind, Stage, Status
from copydesk.record import runs, tables
from copydesk.record.runs import RunRow

_AT_ITS_LAST_GATE = "at_its_last_gate"

_JOB = select(tables.runs.c.job).where(*tables.given(tables.runs, "id"))
_QUEUED = select(tables.runs.c.kind, tables.runs.c.job, tables.runs.c.turns_asked).where(
    tables.runs.c.status == Status.WORKING,
    tables.runs.c.stage == Stage.QUEUED,
    tables.runs.c.created_at < bindparam("before"),
    func.coalesce(tables.runs.c.parent, "") == "",
)


def first_of(db: Connection, run: RunRow) -> ArticleJob | ChatJob:
    return _parsed(run.kind, _stored(db, run.id))


def of_article(db: Connection, run: str) -> ArticleJob:
    return ArticleJob.model_validate(_stored(db, run))


def of_chat(db: Connection, run: str) -> ChatJob:
    return ChatJob.model_validate(_stored(db, run))


def with_latest(db: Connection, run: str, latest: dict[str, JsonValue] | None) -> dict[str, JsonValue]:
    """What the column is to hold while a gate is open."""
    return {**_stored(db, run), _AT_ITS_LAST_GATE: latest}


def has_latest(db: Connection, run: str) -> bool:
    return bool(_stored(db, run).get(_AT_ITS_LAST_GATE))


def latest_of(db: Connection, run: RunRow) -> ArticleJob | ChatJob:
    stored = _stored(db, run.id)
    job = _parsed(run.kind, stored.get(_AT_ITS_LAST_GATE) or stored)
    if isinstance(job, ChatJob) and (turns_since := run.turns_answered + 1 - job.turn):
        job.turn += turns_since
        job.gates.stint += turns_since
        if job.gates.halt:  # It was resumed, which began a stint too.
            job.gates.stint += 1
        job.gates.halt, job.gates.replans_used = None, 0
    return job


def queued_before(db: Connection, moment: datetime) -> dict[tuple[str, int], ArticleJob | ChatJob]:
    """By run and turn, those that no worker has touched. Their sender may have died before it told Temporal."""
    queued = {}
    for kind, stored, turn in db.execute(_QUEUED, {"before": moment}):
        job = _parsed(kind, stored)
        queued[job.run, turn] = job
    return queued


def _stored(db: Connection, run: str) -> dict[str, JsonValue]:
    stored: dict[str, JsonValue] = db.scalar(_JOB, {"its_id": run}) or runs.no_such_run(run)
    return stored


def _parsed(kind: RunKind, stored: JsonValue) -> ArticleJob | ChatJob:
    return ChatJob.model_validate(stored) if kind == "chat" else ArticleJob.model_validate(stored)
