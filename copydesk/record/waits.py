"""Why a working run makes no progress. A wait is an event, and it lasts until the run's next sign of life."""

from sqlalchemy import Connection, func, select

from copydesk.common.clock import now
from copydesk.models.steps import (
    DraftStep,
    Step,
)
from copydesk.models.views import Status, Wait
from copydesk.record import events, runs, tables
from copydesk.record.runs import RunRow
from copydesk.record.tables import given

_NO_SIGN_OF_LIFE = ("retry", "text_reset", "decision")
_LATEST = (
    select(tables.events.c.type, tables.events.c.data)
    .where(*given(tables.events, "run"), *(tables.events.c.type != each for each in _NO_SIGN_OF_LIFE))
    .order_by(tables.events.c.id.desc())
    .limit(1)
)
_WORKING = select(func.count()).where(tables.runs.c.status == Status.WORKING)


def current(db: Connection, run: str) -> Wait | None:
    latest = db.execute(_LATEST, {"its_run": run}).first()
    return Wait.model_validate(latest.data) if latest and latest.type == "wait" else None


def of_run(db: Connection, run: RunRow) -> Wait | None:
    """A chat also waits for what the articles that it started wait for."""
    children = runs.open_children(db, run.id) if run.kind == "chat" else ()
    return next(filter(None, (current(db, each.id) for each in (run, *children))), None)


def begin(db: Connection, step: Step, code: str, message: str) -> None:
    run = runs.get(db, step.run)
    if run.status == Status.WORKING:
        begin_step(db, run, step)
        _add(db, run.id, code, message)


def begin_with_no_step(db: Connection, run: str, code: str, message: str) -> None:
    """For a run that Temporal would not start, or whose destination is down."""
    if runs.get(db, run).status == Status.WORKING:
        _add(db, run, code, message)


def _add(db: Connection, run: str, code: str, message: str) -> None:
    events.add(db, run, "wait", **Wait(code=code, message=message, since=now()).model_dump(mode="json"))


def end(db: Connection, run: str) -> None:
    if current(db, run):
        events.add(db, run, "wait_over")


def begin_step(db: Connection, run: RunRow, step: Step) -> None:
    """A step begins for readers when its request is sent, or when it starts to wait for that."""
    if isinstance(step, DraftStep) and step.revision and run.stage != step.stage:
        events.add(db, run.id, "text_reset")  # Readers of the stream still hold the last version.
    runs.enter_stage(db, run, step.stage)


def working_runs(db: Connection) -> int:
    return db.scalar(_WORKING) or 0
